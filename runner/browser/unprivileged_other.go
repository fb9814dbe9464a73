//go:build !linux

package browser

import (
	"errors"
	"os/exec"
)

func startUnprivileged(*exec.Cmd, string, string, bool) error {
	return errors.New("only on Linux is it given a user of its own")
}

// ReachesClosedFolders reports whether root's browser can keep its own user with a profile in a folder such as /root.
func ReachesClosedFolders() bool { return false }

func shareDisplay(string) {}

func takeBack(string) {}

// Chromium finds that out by itself.
func profileInUse(string) bool { return false }
