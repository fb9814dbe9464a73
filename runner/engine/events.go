package engine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"crosscheck/runner/browser"
	"crosscheck/runner/wake"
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
			s.stir()
		}
	case browser.Alerted:
		s.observers.LearnCookies(s.life)
		s.Note(witness.Info, "the page's alert was dismissed: "+escape.Clip(event.Message, noteCharacters))
	case browser.ToolsUnlisted:
		s.overrun(event.Reason + "; " + fewerTools)
	case browser.Overrun:
		s.overrun(event.Message)
	case browser.SocketOpened, browser.SharedWorkerStarted:
		s.mayWrite()
	case browser.Crashed:
		if s.life.Err() == nil {
			s.Note(witness.Critical, event.Reason)
			s.crashed.Store(true)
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
	t := s.active.Load()
	t.countDialog(+1)
	if !s.spawn(func() { s.askDialog(t, dialog) }) {
		_ = dialog.Answer(false, "")
		t.countDialog(-1)
	}
}

// askDialog puts the page's confirm or prompt to the operator. t is the call that it blocks, or nil.
func (s *Session) askDialog(t *Ticket, dialog browser.DialogOpened) {
	defer t.countDialog(-1)
	parent := s.life
	if t != nil {
		parent = t.ctx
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
	if t != nil {
		opened.Calls = []witness.ToolCall{t.Call.ToolCall}
	}
	question := s.question(t, opened, s.history.lastSeen())
	question.Default = dialog.Default
	ruling, err := s.gate.Ask(ctx, question)
	accepted := err == nil && ruling.Decision == record.Approved
	if ruling.By == witness.Scripted {
		ruling.Text = dialog.Default
	}
	switch {
	case t == nil:
	case accepted:
		t.approve()
	case ruling.Decision == record.Denied:
		t.decline(judge.DeclinedByDecision)
	default:
		t.decline(judge.DeclinedUnasked)
	}
	_ = dialog.Answer(accepted, ruling.Text)
}

func (t *Ticket) countDialog(change int) {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.dialogsOpen += change
	t.dialogsChanged.Fire()
	if t.session.attended {
		t.dialogClosed = time.Now()
	}
}

// awaitDialogs waits until the call has no dialog open, and reports whether it had one.
func (t *Ticket) awaitDialogs() (waited bool) {
	for ; ; waited = true {
		changed := t.dialogsChanged.Next()
		t.mu.Lock()
		open := t.dialogsOpen
		t.mu.Unlock()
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
	call := s.interpret(made.Tool.Name, answer)
	call.ID, call.Tool, call.Effects = entry.ID(), made.Tool.Name, made.Invocation.Effects()
	ended := record.CallEnded{CallID: call.ID, Status: call.Status, Message: call.Message, Reply: answer.Reply, Effects: call.Effects,
		LatencyMS: float64(answer.Latency.Microseconds()) / 1000, Findings: call.RequestFindings()}
	if s.policy.Declared(made.Tool) == witness.AccessDeny {
		ended.Findings = append(ended.Findings, witness.Finding{Class: witness.ForbiddenTool, Severity: witness.Warning,
			Tool: call.Tool, CallID: call.ID, Message: "the page itself called " + call.Tool + ", which the scenario denies"})
	}
	// While a call of ours holds the turn, what changes is counted as its doing.
	if s.openErr == nil && s.active.Load() == nil && s.takeTurn(s.life) == nil {
		after := s.observers.Read(context.WithoutCancel(s.life))
		s.see(after)
		s.yieldTurn()
		ended.Changes = before.Changes(after)
	}
	s.observers.LearnCookies(s.life)
	s.tell(witness.Page, ended)
}
