//go:build !unix

package command

import "os/exec"

func detach(*exec.Cmd) {}

func askFirst(*exec.Cmd) {}

func sweep(*exec.Cmd) {}

func guard(*exec.Cmd) (release func()) { return func() {} }
