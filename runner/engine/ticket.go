package engine

import (
	"context"
	"slices"
	"sync"
	"time"

	"crosscheck/runner/wake"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/judge"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// Call is a call that someone wants made.
type Call struct {
	Actor witness.Actor
	witness.ToolCall
	// Step is the scenario's step that makes the call, if one does.
	Step scenarios.Step
	// MadeUp says that Crosscheck chose some of the arguments.
	MadeUp bool
	// Scripted answers whatever the call asks of the operator, where nobody can be asked.
	Scripted record.Decision

	// grant is set for a call of an approved proposal.
	grant *grant
}

// Result is what has come of a call so far. It is not masked.
type Result struct {
	record.CallEnded
	Tool string
	// Wrote says that it was sent to a tool that may change state.
	Wrote bool
	// Stops says that a run cannot go on after this call.
	Stops bool
	// Err says that the result could not be recorded.
	Err error
}

// Ticket follows one call along the path.
type Ticket struct {
	ID   witness.EvidenceID
	Call Call

	session *Session
	ctx     context.Context
	cancel  context.CancelFunc
	// held says that the ledger has the call as not yet sent.
	held bool
	// answered closes at the first result, and done at the last. They differ for a form that waits.
	answered, done chan struct{}
	answerOnce     sync.Once

	mu     sync.Mutex
	result Result
	// gated says that the call has waited for an operator.
	gated     bool
	waiters   int
	abandoned bool
	delivered bool
	declined  judge.Declined
	// asked says that the call has put any question to the gate.
	asked    bool
	approved bool
	// writes is the session's count when the call ended.
	writes         int64
	dialogsChanged wake.Signal
	// dialogsOpen and dialogClosed keep the call's timeout from running while a person reads a dialog.
	dialogsOpen  int
	dialogClosed time.Time
}

// Session returns the id of the call's session.
func (t *Ticket) Session() string { return t.session.Scope.Session }

// Cancel withdraws a call that waits, and cancels one in flight.
func (t *Ticket) Cancel() { t.cancel() }

// Answer waits for the call's first result. If ctx ends first, the result is pending or running, and the call goes on.
func (t *Ticket) Answer(ctx context.Context) Result { return t.wait(ctx, t.answered) }

// Final is Answer, but waits past awaiting_submit for as long as an operator may yet submit the form.
func (t *Ticket) Final(ctx context.Context) Result { return t.wait(ctx, t.done) }

func (t *Ticket) wait(ctx context.Context, until <-chan struct{}) Result {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.waiters++
	t.setAbandoned(false)
	t.mu.Unlock()
	select {
	case <-until:
	case <-ctx.Done():
	}
	t.mu.Lock()
	t.waiters--
	if t.ended() && (ctx.Err() == nil || ctx.Err() == context.DeadlineExceeded) {
		t.delivered = true
	}
	t.setAbandoned(t.waiters == 0 && !t.delivered)
	return t.result
}

func (t *Ticket) ended() bool {
	return t.result.Status != witness.StatusPending && t.result.Status != witness.StatusRunning
}

func (t *Ticket) setAbandoned(abandoned bool) {
	if abandoned != t.abandoned && !t.ended() {
		t.session.tell(t.Call.Actor, record.CallAwaited{CallID: t.ID, Waiting: !abandoned})
	}
	t.abandoned = abandoned
}

func (t *Ticket) setStatus(status witness.Status) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.result.Status = status
	t.gated = t.gated || status == witness.StatusPending
}

func (t *Ticket) publish(result Result) {
	t.mu.Lock()
	t.result, t.writes = result, t.session.writes.Load()
	t.mu.Unlock()
	t.answerOnce.Do(func() { close(t.answered) })
}

// retriedBy reports whether call is this call again, from a caller who never got its result.
func (t *Ticket) retriedBy(s *Session, call Call) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	unresolved := !t.delivered && (t.gated || t.abandoned) && t.result.Code != witness.CodeCanceled
	if t.ended() && t.writes != t.session.writes.Load() {
		return false // its result no longer describes the site
	}
	return unresolved && t.session == s && t.Call.Actor == call.Actor && t.Call.Tool == call.Tool && value.Equal(t.Call.Arguments, call.Arguments)
}

func (t *Ticket) isDone() bool { return wake.Closed(t.done) }

// Limits on the calls that an engine holds.
const (
	MaxOpenCalls = 256
	keptResults  = 128
)

// tickets are an engine's open calls and its latest results. Older results are in the ledger.
type tickets struct {
	// starting makes looking for an identical call and starting a new one a single step.
	starting sync.Mutex
	mu       sync.Mutex
	list     []*Ticket
}

func (ts *tickets) add(t *Ticket) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	ts.list = append(ts.list, t)
	if len(ts.list) <= keptResults {
		return
	}
	i := slices.IndexFunc(ts.list, func(t *Ticket) bool { return t.isDone() && !t.retriedBy(t.session, t.Call) })
	if i < 0 && len(ts.list) > 4*MaxOpenCalls {
		i = slices.IndexFunc(ts.list, (*Ticket).isDone)
	}
	if i >= 0 {
		ts.list = slices.Delete(ts.list, i, i+1)
	}
}

func (ts *tickets) find(wanted func(*Ticket) bool) *Ticket {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if i := slices.IndexFunc(ts.list, wanted); i >= 0 {
		return ts.list[i]
	}
	return nil
}

func (ts *tickets) open() int {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	count := 0
	for _, t := range ts.list {
		if !t.isDone() {
			count++
		}
	}
	return count
}

// Ticket returns an open or recent call, or nil.
func (e *Engine) Ticket(id witness.EvidenceID) *Ticket {
	return e.tickets.find(func(t *Ticket) bool { return t.ID == id })
}
