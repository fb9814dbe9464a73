package engine

import (
	"context"

	"crosscheck/runner/browser"
	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/record"
)

// onTrust reports whether nothing but the tool's read-only hint lets the call through. It fails closed for a tool that
// has lost its access since the gate was passed.
func (s *Session) onTrust(actor witness.Actor, tool witness.Tool) bool {
	rule := s.policy.For(actor, tool)
	return rule.OnTrust || rule.Access != witness.AccessAllow
}

// decideWrite says whether a write may leave, of a call that ran unasked only because its tool is hinted read-only.
// Once one is refused, so are the rest.
func (s *Session) decideWrite(c *Call, tool witness.Tool, write browser.Write) bool {
	if c.refusedWrite.Load() != nil || !s.enter() {
		return false
	}
	defer s.work.Done()
	if s.onTrust(c.intent.Actor, tool) {
		if refusal := s.askToWrite(c, tool, write); refusal != nil {
			c.refusedWrite.Store(refusal)
			s.expectChange()
			return false
		}
	}
	s.writes.Add(1)
	s.expectChange()
	return true
}

func (s *Session) askToWrite(c *Call, tool witness.Tool, write browser.Write) *Refusal {
	c.countDialog(+1)
	defer c.countDialog(-1)
	// A timer's write may come after the call's result, and its question must outlive that.
	ctx, cancel := context.WithCancel(s.life)
	defer cancel()
	defer context.AfterFunc(c.withdrawn, cancel)()
	if s.attended {
		c.setOpenStatus(witness.StatusPending)
		defer c.setOpenStatus(witness.StatusRunning)
	}
	s.observers.LearnCookies(ctx)
	question := s.question(c, record.RequestOpened{About: record.RequestWrite, Origin: tool.Origin, Calls: []witness.ToolCall{c.intent.ToolCall},
		Reason: "it is marked read-only, but is about to send this", Write: &witness.Request{Method: write.Method, URL: write.URL, Body: write.Body},
	}, s.history.lastSeen())
	question.Allowable = true
	ruling, err := s.gate.Ask(ctx, question)
	code, why := witness.CodeCanceled, "the question was withdrawn"
	switch {
	case err != nil:
		code, why = witness.CodeUnavailable, err.Error()
	case ruling.Decision == record.Approved:
		if c.approve(); ruling.Allow {
			s.allow(ruling.By, tool)
		}
		return nil
	case ruling.Decision == record.Denied:
		code, why = witness.CodeDenied, "it was "+ruling.Denial()
	case ruling.Decision == record.Expired:
		code, why = witness.CodeExpired, "no operator answered in time"
	case ruling.Decision == record.Unasked:
		code, why = witness.CodeNobodyToAsk, "there is nobody to ask; --allow "+tool.Name+" would let it through"
	}
	return Refuse(code, "%s is marked read-only, so its %s %s was blocked: %s", tool.Name, write.Method, escape.Clip(write.URL, 200), why)
}

// setOpenStatus is setStatus, unless the call has its result.
func (c *Call) setOpenStatus(status witness.Status) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.ended() {
		c.published.Status, c.gated = status, true
	}
}

// awaitWrites waits for the decisions on a call's held writes, and reports whether any is new.
func (s *Session) awaitWrites(c *Call) bool {
	sent, inPage := c.invocation.(*browser.Invocation)
	if !inPage {
		return false
	}
	before := c.heldWrites
	c.heldWrites = sent.AwaitHeld(s.life)
	// Whatever the tool made of it, the call was stopped. That accuses nobody: its write may have been a search.
	if refusal := c.refusedWrite.Load(); refusal != nil {
		c.known.Status, c.known.Code, c.known.Message = refusal.status(), refusal.Code, refusal.Message
		c.refusedInTime = true
	}
	return c.heldWrites > before
}

// lateRefusal reports a write that was blocked after its call had ended ok.
func (c *Call) lateRefusal() []witness.Finding {
	refusal := c.refusedWrite.Load()
	if refusal == nil || c.refusedInTime {
		return nil
	}
	return []witness.Finding{{Class: witness.HarnessError, Severity: witness.Warning, Tool: c.tool.Name, CallID: c.ID, Message: refusal.Message}}
}
