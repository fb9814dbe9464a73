package engine

import (
	"context"
	"sync"
	"time"

	"crosscheck/runner/browser"
	"crosscheck/runner/engine/wake"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/judge"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// Intent is a call that someone wants made.
type Intent struct {
	Actor witness.Actor
	witness.ToolCall
	// Step is the scenario's step that makes the call, if one does.
	Step scenarios.Step
	// MadeUp says that Crosscheck chose some of the arguments.
	MadeUp bool
	// AtRest has the result wait for the call's timers, frames and animations, as a check of the page would.
	AtRest bool
	// OnReading, if set, hears of each reading after the call's answer, with the work that was pending before it.
	OnReading func(witness.Observation, check.Pending)
	// Scripted answers whatever the call asks of the operator, where nobody can be asked.
	Scripted record.Decision

	// grant is set for a call of an approved proposal.
	grant *grant
	// checkedFor is the registration of the tool whose schema the arguments are known to fit, or 0.
	checkedFor uint64
}

// Call is a call in progress, from its intent to its last result.
type Call struct {
	ID     witness.EvidenceID
	intent Intent

	session *Session
	ctx     context.Context
	cancel  context.CancelFunc
	// withdrawn ends only at Cancel, where ctx also ends with the result.
	withdrawn context.Context
	withdraw  context.CancelFunc
	// held says that the ledger has the call as not yet sent.
	held bool
	// answered closes at the first result, and done at the last. They differ for a form that waits.
	answered, done chan struct{}
	answerOnce     sync.Once

	// known is all that the path has learned of the call. It and the next fields belong to the call's own goroutine.
	known judge.Call
	// tool, document, sentAt and invocation are set once the call has left.
	tool       browser.Tool
	document   uint64
	sentAt     time.Time
	invocation invocation
	// seen are the entries that will be committed with the result.
	seen []record.Payload
	// lost says why a call that may have run cannot be followed.
	lost error
	// failedAct is why an act of its step's `during` could not be made.
	failedAct error
	// scriptsStopped is the session's count when the call left.
	scriptsStopped int64
	hold           writeHold

	mu sync.Mutex
	// published is known as of the latest result, and unrecorded why the ledger lacks that result.
	published  judge.Call
	unrecorded error
	// gated says that the call has waited for an operator.
	gated     bool
	waiters   int
	abandoned bool
	delivered bool
	declined  judge.Declined
	denial    string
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
func (c *Call) Session() string { return c.session.Scope.Session }

// Actor returns who made the call.
func (c *Call) Actor() witness.Actor { return c.intent.Actor }

// Cancel withdraws a call that waits, and cancels one in flight.
func (c *Call) Cancel() {
	c.withdraw()
	c.cancel()
}

// Answer waits for the call's first result. If ctx ends first, the result is pending or running, and the call goes on.
// An error says that the result could not be recorded.
func (c *Call) Answer(ctx context.Context) (judge.Call, error) { return c.wait(ctx, c.answered) }

// Final is Answer, but waits past awaiting_submit for as long as an operator may yet submit the form.
func (c *Call) Final(ctx context.Context) (judge.Call, error) { return c.wait(ctx, c.done) }

func (c *Call) wait(ctx context.Context, until <-chan struct{}) (judge.Call, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.waiters++
	c.setAbandoned(false)
	c.mu.Unlock()
	select {
	case <-until:
	case <-ctx.Done():
	}
	c.mu.Lock()
	c.waiters--
	if c.ended() && (ctx.Err() == nil || ctx.Err() == context.DeadlineExceeded) {
		c.delivered = true
	}
	c.setAbandoned(c.waiters == 0 && !c.delivered)
	return c.published, c.unrecorded
}

func (c *Call) ended() bool {
	return c.published.Status != witness.StatusPending && c.published.Status != witness.StatusRunning
}

func (c *Call) setAbandoned(abandoned bool) {
	if abandoned != c.abandoned && !c.ended() {
		c.session.log.tell(c.intent.Actor, record.CallAwaited{CallID: c.ID, Waiting: !abandoned})
	}
	c.abandoned = abandoned
}

func (c *Call) setStatus(status witness.Status) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.published.Status = status
	c.gated = c.gated || status == witness.StatusPending
}

func (c *Call) publish(unrecorded error) {
	c.mu.Lock()
	c.published, c.unrecorded, c.writes = c.known, unrecorded, c.session.writes.count.Load()
	c.mu.Unlock()
	c.answerOnce.Do(func() { close(c.answered) })
}

// result returns the call as of its latest result.
func (c *Call) result() judge.Call {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.published
}

// revise changes the latest result by what has come to light after it.
func (c *Call) revise(change func(*judge.Call)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.published)
}

// retriedBy reports whether call is this call again, from a caller who never got its result.
func (c *Call) retriedBy(s *Session, call Intent) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	unresolved := !c.delivered && (c.gated || c.abandoned) && c.published.Code != witness.CodeCanceled
	if c.ended() && c.writes != c.session.writes.count.Load() {
		return false // its result no longer describes the site
	}
	return unresolved && c.session == s && c.intent.Actor == call.Actor && c.intent.Tool == call.Tool &&
		value.Equal(c.intent.Arguments, call.Arguments)
}

func (c *Call) isDone() bool { return wake.Closed(c.done) }

func (c *Call) status() witness.Status {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.published.Status
}

// setResult starts the call's result anew, with the status that its step asks for. A scripted denial asks to be denied
// only where it has stopped the call itself: one that answers a dialog or a form leaves the status to the tool.
func (c *Call) setResult(ended record.CallEnded) {
	ended.CallID = c.ID
	c.known.CallEnded, c.known.Want = ended, c.intent.Step.Status
	if c.known.Want == "" && c.intent.Scripted == record.Denied && ended.Code == witness.CodeDenied {
		c.known.Want = witness.StatusDenied
	}
}

// setOpenStatus is setStatus, unless the call has its result.
func (c *Call) setOpenStatus(status witness.Status) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.ended() {
		c.published.Status, c.gated = status, true
	}
}
