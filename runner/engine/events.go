package engine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"crosscheck/runner/browser"
	"crosscheck/runner/engine/wake"
	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/judge"
	"crosscheck/witness/record"
)

const (
	noteCharacters = 500
	fewerTools     = "register fewer or smaller tools"
)

// onEvent takes what the page does of its own accord.
func (s *Session) onEvent(event browser.Event) {
	if heir := s.handover.heir.Load(); heir != nil {
		heir.onEvent(event)
		return
	}
	switch event := event.(type) {
	case browser.ToolsChanged:
		s.surface.changedAt.Store(time.Now().UnixNano())
		s.surface.changed.Fire()
		// An observer that runs the page's code may itself change the tools, and each reading would ask for the next.
		if !slices.ContainsFunc(s.Scenario.Observe, runsPageCode) {
			s.expectChange()
		}
	case browser.Alerted:
		s.observers.LearnCookies(s.life)
		s.Note(witness.Info, "the page's alert was dismissed: "+escape.Clip(event.Message, noteCharacters))
	case browser.ToolsUnlisted:
		s.overrun(event.Reason + "; " + fewerTools)
	case browser.Overrun:
		s.overrun(event.Message)
	case browser.Crashed:
		if s.life.Err() == nil {
			s.Note(witness.Critical, event.Reason)
			s.engine.sessionsChanged.Fire()
			s.surface.changed.Fire()
		}
	case browser.DialogOpened:
		s.onDialog(event)
	case browser.PageCalled:
		s.onPageCall(event)
	}
}

// overrun reports that the record lacks something that the page did.
func (s *Session) overrun(message string) {
	s.spawn(func() {
		s.Find(witness.Finding{Class: witness.ObservationUnavailable, Severity: witness.Warning, Message: message})
	})
}

func (s *Session) onDialog(dialog browser.DialogOpened) {
	if !wake.Closed(s.ready) {
		// No console is open yet, and the page will not load until it has an answer.
		s.Note(witness.Warning, "a dialog was declined while the page loaded: "+escape.Clip(dialog.Message, noteCharacters))
		_ = dialog.Answer(false, "") // it fails only if the dialog has gone
		return
	}
	c := s.active.Load()
	c.countDialog(+1)
	if !s.spawn(func() { s.askDialog(c, dialog) }) {
		_ = dialog.Answer(false, "")
		c.countDialog(-1)
	}
}

// askDialog puts the page's confirm or prompt to the operator. c is the call that it blocks, or nil.
func (s *Session) askDialog(c *Call, dialog browser.DialogOpened) {
	defer c.countDialog(-1)
	parent := s.life
	if c != nil {
		parent = c.ctx
	}
	ctx, cancel := context.WithCancel(parent)
	defer cancel()
	go func() {
		defer cancel()
		select {
		case <-dialog.Closed:
		case <-ctx.Done():
		}
	}()
	s.observers.LearnCookies(ctx)
	opened := record.RequestOpened{About: record.RequestKind(dialog.Type), Origin: dialog.Origin, Message: dialog.Message, Reason: "the page asks"}
	if c != nil {
		opened.Calls = []witness.ToolCall{c.intent.ToolCall}
	}
	question := s.question(c, opened, s.history.lastSeen())
	question.Default = dialog.Default
	ruling, err := s.gate.Ask(ctx, question)
	accepted := err == nil && ruling.Decision == record.Approved
	if ruling.By == witness.Scripted {
		ruling.Text = dialog.Default
	}
	switch {
	case c == nil:
	case accepted:
		c.approve()
	case ruling.Decision == record.Denied:
		c.decline(judge.DeclinedByDecision)
		c.keepDenial(ruling)
	default:
		c.decline(judge.DeclinedUnasked)
	}
	_ = dialog.Answer(accepted, ruling.Text)
}

func (c *Call) countDialog(change int) {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.dialogsOpen += change
	c.dialogsChanged.Fire()
	if c.session.attended {
		c.dialogClosed = time.Now()
	}
}

// awaitDialogs waits until the call has no dialog open, and reports whether it had one.
func (c *Call) awaitDialogs() (waited bool) {
	for ; ; waited = true {
		changed := c.dialogsChanged.Next()
		c.mu.Lock()
		open := c.dialogsOpen
		c.mu.Unlock()
		if open == 0 {
			return waited
		}
		<-changed // a dialog's request ends with the call's context
	}
}

// onPageCall witnesses a call that the page, or an agent inside the browser, made. It cannot be gated.
func (s *Session) onPageCall(call browser.PageCalled) {
	select {
	case s.pageCalls <- struct{}{}:
	default:
		call.Invocation.Release() // a flood of them costs no more than the ones already followed
		if !s.missedPageCall.Swap(true) {
			s.overrun(fmt.Sprintf("the page made more than %d calls of its own at once, so some are not recorded", cap(s.pageCalls)))
		}
		return
	}
	done := func() {
		call.Invocation.Release()
		<-s.pageCalls
	}
	if !s.spawn(func() { defer done(); s.witnessPageCall(call) }) {
		done()
	}
}

func (s *Session) witnessPageCall(made browser.PageCalled) {
	s.observers.LearnCookies(s.life)
	entry, err := s.Record(witness.Page, record.CallStarted{ToolCall: witness.ToolCall{Tool: made.Tool.Name, Arguments: made.Arguments}})
	if err != nil {
		return
	}
	<-s.ready
	before := s.history.lastSeen()
	waiting, cancel := context.WithTimeout(s.life, s.timeout())
	defer cancel()
	answer, err := made.Invocation.Wait(waiting)
	if err != nil {
		answer = browser.Answer{Ending: browser.NoAnswer, Message: "no answer was seen"}
	}
	made.Invocation.Settle(s.life)
	call := judge.Call{ToolCall: witness.ToolCall{Tool: made.Tool.Name}, ReadOnly: made.Tool.Hints.ReadOnly}
	call.CallEnded = s.interpret(made.Tool, answer)
	// While a call of ours holds the turn, what changes is counted as its doing.
	if s.openErr == nil && s.active.Load() == nil && s.takeTurn(s.life) == nil {
		made.Invocation.LookBack(s.life)
		after := s.observers.Read(context.WithoutCancel(s.life))
		s.see(after)
		s.yieldTurn()
		call.Changes = before.Changes(after)
	}
	call.CallID, call.Effects = entry.ID(), made.Invocation.Effects()
	ended := call.CallEnded
	ended.Findings = call.EffectFindings()
	if s.policy.Declared(made.Tool) == witness.AccessDeny {
		ended.Findings = append(ended.Findings, witness.Finding{Class: witness.ForbiddenTool, Severity: witness.Warning,
			Tool: call.Tool, CallID: call.CallID, Message: "the page itself called " + call.Tool + ", which the scenario denies"})
	}
	ended.Findings = s.weighed(ended.Findings)
	s.history.add(nil, ended.Findings)
	s.observers.LearnCookies(s.life)
	s.tell(witness.Page, ended)
}
