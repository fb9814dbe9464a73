package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"crosscheck/runner/browser"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/judge"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// Nobody but a person is asked without end; a page that keeps changing under a scripted approval is given up on.
const maxUnattendedTries = 3

// Start records the intent to make a call and sends it along the path. An agent's identical retry joins its
// earlier call instead. An error is a *Refusal, and means that nothing was recorded or sent.
func (s *Session) Start(call Call) (*Ticket, error) {
	if call.Arguments.Kind() == value.Absent || call.Arguments.Kind() == value.Null {
		call.Arguments = value.ObjectOf()
	}
	if s.fork != nil {
		call.Scripted = record.Approved // its dialogs and forms can reach nothing live
	}
	<-s.ready
	all := &s.engine.tickets
	all.starting.Lock()
	defer all.starting.Unlock()
	if call.Actor.Role() == witness.Agent {
		if earlier := all.find(func(t *Ticket) bool { return t.retriedBy(s, call) }); earlier != nil {
			return earlier, nil
		}
	}
	if s.engine.draining && call.grant == nil {
		return nil, notSent(call.Tool, errDraining)
	}
	if all.open() >= MaxOpenCalls {
		return nil, Refuse(witness.CodeBusy, "%d calls are open already; wait for them to end", MaxOpenCalls)
	}
	if !s.enter() {
		return nil, notSent(call.Tool, cmp.Or(s.openErr, errEnded))
	}
	held := true
	if tool, registered := s.tool(call.Tool); registered {
		rule, refusal := s.admit(call, tool)
		held = refusal != nil || rule.Access != witness.AccessAllow || call.grant != nil
	}
	t, err := s.issue(call, held)
	if err != nil {
		s.work.Done()
		return nil, notSent(call.Tool, err)
	}
	all.add(t)
	go func() {
		defer s.work.Done()
		defer close(t.done)
		defer t.cancel()
		s.travel(t)
	}()
	return t, nil
}

// issue commits the intent to make a call.
func (s *Session) issue(call Call, held bool) (*Ticket, error) {
	entry, err := s.Record(call.Actor, record.CallStarted{ToolCall: call.ToolCall, Held: held})
	if err != nil {
		return nil, err
	}
	t := &Ticket{ID: entry.ID(), Call: call, session: s, held: held, gated: held, answered: make(chan struct{}), done: make(chan struct{})}
	t.result = Result{Tool: call.Tool, CallEnded: record.CallEnded{CallID: t.ID, Status: witness.StatusRunning}}
	t.ctx, t.cancel = context.WithCancel(s.life)
	return t, nil
}

func (s *Session) refuse(t *Ticket, refusal *Refusal) {
	s.conclude(t, judge.Call{Status: refusal.status(), Code: refusal.Code, Message: refusal.Message,
		Checks: t.Call.Step.Expect, Results: s.checkUnsent(t, refusal)}, record.CallEnded{})
}

// flight is a call that has left. Whoever has one holds the session's turn.
type flight struct {
	*Ticket
	tool       browser.Tool
	before     witness.Observation
	document   uint64
	surface    judge.Surface
	invocation invocation
	// lost says why a call that may have run cannot be followed.
	lost error
}

// travel is the call path: preflight, gate, record, observe, invoke; then, in land, settle, observe, judge, record.
func (s *Session) travel(t *Ticket) {
	f, refusal := s.depart(t)
	if refusal != nil {
		s.refuse(t, refusal)
		return
	}
	answer := s.awaitAnswer(f)
	if answer.Ending == browser.AwaitingSubmit {
		s.attendForm(f, answer)
	} else {
		s.land(f, answer)
	}
}

// depart returns a flight, or why the call never left.
func (s *Session) depart(t *Ticket) (*flight, *Refusal) {
	voided := ""
	for try := 1; ; try++ {
		tool, refusal := s.awaitTool(t.ctx, t.Call)
		if refusal != nil {
			return nil, refusal
		}
		rule, refusal := s.admit(t.Call, tool)
		var approved *binding
		if t.Call.grant != nil {
			approved = t.Call.grant.bound
		} else if refusal == nil && rule.Access == witness.AccessConfirm {
			if voided != "" {
				rule.Reason = askedAgain(voided)
			}
			approved, refusal = s.ask(t, tool, rule)
		}
		if refusal != nil {
			return nil, refusal
		}
		var f *flight
		if f, voided, refusal = s.dispatch(t, tool, approved); voided == "" {
			return f, refusal
		}
		if t.Call.grant != nil {
			return nil, Refuse(witness.CodeConflict, "%s was not sent: %s after the proposal was approved", tool.Name, voided)
		}
		if try >= maxUnattendedTries && (approved == nil || !s.attended) {
			return nil, Refuse(witness.CodeUnavailable, "%s was not sent: each time it was about to leave, %s; mark state that moves by itself volatile", tool.Name, voided)
		}
	}
}

// dispatch sends the call if all that let it through still stands, and else says what has changed.
func (s *Session) dispatch(t *Ticket, tool browser.Tool, approved *binding) (f *flight, voided string, refusal *Refusal) {
	if err := s.takeTurn(t.ctx); err != nil {
		return nil, "", notSent(tool.Name, err)
	}
	defer func() {
		if f == nil {
			s.active.Store(nil)
			s.yieldTurn()
		}
	}()
	s.awaitEarlierWrite(t.ctx, t.Call.ToolCall)
	surface := s.settleSurface(t.ctx)
	before := s.readBefore(t.ctx, slices.Concat(t.Call.Step.Expect, s.policyOf(tool.Name).Expect, s.Scenario.Expect))
	if err := cmp.Or(t.ctx.Err(), s.usable()); err != nil {
		return nil, "", notSent(tool.Name, err)
	}
	s.reviewLastCall(before)
	s.history.begin(before)
	s.see(before)
	if voided = s.recheck(t, tool, approved, before); voided != "" {
		return nil, voided, nil
	}
	if t.held || approved != nil {
		if _, err := s.Record(t.Call.Actor, record.CallSent{CallID: t.ID}); err != nil {
			return nil, "", notSent(tool.Name, err)
		}
	}
	t.setStatus(witness.StatusRunning)
	s.active.Store(t)
	sending, cancel := context.WithTimeout(t.ctx, s.timeout())
	defer cancel()
	document := s.page.Document()
	invocation, err := s.invoke(sending, tool, t.Call.Arguments)
	switch {
	case errors.Is(err, browser.ErrReplaced):
		return nil, "the page or its tool was replaced", nil
	case errors.Is(err, browser.ErrNotSent):
		return nil, "", notSent(tool.Name, err)
	}
	if !tool.Hints.ReadOnly || approved != nil {
		s.writes.Add(1)
	}
	return &flight{t, tool, before, document, surface, invocation, err}, "", nil
}

func (s *Session) recheck(t *Ticket, tool browser.Tool, approved *binding, before witness.Observation) string {
	if t.Call.grant != nil && !t.Call.grant.covers(tool) {
		return "its tool was replaced"
	}
	if approved != nil {
		current, _ := s.tool(tool.Name)
		return approved.voidedBy(s.bind(current, before))
	}
	if t.Call.grant == nil && s.policy.For(t.Call.Actor, tool.Tool).Access != witness.AccessAllow {
		return "its access changed"
	}
	return ""
}

// checkUnsent makes the checks of a step that was meant to be stopped, such as that a denial changed nothing.
func (s *Session) checkUnsent(t *Ticket, refusal *Refusal) []witness.CheckResult {
	checks := t.Call.Step.Expect
	unsent := judge.Call{Status: refusal.status(), Code: refusal.Code, Want: t.wants(refusal.Code)}
	if len(checks) == 0 || unsent.Stops() || s.takeTurn(t.ctx) != nil {
		return notRun(checks, t.Call.Tool+" was not sent")
	}
	defer s.yieldTurn()
	state, results := s.verify(t.ctx, s.resolve(checks), s.history.lastSeen(), unsent.Reply)
	s.see(state)
	return results
}

// wants is the status that the call's step asks for. A scripted denial asks to be denied only where it has
// stopped the call itself: one that answers a dialog or a form leaves the status to the tool.
func (t *Ticket) wants(code witness.Code) witness.Status {
	if t.Call.Step.Status == "" && t.Call.Scripted == record.Denied && code == witness.CodeDenied {
		return witness.StatusDenied
	}
	return t.Call.Step.Status
}

// conclude judges a call, records its result and hands it to whoever waits.
func (s *Session) conclude(t *Ticket, call judge.Call, ended record.CallEnded) {
	call.ID, call.Actor, call.ToolCall, call.Want = t.ID, t.Call.Actor, t.Call.ToolCall, t.wants(call.Code)
	t.mu.Lock()
	call.DenialUnused = t.Call.Scripted == record.Denied && !t.asked
	call.Approved = t.approved || t.Call.grant != nil
	t.mu.Unlock()
	call.FromStep, call.Optional, call.MadeUp = t.Call.Step.Call != "", t.Call.Step.Optional, t.Call.MadeUp
	_, earlier := s.history.soFar()
	findings := call.Findings(earlier)
	if len(findings) == 0 {
		findings = s.idleFindings(call)
	}
	if policies := s.Scenario.Policies; s.fork == nil && policies.Watches() {
		findings = append(findings, policies.Last(append(s.history.run().Calls, call))...)
	}
	if s.sealed() {
		findings = nil // with its requests stopped, no tool can keep its word
	}
	ended.CallID, ended.Status, ended.Code, ended.Message = t.ID, call.Status, call.Code, call.Message
	ended.Checks, ended.Findings = call.Results, findings
	s.history.addCall(call, findings)
	s.shootIfFailed(findings)
	s.stir()
	_, err := s.Record(t.Call.Actor, ended)
	if err != nil {
		err = fmt.Errorf("the result of %s could not be recorded: %w", call.Tool, err)
	}
	t.publish(Result{CallEnded: ended, Tool: call.Tool, Wrote: call.Before != nil && !call.ReadOnly, Stops: call.Stops(), Err: err})
}

func (s *Session) policyOf(tool string) scenarios.ToolPolicy {
	if policy, ok := s.Scenario.Tools[tool]; ok {
		return policy
	}
	return s.Scenario.Tools[witness.BaseName(tool)]
}
