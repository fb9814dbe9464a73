package sshd_test

import (
	"bufio"
	"context"
	"io"
	"regexp"
	"strings"
	"testing"
	"time"

	"crosscheck/tui/sshd"
)

func TestEachClientHasItsOwnTerminal(t *testing.T) {
	t.Parallel()
	alice := newPerson(t, "alice")
	b := newBox(t, describe, alice.line()).serve()
	term := b.sit(alice, "-o", "SetEnv=NO_COLOR=1 CROSSCHECK_HOME=elsewhere COLORFGBG="+strings.Repeat("0", 65))
	term.See(regexp.QuoteMeta(alice.signature() + " approver=true [NO_COLOR=1 TERM=xterm-256color]\r\n160x45\r\n"))

	session, output := open(t, b.dial(alice), 0, 0)
	lines := bufio.NewReader(output)
	wantLine := func(want string) {
		t.Helper()
		if line, err := lines.ReadString('\n'); line != want+"\r\n" {
			t.Fatalf("got %q, %v; want %q", line, err, want)
		}
	}
	wantLine(alice.signature() + " approver=true [TERM=xterm]")
	wantLine("80x24")
	must(t, session.WindowChange(30, 100))
	wantLine("100x30")
	must(t, session.WindowChange(1<<30, 1<<30))
	wantLine("600x200")

	term.Send("q")
	ends(t, term, "closed", 0)
}

func TestAPanicEndsOnlyItsOwnClient(t *testing.T) {
	t.Parallel()
	alice := newPerson(t, "alice")
	b := newBox(t, describe, alice.line()).serve()
	other := b.sit(alice)
	other.See("160x45")
	cmd := b.ssh(alice, "-tt")
	cmd.Stdin = strings.NewReader("!")
	output, err := cmd.Output()
	if err == nil || !regexp.MustCompile(`\x1b\[\?1049l.*your console failed`).Match(output) {
		t.Errorf("the client got %q, %v; want its screen back and a sentence", output, err)
	}
	stillThere(other)
	b.logs("panicked")
	b.mu.Lock()
	defer b.mu.Unlock()
	if strings.Contains(b.log, "secret") {
		t.Errorf("the log quotes the panic:\n%s", b.log)
	}
}

func TestAClientThatReadsNothingIsDroppedAndSlowsNobody(t *testing.T) {
	t.Parallel()
	alice, bob := newPerson(t, "alice"), newPerson(t, "bob")
	b := newBox(t, func(ctx context.Context, c sshd.Client) error {
		for frame := make([]byte, 1<<16); !c.Approver; {
			if _, err := c.Output.Write(frame); err != nil {
				return err
			}
		}
		return describe(ctx, c)
	}, alice.line(), "viewer "+bob.line())
	b.SetStallTime(2 * time.Second)
	term := b.serve().sit(alice)
	term.See("160x45")
	open(t, b.dial(bob), 80, 24)
	stillThere(term)
	b.logs("stopped answering")
	stillThere(term)
}

func TestAStuckConsoleDoesNotHoldTheServer(t *testing.T) {
	t.Parallel()
	alice := newPerson(t, "alice")
	release := make(chan struct{})
	defer close(release)
	b := newBox(t, func(_ context.Context, c sshd.Client) error {
		_, err := io.WriteString(c.Output, "stuck")
		<-release
		return err
	}, alice.line()).serve()
	term := b.sit(alice)
	term.See("stuck")
	go b.Close()
	ends(t, term, "goodbye", 0)
}
