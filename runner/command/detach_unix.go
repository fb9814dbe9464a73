//go:build unix

package command

import (
	"os/exec"
	"syscall"
)

// detach keeps cmd away from the operator's terminal, and makes a cancel end its children too.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
