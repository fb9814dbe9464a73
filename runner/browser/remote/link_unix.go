//go:build unix

package remote

import (
	"os"
	"runtime"
	"syscall"
)

// detached keeps the relay from the signals that end Crosscheck's process group.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func ownProgram() (string, error) {
	if runtime.GOOS == "linux" {
		return "/proc/self/exe", nil // it outlasts an upgrade that replaces the file
	}
	return os.Executable()
}
