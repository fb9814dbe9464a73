package remote

import (
	"os"
	"syscall"

	"golang.org/x/sys/windows"
)

// detached keeps the relay running when Crosscheck's console closes.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS}
}

func ownProgram() (string, error) { return os.Executable() }
