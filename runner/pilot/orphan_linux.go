package pilot

import (
	"os/exec"
	"syscall"
)

// tieToParent has the kernel end cmd if Crosscheck is killed.
func tieToParent(cmd *exec.Cmd) { cmd.SysProcAttr.Pdeathsig = syscall.SIGTERM }
