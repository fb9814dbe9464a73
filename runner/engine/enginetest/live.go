package enginetest

import (
	"context"
	"slices"
	"testing"

	"crosscheck/runner/engine"
	"crosscheck/runner/gate"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/judge"
	"crosscheck/witness/value"
)

// Live is an open session, with an operator's controls and the board that a console would show.
// Its methods end the test when they fail, and belong to the test's goroutine.
type Live struct {
	ID       string
	Controls *engine.Controls
	Board    *board.Board

	t      testing.TB
	engine *Engine
	// handed are the requests that Request has returned.
	handed []witness.EvidenceID
}

// Open opens a session that ends with the test, and waits for its first tools.
func (e *Engine) Open(t testing.TB, scenario *scenarios.Scenario) *Live {
	t.Helper()
	session, err := e.OpenLive(Context(t), witness.Operator, scenario)
	Must(t, err)
	l := &Live{ID: session.Scope.Session, Controls: e.Controls(witness.Operator), Board: board.New(), t: t, engine: e}
	t.Cleanup(func() {
		if current, err := e.Session(l.ID); err == nil {
			_ = current.Finish(context.Background()) // a test may have closed the ledger
		}
	})
	session.Tools().AwaitFirst(Context(t))
	return l
}

// Session returns the session, which a reset replaces.
func (l *Live) Session() *engine.Session {
	l.t.Helper()
	session, err := l.engine.Session(l.ID)
	Must(l.t, err)
	return session
}

// Start starts an agent's call. The arguments are JSON.
func (l *Live) Start(tool, arguments string) *engine.Call {
	l.t.Helper()
	call, err := l.Session().Start(engine.Intent{Actor: witness.Agent,
		ToolCall: witness.ToolCall{Tool: tool, Arguments: value.MustParse(arguments)}})
	Must(l.t, err)
	return call
}

// Result waits for a call's last result.
func (l *Live) Result(call *engine.Call) judge.Call {
	l.t.Helper()
	ctx := Context(l.t)
	result, _ := call.Final(ctx) // a test of a failing ledger asks for the error itself
	if ctx.Err() != nil {
		l.t.Fatalf("%s is still %s", result.Tool, result.Status)
	}
	return result
}

// Until folds the ledger into Board until happened says so. what names the event in a failure.
func (l *Live) Until(what string, happened func() bool) {
	l.t.Helper()
	for ctx := Context(l.t); !happened(); {
		entries, err := l.Controls.Follow(ctx, l.Board.Seq)
		if err != nil {
			l.t.Fatalf("waiting until %s: %v", what, err)
		}
		for _, entry := range entries {
			l.Board.Apply(entry)
		}
	}
}

// Run returns the session's latest run, with all that the ledger holds by now.
func (l *Live) Run() *board.Run {
	l.t.Helper()
	head, err := l.engine.Store.Head()
	Must(l.t, err)
	l.Until("the board has caught up", func() bool { return l.Board.Seq >= head })
	return l.Board.Current(l.ID)
}

// Request waits for a request of this session that it has not returned before.
func (l *Live) Request() *board.Request {
	l.t.Helper()
	found := -1
	l.Until("a request is waiting", func() bool {
		found = slices.IndexFunc(l.Board.Requests, func(r *board.Request) bool {
			return r.Session == l.ID && !slices.Contains(l.handed, r.ID)
		})
		return found >= 0
	})
	request := l.Board.Requests[found]
	l.handed = append(l.handed, request.ID)
	return request
}

// Approve opens a request and types its code.
func (l *Live) Approve(request *board.Request) {
	l.t.Helper()
	l.ApproveWith(request, gate.Approval{})
}

// ApproveWith is Approve with a prompt's answer, or an allowance for the session.
func (l *Live) ApproveWith(request *board.Request, approval gate.Approval) {
	l.t.Helper()
	prompt, err := l.Controls.Open(request.ID)
	Must(l.t, err)
	approval.Code = prompt.Code
	Must(l.t, l.Controls.Approve(request.ID, approval))
}
