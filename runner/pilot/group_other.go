//go:build !unix

package pilot

import "os/exec"

func runGroup(cmd *exec.Cmd) error { return cmd.Run() }
