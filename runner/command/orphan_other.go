//go:build !linux

package command

import "os/exec"

func tieToParent(*exec.Cmd) {}

func underReaper(*exec.Cmd) {}
