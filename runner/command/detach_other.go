//go:build !unix

package command

import "os/exec"

func detach(*exec.Cmd) {}
