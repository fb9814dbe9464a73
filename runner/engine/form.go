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

// attendForm carries on with a form that is filled in and waits. It takes over the flight's turn.
func (s *Session) attendForm(f *flight, filled browser.Answer) {
	if !s.attended {
		s.scriptForm(f, filled)
		return
	}
	step := f.Call.Step
	f.Call.Step.Expect = nil // they are for the submitted form
	s.land(f, filled)
	f.Call.Step = step

	// The form's invocation also ends when it is submitted in the browser, filled again, or left.
	asking, stopAsking := context.WithCancel(f.ctx)
	defer stopAsking()
	watching, stopWatching := context.WithCancel(f.ctx)
	defer stopWatching()
	elsewhere := make(chan browser.Answer, 1)
	go func() {
		defer close(elsewhere)
		defer stopAsking()
		if answer, err := f.invocation.Wait(watching); err == nil {
			elsewhere <- answer
		}
	}()
	decision := s.askToSubmit(asking, f)
	approved := decision == record.Approved
	stopWatching()
	answer, answered := <-elsewhere
	switch {
	case approved && !answered:
		s.land(f, s.submit(f))
	case approved:
		s.land(f, answer)
	case answered && answer.Ending != browser.NoAnswer && s.takeTurn(s.life) == nil:
		s.land(f, answer)
	default:
		f.invocation.Release()
		if s.life.Err() == nil {
			s.refuse(f.Ticket, refusalOf(gate.Ruling{Decision: decision, By: witness.Operator}, "the filled form of "+f.tool.Name, gate.Rule{}))
		}
	}
}

// askToSubmit asks until an approval still matches the form and the state. It then holds the turn.
func (s *Session) askToSubmit(ctx context.Context, f *flight) record.Decision {
	reason := "the form waits for a person to submit it"
	var approved *binding
	var approvedFields value.Value
	for s.takeTurn(ctx) == nil {
		state := s.observers.Read(ctx)
		current, _ := s.tool(f.tool.Name)
		bound := s.bind(current, state)
		fields, err := f.form().FormFields(ctx)
		if approved != nil && err == nil && approved.voidedBy(bound) == "" && value.Equal(fields, approvedFields) {
			f.before = state
			return record.Approved
		}
		s.yieldTurn()
		if err != nil {
			break
		}
		if decision := s.decideForm(ctx, f, fields, reason, state); decision != record.Approved {
			return decision
		}
		approved, approvedFields = &bound, fields
		reason = "asked again, because the form or the state changed after it was first asked"
	}
	return record.Canceled
}

func (s *Session) decideForm(ctx context.Context, f *flight, fields value.Value, reason string, state witness.Observation) record.Decision {
	ruling, err := s.gate.Ask(ctx, s.question(f.Ticket, record.RequestOpened{About: record.RequestSubmit, Origin: f.tool.Origin,
		Calls: []witness.ToolCall{{Tool: f.tool.Name, Arguments: fields}}, Reason: reason}, state))
	if err != nil {
		return record.Canceled
	}
	return ruling.Decision
}

func (s *Session) scriptForm(f *flight, filled browser.Answer) {
	if f.Call.Scripted == "" {
		s.land(f, filled)
		return
	}
	fields, _ := f.form().FormFields(f.ctx) // only for the record; a form that is gone fails to submit
	if s.decideForm(f.ctx, f, fields, "the form waits for a person to submit it", f.before) == record.Approved {
		s.land(f, s.submit(f))
		return
	}
	f.decline(judge.DeclinedByDecision)
	s.land(f, filled)
}

func (s *Session) submit(f *flight) browser.Answer {
	if _, err := s.Record(f.Call.Actor, record.CallSent{CallID: f.ID}); err != nil {
		return browser.Answer{Ending: browser.AwaitingSubmit}
	}
	f.approve()
	s.active.Store(f.Ticket)
	s.writes.Add(1)
	submitting, cancel := context.WithTimeout(f.ctx, s.timeout())
	defer cancel()
	if err := f.form().SubmitForm(submitting); err != nil && !errors.Is(err, submitting.Err()) {
		return browser.Answer{Ending: browser.Threw, Message: err.Error()}
	}
	return s.awaitAnswer(f)
}

func (t *Ticket) approve() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.approved = true
}

func (t *Ticket) decline(how judge.Declined) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.declined = how
}

// form is the flight's invocation. Only a page's tool ever waits for a submit.
func (f *flight) form() *browser.Invocation { return f.invocation.(*browser.Invocation) }
