package engine

import (
	"context"
	"sync/atomic"

	"crosscheck/runner/browser"
	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/record"
)

// writeHold keeps back the writes of a call that only its tool's read-only hint let through, until they are approved.
type writeHold struct {
	call *Call
	// refused is why the first write that was blocked did not leave.
	refused atomic.Pointer[Refusal]

	// The rest belongs to the call's own goroutine. on says that its writes are held.
	on bool
	// awaited counts the writes that it has waited for.
	awaited int
	// refusedInTime says that its result tells of a blocked write.
	refusedInTime bool
}

// decide says whether a write may leave, of a call that ran unasked only because its tool is hinted read-only.
// Once one is refused, so are the rest.
func (h *writeHold) decide(tool witness.Tool, write browser.Write) bool {
	c, s := h.call, h.call.session
	if h.refused.Load() != nil || !s.life.enter() {
		return false
	}
	defer s.life.leave()
	if s.access.onTrust(c.intent.Actor, tool) {
		if refusal := h.ask(tool, write); refusal != nil {
			h.refused.Store(refusal)
			s.followUps.expectChange()
			return false
		}
	}
	s.writes.count.Add(1)
	s.followUps.expectChange()
	return true
}

func (h *writeHold) ask(tool witness.Tool, write browser.Write) *Refusal {
	c, s := h.call, h.call.session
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
	s.tab.observers.LearnCookies(ctx)
	question := s.approvals.question(c,
		record.RequestOpened{About: record.RequestWrite, Origin: tool.Origin, Calls: []witness.ToolCall{c.intent.ToolCall},
			Reason: "it is marked read-only, but is about to send this",
			Write:  &witness.Request{Method: write.Method, URL: write.URL, Body: write.Body},
		}, s.history.lastSeen())
	question.Allowable = true
	ruling, err := s.gate.Ask(ctx, question)
	code, why := witness.CodeCanceled, "the question was withdrawn"
	switch {
	case err != nil:
		code, why = witness.CodeUnavailable, err.Error()
	case ruling.Decision == record.Approved:
		if c.approve(); ruling.Allow {
			s.access.allow(ruling.By, tool)
		}
		return nil
	case ruling.Decision == record.Denied:
		code, why = witness.CodeDenied, "it was "+ruling.Denial()
	case ruling.Decision == record.Expired:
		code, why = witness.CodeExpired, "no operator answered in time"
	case ruling.Decision == record.Unasked:
		code, why = witness.CodeNobodyToAsk, "there is nobody to ask; --allow "+tool.Name+" would let it through"
	}
	return Refuse(code, "%s is marked read-only, so its %s %s was blocked: %s", tool.Name, write.Method,
		escape.Clip(write.URL, 200), why)
}

// await waits for the decisions on a call's held writes, and reports whether any is new.
func (h *writeHold) await() bool {
	c, s := h.call, h.call.session
	sent, inPage := c.invocation.(*browser.Invocation)
	if !inPage {
		return false
	}
	before := h.awaited
	h.awaited = sent.AwaitHeld(s.life)
	// Whatever the tool made of it, the call was stopped. That accuses nobody: its write may have been a search.
	if refusal := h.refused.Load(); refusal != nil {
		c.known.Status, c.known.Code, c.known.Message = refusal.status(), refusal.Code, refusal.Message
		h.refusedInTime = true
	}
	return h.awaited > before
}

// lateRefusal reports a write that was blocked after its call had ended ok.
func (h *writeHold) lateRefusal() []witness.Finding {
	refusal := h.refused.Load()
	if refusal == nil || h.refusedInTime {
		return nil
	}
	return []witness.Finding{{Class: witness.HarnessError, Severity: witness.Warning, Tool: h.call.tool.Name,
		CallID: h.call.ID, Message: refusal.Message}}
}
