package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"crosscheck/runner/browser"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/judge"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// With no operator, a call whose approval keeps being voided is tried at most this often.
const maxUnattendedTries = 3

// Start records the intent to make a call and sends it along the path. An agent's identical retry joins its
// earlier call instead. An error is a *Refusal, and means that nothing was recorded or sent.
func (s *Session) Start(intent Intent) (*Call, error) {
	if intent.Arguments.Kind() == value.Absent || intent.Arguments.Kind() == value.Null {
		intent.Arguments = value.ObjectOf()
	}
	if s.mode.isFork() {
		intent.Scripted = record.Approved // its dialogs and forms can reach nothing live
	}
	<-s.ready
	s.learnArguments(intent.ToolCall)
	all := &s.engine.calls
	all.starting.Lock()
	defer all.starting.Unlock()
	if intent.Actor.Role() == witness.Agent {
		if earlier := all.find(func(c *Call) bool { return c.retriedBy(s, intent) }); earlier != nil {
			return earlier, nil
		}
	}
	if s.engine.draining && intent.grant == nil {
		return nil, notSent(intent.Tool, errDraining)
	}
	if all.open() >= MaxOpenCalls {
		return nil, Refuse(witness.CodeBusy, "%d calls are open already; wait for them to end", MaxOpenCalls)
	}
	if !s.enter() {
		return nil, notSent(intent.Tool, cmp.Or(s.openErr, errEnded))
	}
	held := true
	if tool, registered := s.tool(intent.Tool); registered {
		rule, refusal := s.admit(intent, tool)
		if refusal == nil {
			intent.checkedFor = tool.Registration
		}
		held = refusal != nil || rule.Access != witness.AccessAllow || intent.grant != nil
	}
	c, err := s.recordIntent(intent, held)
	if err != nil {
		s.work.Done()
		return nil, notSent(intent.Tool, err)
	}
	all.add(c)
	go func() {
		defer s.work.Done()
		defer close(c.done)
		defer c.cancel()
		s.run(c)
	}()
	return c, nil
}

// recordIntent commits the intent to make a call.
func (s *Session) recordIntent(intent Intent, held bool) (*Call, error) {
	entry, err := s.Record(intent.Actor, record.CallStarted{ToolCall: intent.ToolCall, Held: held})
	if err != nil {
		return nil, err
	}
	c := &Call{ID: entry.ID(), intent: intent, session: s, held: held, gated: held, answered: make(chan struct{}), done: make(chan struct{})}
	c.known = judge.Call{
		Actor: intent.Actor, ToolCall: intent.ToolCall, CallEnded: record.CallEnded{CallID: c.ID, Status: witness.StatusRunning},
		FromStep: intent.Step.Call != "", Optional: intent.Step.Optional, MadeUp: intent.MadeUp,
	}
	c.published = c.known
	c.withdrawn, c.withdraw = context.WithCancel(context.Background())
	c.ctx, c.cancel = context.WithCancel(s.life)
	return c, nil
}

// run is the call path. send has the preflight, the gate and the invocation; finish observes, judges and records.
func (s *Session) run(c *Call) {
	if refusal := s.send(c); refusal != nil {
		s.refuse(c, refusal)
		return
	}
	answer := s.actAndAwaitAnswer(c)
	if answer.Ending == browser.AwaitingSubmit {
		s.attendForm(c, answer)
	} else {
		s.finish(c, answer)
	}
}

// send takes a call through the gate and sends it, or says why it never left. A call that has left holds the turn.
func (s *Session) send(c *Call) *Refusal {
	voided := ""
	for try := 1; ; try++ {
		tool, approved, refusal := s.passGate(c, voided)
		if refusal != nil {
			return refusal
		}
		if voided, refusal = s.dispatch(c, tool, approved); voided == "" {
			return refusal
		}
		if c.intent.grant != nil {
			return Refuse(witness.CodeConflict, "%s was not sent: %s after the proposal was approved", tool.Name, voided)
		}
		if try >= maxUnattendedTries && (approved == nil || !s.attended) {
			return Refuse(witness.CodeUnavailable,
				"%s was not sent: each time it was about to leave, %s; mark state that moves by itself volatile", tool.Name, voided)
		}
	}
}

// passGate finds the call's tool and, where the rule needs one, gets an approval. voided is why an earlier one lapsed.
func (s *Session) passGate(c *Call, voided string) (tool browser.Tool, approved *binding, refusal *Refusal) {
	if tool, refusal = s.awaitTool(c.ctx, c.intent); refusal != nil {
		return tool, nil, refusal
	}
	rule, refusal := s.admit(c.intent, tool)
	switch {
	case c.intent.grant != nil:
		approved = c.intent.grant.bound
	case refusal == nil && rule.Access == witness.AccessConfirm:
		if voided != "" {
			rule.Reason = askedAgain(voided)
		}
		approved, refusal = s.ask(c, tool, rule)
	}
	return tool, approved, refusal
}

// dispatch sends the call if all that let it through still stands, and else says what has changed.
func (s *Session) dispatch(c *Call, tool browser.Tool, approved *binding) (voided string, refusal *Refusal) {
	if err := s.takeTurn(c.ctx); err != nil {
		return "", notSent(tool.Name, err)
	}
	defer func() {
		if voided != "" || refusal != nil {
			s.active.Store(nil)
			s.yieldTurn()
		}
	}()
	if approved != nil {
		s.page.ReadAfresh()
	}
	before, err := s.observeBefore(c, tool)
	if err != nil {
		return "", notSent(tool.Name, err)
	}
	if voided = s.recheck(c, tool, approved, before.State); voided != "" {
		return voided, nil
	}
	if c.held || approved != nil {
		if _, err := s.Record(c.intent.Actor, record.CallSent{CallID: c.ID}); err != nil {
			return "", notSent(tool.Name, err)
		}
	}
	if s.hasLeaveToWrite(c, tool, approved) {
		if err := s.engine.options.Ledger.Flush(); err != nil {
			return "", notSent(tool.Name, err)
		}
	}
	c.setStatus(witness.StatusRunning)
	s.active.Store(c)
	sending, cancel := context.WithTimeout(c.ctx, s.timeout())
	defer cancel()
	c.onTrust, c.scriptsStopped = approved == nil && c.intent.grant == nil && s.onTrust(c.intent.Actor, tool.Tool), s.scriptsStopped.Load()
	c.tool, c.document, c.sentAt = tool, s.page.Document(), time.Now()
	switch c.invocation, c.lost = s.invoke(sending, c, tool, c.onTrust); {
	case errors.Is(c.lost, browser.ErrReplaced):
		return "the page or its tool was replaced", nil
	case errors.Is(c.lost, browser.ErrNotSent):
		return "", notSent(tool.Name, c.lost)
	}
	if !tool.Hints.ReadOnly || approved != nil {
		s.writes.Add(1)
	}
	c.known.Before, c.known.SurfaceBefore = before.State, before.Surface
	c.known.ReadOnly, c.known.Answers = tool.Hints.ReadOnly, s.policyOf(tool.Name).Changes
	return "", nil
}

// hasLeaveToWrite reports whether a call may change the live site with no further question, so that its record must
// outlast a power cut. A write that is held later is flushed with its approval.
func (s *Session) hasLeaveToWrite(c *Call, tool browser.Tool, approved *binding) bool {
	allowed := c.intent.Actor.Role() == witness.Agent && !s.onTrust(c.intent.Actor, tool.Tool)
	return !s.mode.isFork() && (!tool.Hints.ReadOnly || approved != nil || allowed)
}

// observeBefore reads the state and the tools that the call will be compared with.
func (s *Session) observeBefore(c *Call, tool browser.Tool) (before judge.Moment, err error) {
	s.awaitEarlierWrite(c.ctx, c.intent.ToolCall)
	checks := slices.Concat(c.intent.Step.Expect, s.policyOf(tool.Name).Expect)
	s.awaitRest(c.ctx, checks)
	before.Surface = s.settleSurface(c.ctx)
	before.State = s.readBefore(c.ctx, slices.Concat(checks, s.Scenario.Expect))
	if err := cmp.Or(c.ctx.Err(), s.usable()); err != nil {
		return before, err
	}
	s.reviewCalls(before.State, false)
	s.history.begin(before.State)
	s.see(before.State)
	return before, nil
}

func (s *Session) recheck(c *Call, tool browser.Tool, approved *binding, before witness.Observation) string {
	if c.intent.grant != nil && !c.intent.grant.covers(tool) {
		return "its tool was replaced"
	}
	if approved != nil {
		current, _ := s.tool(tool.Name)
		return approved.voidedBy(s.bind(current, before))
	}
	if c.intent.grant == nil && s.policy.For(c.intent.Actor, tool.Tool).Access != witness.AccessAllow {
		return "its access changed"
	}
	return ""
}

// refuse ends a call that did not leave, or whose filled form was not submitted.
func (s *Session) refuse(c *Call, refusal *Refusal) {
	call := &c.known
	call.Before, call.After, call.Expect = nil, nil, c.intent.Step.Expect
	c.setResult(record.CallEnded{Status: refusal.status(), Code: refusal.Code, Message: refusal.Message})
	call.Checks = s.checkUnsent(c)
	s.conclude(c)
}

// checkUnsent makes the checks of a step that was meant to be stopped, such as that a denial changed nothing.
func (s *Session) checkUnsent(c *Call) []witness.CheckResult {
	checks := c.known.Expect
	if len(checks) == 0 || c.known.Unwanted() || s.takeTurn(c.ctx) != nil {
		return notRun(checks, c.intent.Tool+" was not sent")
	}
	defer s.yieldTurn()
	state, results := s.verify(c.ctx, s.resolve(checks), check.Evidence{Before: s.history.lastSeen()}, nil)
	s.see(state)
	return results
}

func (s *Session) policyOf(tool string) scenarios.ToolPolicy {
	if policy, ok := s.Scenario.Tools[tool]; ok {
		return policy
	}
	return s.Scenario.Tools[witness.BaseName(tool)]
}
