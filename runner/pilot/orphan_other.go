//go:build unix && !linux

package pilot

import "os/exec"

func tieToParent(*exec.Cmd) {}
