package engine

import (
	"context"
	"time"

	"crosscheck/runner/browser"
	"crosscheck/runner/engine/wake"
	"crosscheck/runner/gate"
	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/judge"
	"crosscheck/witness/record"
)

// dialogs answers the page's confirm and prompt dialogs, as the gate decides.
type dialogs struct {
	gate      *gate.Gate
	life      *lifetime
	history   *history
	log       *runLog
	tab       *Tab
	turn      *turn
	approvals *Approvals
}

// opened declines a dialog that nobody could answer, and puts any other to the gate.
func (d *dialogs) opened(dialog browser.DialogOpened) {
	if !wake.Closed(d.tab.ready) {
		// No console is open yet, and the page will not load until it has an answer.
		d.log.Note(witness.Warning, "a dialog was declined while the page loaded: "+escape.Clip(dialog.Message, noteCharacters))
		_ = dialog.Answer(false, "") // it fails only if the dialog has gone
		return
	}
	c := d.turn.active.Load()
	c.countDialog(+1)
	if !d.life.spawn(func() { d.ask(c, dialog) }) {
		_ = dialog.Answer(false, "")
		c.countDialog(-1)
	}
}

// ask puts the page's confirm or prompt to the operator. c is the call that it blocks, or nil.
func (d *dialogs) ask(c *Call, dialog browser.DialogOpened) {
	defer c.countDialog(-1)
	var parent context.Context = d.life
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
	d.tab.observers.LearnCookies(ctx)
	opened := record.RequestOpened{About: record.RequestKind(dialog.Type), Origin: dialog.Origin,
		Message: dialog.Message, Reason: "the page asks"}
	if c != nil {
		opened.Calls = []witness.ToolCall{c.intent.ToolCall}
	}
	question := d.approvals.question(c, opened, d.history.lastSeen())
	question.Default = dialog.Default
	ruling, err := d.gate.Ask(ctx, question)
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

func (c *Call) timeLeftAfterDialog(timeout time.Duration) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.dialogsOpen > 0 {
		return timeout
	}
	return time.Until(c.dialogClosed.Add(timeout))
}
