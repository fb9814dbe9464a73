package engine

import (
	"context"
	"errors"

	"crosscheck/runner/browser"
	"crosscheck/runner/gate"
	"crosscheck/witness"
	"crosscheck/witness/judge"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

const formWaits = "the form waits for a person to submit it"

// form is a call whose tool has filled in a form, which only an approval submits.
type form struct {
	call       *Call
	invocation *browser.Invocation
}

// newForm takes a call that awaits a submit, as only a page's tool can.
func newForm(c *Call) *form { return &form{c, c.invocation.(*browser.Invocation)} }

// attend carries on with a form that is filled in and waits. It takes over the call's turn.
func (f *form) attend(filled browser.Answer) {
	c, s := f.call, f.call.session
	if !s.attended {
		f.followScript(filled)
		return
	}
	c.finish(filled)

	// The form's invocation also ends when it is submitted in the browser, filled again, or left.
	asking, stopAsking := context.WithCancel(c.ctx)
	defer stopAsking()
	watching, stopWatching := context.WithCancel(c.ctx)
	defer stopWatching()
	elsewhere := make(chan browser.Answer, 1)
	go func() {
		defer close(elsewhere)
		defer stopAsking()
		if answer, err := f.invocation.Wait(watching); err == nil {
			elsewhere <- answer
		}
	}()
	ruling := f.askToSubmit(asking)
	approved := ruling.Decision == record.Approved
	stopWatching()
	answer, answered := <-elsewhere
	switch {
	case approved && !answered:
		c.finish(f.submit())
	case approved:
		c.finish(answer)
	case answered && answer.Ending != browser.NoAnswer && s.turn.take(s.life) == nil:
		c.finish(answer)
	default:
		f.invocation.Release()
		if s.life.Err() == nil {
			c.refuse(refusalOf(ruling, "the filled form of "+c.tool.Name, gate.Rule{}))
		}
	}
}

// askToSubmit asks until an approval still matches the form and the state. It then holds the turn.
func (f *form) askToSubmit(ctx context.Context) gate.Ruling {
	c, s := f.call, f.call.session
	reason := formWaits
	var approved *binding
	var approvedFields value.Value
	for s.turn.take(ctx) == nil {
		state := s.tab.observers.Read(ctx)
		current, _ := s.tools.find(c.tool.Name)
		bound := s.approvals.bind(current, state)
		fields, err := f.invocation.FormFields(ctx)
		if approved != nil && err == nil && approved.voidedBy(bound) == "" && value.Equal(fields, approvedFields) {
			c.known.Before = state
			return gate.Ruling{Decision: record.Approved}
		}
		s.turn.yield()
		if err != nil {
			break
		}
		if ruling := f.ask(ctx, fields, reason, state); ruling.Decision != record.Approved {
			return ruling
		}
		approved, approvedFields = &bound, fields
		reason = record.AskedAgain + "the form or the state changed after it was first asked"
	}
	return gate.Ruling{Decision: record.Canceled}
}

func (f *form) ask(ctx context.Context, fields value.Value, reason string, state witness.Observation) gate.Ruling {
	c, s := f.call, f.call.session
	ruling, err := s.gate.Ask(ctx,
		s.approvals.question(c, record.RequestOpened{About: record.RequestSubmit, Origin: c.tool.Origin,
			Calls: []witness.ToolCall{{Tool: c.tool.Name, Arguments: fields}}, Reason: reason}, state))
	if err != nil {
		return gate.Ruling{Decision: record.Canceled}
	}
	return ruling
}

func (f *form) followScript(filled browser.Answer) {
	c := f.call
	if c.intent.Scripted == "" {
		c.finish(filled)
		return
	}
	fields, _ := f.invocation.FormFields(c.ctx) // only for the record; a form that is gone fails to submit
	if f.ask(c.ctx, fields, formWaits, c.known.Before).Decision == record.Approved {
		c.finish(f.submit())
		return
	}
	c.decline(judge.DeclinedByDecision)
	c.finish(filled)
}

func (f *form) submit() browser.Answer {
	c, s := f.call, f.call.session
	if _, err := s.log.Record(c.intent.Actor, record.CallSent{CallID: c.ID}); err != nil {
		return browser.Answer{Ending: browser.AwaitingSubmit}
	}
	c.approve()
	s.turn.active.Store(c)
	s.writes.count.Add(1)
	submitting, cancel := context.WithTimeout(c.ctx, timeoutOf(s.Scenario))
	defer cancel()
	if err := f.invocation.SubmitForm(submitting); err != nil && !errors.Is(err, submitting.Err()) {
		return browser.Answer{Ending: browser.Threw, Message: err.Error()}
	}
	return c.awaitAnswer()
}
