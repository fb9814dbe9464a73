package sshd_test

import (
	"cmp"
	"context"
	"strings"
	"testing"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/tui/console"
	"crosscheck/tui/sshd"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

func consoleOn(e *enginetest.Engine, left chan<- witness.Actor) func(context.Context, sshd.Client) error {
	return func(ctx context.Context, c sshd.Client) error {
		defer func() { left <- c.Operator }()
		controls := e.Controls(c.Operator)
		opts := console.Options{Feed: controls, Operator: c.Operator, Input: c.Input, Output: c.Output,
			Environ: c.Environ, Sizes: c.Sizes}
		if c.Approver {
			opts.Controls = controls
		}
		return cmp.Or(console.Run(ctx, opts), controls.Close())
	}
}

func TestOneOrderFromAViewerADropAndTwoRacingApprovers(t *testing.T) {
	t.Parallel()
	e := enginetest.New(t, engine.Options{Attended: true})
	site := enginetest.NewSite(t, enginetest.Pages{"/": browsertest.Tool("pay", enginetest.Add, enginetest.Consequential)}, nil)
	live := e.Open(t, site.Scenario(t, `observe: {state: {http: /state}}`))
	alice, bob, vera := newPerson(t, "alice"), newPerson(t, "bob"), newPerson(t, "vera")
	left := make(chan witness.Actor, 8)
	b := newBox(t, consoleOn(e, left), alice.line(), bob.line(), `role="viewer" `+vera.line()).serve()
	ticket, request := live.Start("pay", "{}"), live.Request()
	leavesItWaiting := func(who person, promptsOpen int) {
		t.Helper()
		select {
		case operator := <-left:
			if string(operator) != who.signature() {
				t.Fatalf("%s left, want %s", operator, who.name)
			}
		case <-enginetest.Context(t).Done():
			t.Fatalf("the console of %s never ended", who.name)
		}
		live.Run()
		if waiting := live.Board.Request(request.ID); waiting == nil || len(waiting.Viewers) != promptsOpen ||
			site.Writes() > 0 {
			t.Fatalf("after %s the request is %+v, with %d orders", who.name, waiting, site.Writes())
		}
	}

	dropped := b.sit(alice)
	dropped.See("1 waiting")
	code := dropped.OpenRequest()

	// The viewer even knows a live code.
	viewer := b.sit(vera)
	viewer.See("view only")
	viewer.See("1 waiting")
	for _, keys := range []string{"x\x18", "a\x18", code + "\r", "\x03"} {
		viewer.Send(keys)
	}
	viewer.Exit()
	leavesItWaiting(vera, 1)

	dropped.Send(code)
	dropped.See(`(?i)` + code)
	must(t, dropped.Cmd.Process.Kill())
	leavesItWaiting(alice, 0)

	first, second := b.sit(alice), b.sit(bob)
	first.See("1 waiting")
	second.See("1 waiting")
	firstCode, secondCode := first.OpenRequest(), second.OpenRequest()
	first.Send(firstCode + "\r")
	second.Send(secondCode + "\r")
	if result := live.Result(ticket); result.Status != witness.StatusOK || site.Writes() != 1 {
		t.Fatalf("the call is %s, with %d orders", result.Status, site.Writes())
	}
	decisions := live.Run().Calls[0].Decisions
	if len(decisions) != 1 || decisions[0].Decision != record.Approved {
		t.Fatalf("the decisions are %+v", decisions)
	}
	winner, loser := string(decisions[0].By), second
	if winner == bob.signature() {
		loser = first
	} else if winner != alice.signature() {
		t.Fatalf("the ledger names %q", winner)
	}
	loser.See("approved by operator " + strings.Fields(decisions[0].By.Name())[0])

	b.Close()
	ends(t, first, "goodbye", 0)
	ends(t, second, "goodbye", 0)
}
