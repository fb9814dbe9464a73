package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"crosscheck/runner/browser"
	"crosscheck/runner/gate"
	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/judge"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// With no operator, a call whose approval keeps being voided is tried at most this often.
const maxUnattendedTries = 3

// Make makes a call and waits for its last result.
func (s *Session) Make(ctx context.Context, call Intent) (judge.Call, error) {
	started, err := s.Start(call)
	if err != nil {
		return judge.Call{}, err
	}
	result, err := started.Final(ctx)
	return result, cmp.Or(err, ctx.Err())
}

// Start records the intent to make a call and sends it along the path. An agent's identical retry joins its
// earlier call instead. An error is a *Refusal, and means that nothing was recorded or sent.
func (s *Session) Start(intent Intent) (*Call, error) {
	if intent.Arguments.Kind() == value.Absent || intent.Arguments.Kind() == value.Null {
		intent.Arguments = value.ObjectOf()
	}
	if s.mode.isFork() {
		intent.Scripted = record.Approved // its dialogs and forms can reach nothing live
	}
	<-s.tab.ready
	s.tools.learnArguments(intent.ToolCall)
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
	if !s.life.enter() {
		return nil, notSent(intent.Tool, cmp.Or(s.tab.openErr, errEnded))
	}
	held := true
	if tool, registered := s.tools.find(intent.Tool); registered {
		rule, refusal := s.access.admit(intent, tool)
		if refusal == nil {
			intent.checkedFor = tool.Registration
		}
		held = refusal != nil || rule.Access != witness.AccessAllow || intent.grant != nil
	}
	c, err := s.recordIntent(intent, held)
	if err != nil {
		s.life.leave()
		return nil, notSent(intent.Tool, err)
	}
	all.add(c)
	go func() {
		defer s.life.leave()
		defer close(c.done)
		defer c.cancel()
		c.run()
	}()
	return c, nil
}

// recordIntent commits the intent to make a call.
func (s *Session) recordIntent(intent Intent, held bool) (*Call, error) {
	entry, err := s.log.Record(intent.Actor, record.CallStarted{ToolCall: intent.ToolCall, Held: held})
	if err != nil {
		return nil, err
	}
	c := &Call{ID: entry.ID(), intent: intent, session: s, held: held, gated: held,
		answered: make(chan struct{}), done: make(chan struct{})}
	c.known = judge.Call{
		Actor: intent.Actor, ToolCall: intent.ToolCall, CallEnded: record.CallEnded{CallID: c.ID, Status: witness.StatusRunning},
		FromStep: intent.Step.Call != "", Optional: intent.Step.Optional, MadeUp: intent.MadeUp,
	}
	c.published, c.hold.call = c.known, c
	c.withdrawn, c.withdraw = context.WithCancel(context.Background())
	c.ctx, c.cancel = context.WithCancel(s.life)
	return c, nil
}

// run is the call path. send has the preflight, the gate and the invocation; finish observes, judges and records.
func (c *Call) run() {
	if refusal := c.send(); refusal != nil {
		c.refuse(refusal)
		return
	}
	answer := c.actAndAwaitAnswer()
	if answer.Ending == browser.AwaitingSubmit {
		newForm(c).attend(answer)
	} else {
		c.finish(answer)
	}
}

// send takes a call through the gate and sends it, or says why it never left. A call that has left holds the turn.
func (c *Call) send() *Refusal {
	voided := ""
	for try := 1; ; try++ {
		tool, approved, refusal := c.passGate(voided)
		if refusal != nil {
			return refusal
		}
		if voided, refusal = c.dispatch(tool, approved); voided == "" {
			return refusal
		}
		if c.intent.grant != nil {
			return Refuse(witness.CodeConflict, "%s was not sent: %s after the proposal was approved", tool.Name, voided)
		}
		if try >= maxUnattendedTries && (approved == nil || !c.session.attended) {
			return Refuse(witness.CodeUnavailable,
				"%s was not sent: each time it was about to leave, %s; mark state that moves by itself volatile",
				tool.Name, voided)
		}
	}
}

// passGate finds the call's tool and, where the rule needs one, gets an approval. voided is why an earlier one lapsed.
func (c *Call) passGate(voided string) (tool browser.Tool, approved *binding, refusal *Refusal) {
	s := c.session
	if tool, refusal = s.tools.awaitFor(c.ctx, c.intent); refusal != nil {
		return tool, nil, refusal
	}
	rule, refusal := s.access.admit(c.intent, tool)
	switch {
	case c.intent.grant != nil:
		approved = c.intent.grant.bound
	case refusal == nil && rule.Access == witness.AccessConfirm:
		if voided != "" {
			rule.Reason = askedAgain(voided)
		}
		approved, refusal = c.ask(tool, rule)
	}
	return tool, approved, refusal
}

// ask puts a call to the operator and, if it is approved, returns what the approval is bound to.
func (c *Call) ask(tool browser.Tool, rule gate.Rule) (*binding, *Refusal) {
	s := c.session
	c.setStatus(witness.StatusPending)
	if err := s.turn.take(c.ctx); err != nil {
		return nil, notSent(tool.Name, err)
	}
	state := s.tab.observers.Read(c.ctx)
	bound := s.approvals.bind(tool, state)
	s.turn.yield()
	if c.ctx.Err() != nil {
		return nil, notSent(tool.Name, c.ctx.Err())
	}
	s.state.see(state)
	question := s.approvals.question(c, record.RequestOpened{About: record.RequestCall, Origin: tool.Origin,
		Calls: []witness.ToolCall{shownCall(s.Scenario, c.intent.ToolCall)}, Reason: rule.Reason}, state)
	question.Allowable = rule.Allowable
	ruling, err := s.gate.Ask(c.ctx, question)
	if err != nil {
		return nil, notSent(tool.Name, err)
	}
	if ruling.Decision != record.Approved {
		return nil, refusalOf(ruling, tool.Name, rule)
	}
	c.approve()
	if ruling.Allow {
		s.access.allow(ruling.By, tool.Tool)
	}
	return &bound, nil
}

// dispatch sends the call if all that let it through still stands, and else says what has changed.
func (c *Call) dispatch(tool browser.Tool, approved *binding) (voided string, refusal *Refusal) {
	s := c.session
	if err := s.turn.take(c.ctx); err != nil {
		return "", notSent(tool.Name, err)
	}
	defer func() {
		if voided != "" || refusal != nil {
			s.turn.active.Store(nil)
			s.turn.yield()
		}
	}()
	if approved != nil {
		s.tab.page.ReadAfresh()
	}
	before, err := c.observeBefore(tool)
	if err != nil {
		return "", notSent(tool.Name, err)
	}
	if voided = c.recheck(tool, approved, before.State); voided != "" {
		return voided, nil
	}
	if c.held || approved != nil {
		if _, err := s.log.Record(c.intent.Actor, record.CallSent{CallID: c.ID}); err != nil {
			return "", notSent(tool.Name, err)
		}
	}
	if c.mayWriteLive(tool, approved) {
		if err := s.engine.options.Ledger.Flush(); err != nil {
			return "", notSent(tool.Name, err)
		}
	}
	c.setStatus(witness.StatusRunning)
	s.turn.active.Store(c)
	sending, cancel := context.WithTimeout(c.ctx, timeoutOf(s.Scenario))
	defer cancel()
	c.hold.on = approved == nil && c.intent.grant == nil && s.access.onTrust(c.intent.Actor, tool.Tool)
	c.scriptsStopped = s.spin.stopped.Load()
	c.tool, c.document, c.sentAt = tool, s.tab.page.Document(), time.Now()
	switch c.invocation, c.lost = c.invoke(sending, tool); {
	case errors.Is(c.lost, browser.ErrReplaced):
		return "the page or its tool was replaced", nil
	case errors.Is(c.lost, browser.ErrNotSent):
		return "", notSent(tool.Name, c.lost)
	}
	if !tool.Hints.ReadOnly || approved != nil {
		s.writes.count.Add(1)
	}
	c.known.Before, c.known.SurfaceBefore = before.State, before.Surface
	c.known.ReadOnly, c.known.Answers = tool.Hints.ReadOnly, policyOf(s.Scenario, tool.Name).Changes
	return "", nil
}

// mayWriteLive reports whether a call may change the live site with no further question, so that its record must
// outlast a power cut. A write that is held later is flushed with its approval.
func (c *Call) mayWriteLive(tool browser.Tool, approved *binding) bool {
	s := c.session
	allowed := c.intent.Actor.Role() == witness.Agent && !s.access.onTrust(c.intent.Actor, tool.Tool)
	return !s.mode.isFork() && (!tool.Hints.ReadOnly || approved != nil || allowed)
}

// observeBefore reads the state and the tools that the call will be compared with.
func (c *Call) observeBefore(tool browser.Tool) (before judge.Moment, err error) {
	s := c.session
	s.retries.awaitEarlierWrite(c.ctx, c.intent.ToolCall)
	checks := slices.Concat(c.intent.Step.Expect, policyOf(s.Scenario, tool.Name).Expect)
	s.followUps.awaitRest(c.ctx, checks)
	before.Surface = s.tools.settleSurface(c.ctx)
	before.State = s.state.readBefore(c.ctx, slices.Concat(checks, s.Scenario.Expect))
	if err := cmp.Or(c.ctx.Err(), s.tab.usable()); err != nil {
		return before, err
	}
	s.followUps.review(before.State, false)
	s.history.begin(before.State)
	s.state.see(before.State)
	return before, nil
}

// recheck says what has changed since the call passed the gate, or "" if nothing has.
func (c *Call) recheck(tool browser.Tool, approved *binding, before witness.Observation) string {
	s := c.session
	if c.intent.grant != nil && !c.intent.grant.covers(tool) {
		return "its tool was replaced"
	}
	if approved != nil {
		current, _ := s.tools.find(tool.Name)
		return approved.voidedBy(s.approvals.bind(current, before))
	}
	if c.intent.grant == nil && s.policy.For(c.intent.Actor, tool.Tool).Access != witness.AccessAllow {
		return "its access changed"
	}
	return ""
}

// invoke sends the call to its tool.
func (c *Call) invoke(ctx context.Context, tool browser.Tool) (invocation, error) {
	s := c.session
	if action, isCommand := commandAction(s.Scenario, tool.Name); isCommand {
		return startCommand(s.life, s.Scenario.Dir, action)
	}
	var sent *browser.Invocation
	var err error
	if c.hold.on {
		decide := func(write browser.Write) bool { return c.hold.decide(tool.Tool, write) }
		sent, err = s.tab.page.InvokeHeld(ctx, tool, c.intent.Arguments, decide)
	} else {
		sent, err = s.tab.page.Invoke(ctx, tool, c.intent.Arguments)
	}
	if err != nil {
		return nil, err
	}
	return sent, nil
}

// refuse ends a call that did not leave, or whose filled form was not submitted.
func (c *Call) refuse(refusal *Refusal) {
	call := &c.known
	call.Before, call.After, call.Expect = nil, nil, c.intent.Step.Expect
	c.setResult(record.CallEnded{Status: refusal.status(), Code: refusal.Code, Message: refusal.Message})
	call.Checks = c.checkUnsent()
	c.conclude()
}

// checkUnsent makes the checks of a step that was meant to be stopped, such as that a denial changed nothing.
func (c *Call) checkUnsent() []witness.CheckResult {
	s := c.session
	checks := c.known.Expect
	if len(checks) == 0 || c.known.Unwanted() || s.turn.take(c.ctx) != nil {
		return notRun(checks, c.intent.Tool+" was not sent")
	}
	defer s.turn.yield()
	state, results := s.state.verify(c.ctx, s.variables.resolve(checks), check.Evidence{Before: s.history.lastSeen()}, nil)
	s.state.see(state)
	return results
}
