package board

import (
	"slices"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// Run is one session's calls, held to a contract.
type Run struct {
	record.RunStarted
	record.Scope
	// RunEnded is empty until the run has ended.
	record.RunEnded
	Actor          witness.Actor
	Owner          string
	Started, Ended time.Time

	Contract  record.Contract
	Performed []record.Performed
	Surface   record.ToolsListed
	// Start is the last reading before the first call.
	Start witness.Observation
	State witness.Observation
	// Changed is how State differs from the state before it.
	Changed []value.Change
	// Page is the page's text, where a console has no observer to show.
	Page record.PageShown
	// EarlierLines are the page's lines before it last changed.
	EarlierLines []string
	// StateRead is when State or Page was last read. A reading that shows nothing new has no entry, so calls and checks count.
	StateRead time.Time
	// Calls are the latest calls, oldest first, and CallCount counts them all.
	Calls     []*Call
	CallCount int
	// Checked holds the checks outside calls. Of PhaseNow, only the latest is kept.
	Checked []record.Checked
	// Findings are in the order that they were made.
	Findings []witness.Finding
	Rehearsal

	bounded bool
}

// Call is one call and what came of it. Its Status is pending or running until it ends.
type Call struct {
	witness.ToolCall
	record.CallEnded
	Actor          witness.Actor
	Started, Ended time.Time
	// Sent says that the call may have reached the page.
	Sent bool
	// CallerWaits says that whoever made the call is still there to get its result.
	CallerWaits bool
	Decisions   []Decision
	// Result is the entry that ended the call, and Amendment the latest that added to its effects, if any.
	// If Abridged, only they have the whole reply, changes and effects.
	Result, Amendment witness.EvidenceID
	Abridged          bool

	serverObserved bool
	// wholeLine is what an abridged call saw.
	wholeLine string
}

// Decision is how one of a call's requests ended.
type Decision struct {
	About    record.RequestKind `json:"about"`
	Decision record.Decision    `json:"decision"`
	By       witness.Actor      `json:"by"`
	Reason   string             `json:"reason,omitempty"`
}

// IsOver reports whether the run has ended.
func (r *Run) IsOver() bool { return !r.Ended.IsZero() }

// IsOver reports whether the call has ended.
func (c *Call) IsOver() bool { return !c.Ended.IsZero() }

// Call returns the call with that id, or nil.
func (r *Run) Call(id witness.EvidenceID) *Call {
	for _, call := range slices.Backward(r.Calls) {
		if call.CallID == id {
			return call
		}
	}
	return nil
}

// AllChecks lists the run's checks in the order that they were made.
func (r *Run) AllChecks() []witness.CheckResult {
	var given, ofCalls, rest []witness.CheckResult
	for _, checked := range r.Checked {
		if checked.Phase == record.PhaseGiven {
			given = append(given, checked.Checks...)
		} else {
			rest = append(rest, checked.Checks...)
		}
	}
	for _, call := range r.Calls {
		ofCalls = append(ofCalls, call.Checks...)
	}
	return slices.Concat(given, ofCalls, rest)
}

// Abandon settles a run whose process died: what was on its way is unknown, and what was held never left.
func (r *Run) Abandon(at time.Time) {
	for _, call := range r.Calls {
		switch {
		case call.IsOver():
			continue
		case call.Sent:
			call.Status, call.Message = witness.StatusUnknown,
				"Crosscheck stopped while the call was in flight, so it may have run"
		default:
			call.Status, call.Code, call.Message = witness.StatusDenied, witness.CodeCanceled,
				"Crosscheck stopped before the call was sent"
		}
		call.Ended = at
	}
	r.Findings = append(r.Findings, witness.Finding{Class: witness.HarnessError, Severity: witness.Critical,
		Message: "Crosscheck stopped before the run ended"})
	r.Ended, r.RunEnded = at, record.RunEnded{Verdict: witness.VerdictOf(r.Findings), Grade: witness.GradeNone}
}

func (r *Run) apply(e record.Entry) {
	r.applyRehearsal(e)
	on(e, r.startCall)
	on(e, r.endCall)
	on(e, r.check)
	on(e, func(_ record.Entry, p record.Contract) { r.Contract = p })
	on(e, func(_ record.Entry, p record.Performed) { r.Performed = append(r.Performed, p) })
	on(e, func(_ record.Entry, p record.ToolsListed) { r.Surface = p })
	on(e, func(e record.Entry, p record.Observed) {
		if r.Start == nil || r.CallCount == 0 {
			r.Start = p.State
		}
		r.State, r.Changed, r.StateRead = p.State, r.State.Changes(p.State), e.Time
	})
	on(e, r.end)
	on(e, func(e record.Entry, p record.PageShown) {
		r.EarlierLines, r.Page, r.StateRead = r.Page.Lines, p, e.Time
	})
	on(e, r.amendCall)
	on(e, func(_ record.Entry, p record.CallSent) {
		if call := r.Call(p.CallID); call != nil {
			call.Status, call.Sent = witness.StatusRunning, true
		}
	})
	on(e, func(_ record.Entry, p record.CallAwaited) {
		if call := r.Call(p.CallID); call != nil {
			call.CallerWaits = p.Waiting
		}
	})
}

func (r *Run) end(e record.Entry, p record.RunEnded) {
	if r.RunEnded = p; p.Withdrawn == "" {
		r.Ended = e.Time
		return
	}
	r.Findings = []witness.Finding{{Class: witness.HarnessError, Severity: witness.Critical, Message: p.Withdrawn}}
}

func (r *Run) startCall(e record.Entry, p record.CallStarted) {
	call := &Call{ToolCall: p.ToolCall, Actor: e.Actor, Started: e.Time, Sent: !p.Held, CallerWaits: true}
	call.CallID, call.Status = e.ID(), witness.StatusRunning
	r.Calls = append(r.Calls, call)
	r.CallCount++
	if r.bounded && len(r.Calls) > keptCalls {
		if i := slices.IndexFunc(r.Calls, (*Call).IsOver); i >= 0 {
			r.Calls = slices.Delete(r.Calls, i, i+1)
		}
	}
}

func (r *Run) endCall(e record.Entry, p record.CallEnded) {
	r.addFindings(p.Findings)
	call := r.Call(p.CallID)
	if call == nil {
		return
	}
	call.setResult(p, r.State)
	call.Ended, call.Result = e.Time, e.ID()
	if call.Sent {
		r.hasRead(e.Time)
	}
	if r.bounded && len(e.Payload) > keptPayloadBytes {
		call.abridge()
	}
}

func (r *Run) amendCall(e record.Entry, p record.CallAmended) {
	call := r.Call(p.CallID)
	if call == nil {
		return
	}
	call.Amend(p)
	call.Amendment = e.ID()
	if call.Abridged || r.bounded && len(e.Payload) > keptPayloadBytes {
		call.abridge()
	}
}

// hasRead dates the state, if there is any.
func (r *Run) hasRead(at time.Time) {
	if !r.StateRead.IsZero() {
		r.StateRead = at
	}
}

func (r *Run) check(e record.Entry, p record.Checked) {
	if p.Phase == record.PhaseNow {
		r.hasRead(e.Time)
	}
	if i := slices.IndexFunc(r.Checked, func(c record.Checked) bool {
		return c.Phase == record.PhaseNow
	}); i >= 0 && p.Phase != record.PhaseCall {
		for _, outdated := range r.Checked[i].Findings {
			r.Findings = slices.DeleteFunc(r.Findings, func(f witness.Finding) bool { return f.Same(outdated) })
		}
		r.Checked = slices.Delete(r.Checked, i, i+1)
	}
	if p.Phase != record.PhaseCall {
		r.Checked = append(r.Checked, p)
	}
	for _, f := range p.Findings {
		if call := r.Call(f.CallID); call != nil && p.Phase == record.PhaseCall {
			call.Findings = append(call.Findings, f)
		}
	}
	r.addFindings(p.Findings)
}

func (r *Run) addFindings(findings []witness.Finding) {
	r.Findings = append(r.Findings, findings...)
	if r.bounded {
		r.Findings = tail(r.Findings, keptFindings)
	}
}
