//go:build unix

package sshd_test

import (
	"syscall"
	"testing"
	"time"
)

func TestASuspendedClientIsDropped(t *testing.T) {
	t.Parallel()
	alice := newPerson(t, "alice")
	b := newBox(t, describe, alice.line())
	b.SetStallTime(time.Second)
	term := b.serve().sit(alice)
	term.See("160x45")
	must(t, term.Cmd.Process.Signal(syscall.SIGSTOP))
	b.logs("stopped answering")
}
