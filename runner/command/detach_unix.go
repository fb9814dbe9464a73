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

// askFirst makes a cancel ask cmd to end. It is killed once its WaitDelay has passed.
func askFirst(cmd *exec.Cmd) {
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
}

// sweep ends what is left of cmd's process group, which may be nothing.
func sweep(cmd *exec.Cmd) { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
