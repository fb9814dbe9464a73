package engine

import (
	"context"
	"errors"
	"strings"

	"crosscheck/runner/browser"
	"crosscheck/runner/gate"
	"crosscheck/witness"
	"crosscheck/witness/judge"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// attendForm carries on with a form that is filled in and waits. It takes over the call's turn.
func (s *Session) attendForm(c *Call, filled browser.Answer) {
	if !s.attended {
		s.scriptForm(c, filled)
		return
	}
	s.finish(c, filled)

	// The form's invocation also ends when it is submitted in the browser, filled again, or left.
	asking, stopAsking := context.WithCancel(c.ctx)
	defer stopAsking()
	watching, stopWatching := context.WithCancel(c.ctx)
	defer stopWatching()
	elsewhere := make(chan browser.Answer, 1)
	go func() {
		defer close(elsewhere)
		defer stopAsking()
		if answer, err := c.invocation.Wait(watching); err == nil {
			elsewhere <- answer
		}
	}()
	ruling := s.askToSubmit(asking, c)
	approved := ruling.Decision == record.Approved
	stopWatching()
	answer, answered := <-elsewhere
	switch {
	case approved && !answered:
		s.finish(c, s.submit(c))
	case approved:
		s.finish(c, answer)
	case answered && answer.Ending != browser.NoAnswer && s.takeTurn(s.life) == nil:
		s.finish(c, answer)
	default:
		c.invocation.Release()
		if s.life.Err() == nil {
			s.refuse(c, refusalOf(ruling, "the filled form of "+c.tool.Name, gate.Rule{}))
		}
	}
}

// askToSubmit asks until an approval still matches the form and the state. It then holds the turn.
func (s *Session) askToSubmit(ctx context.Context, c *Call) gate.Ruling {
	reason := "the form waits for a person to submit it"
	var approved *binding
	var approvedFields value.Value
	for s.takeTurn(ctx) == nil {
		state := s.observers.Read(ctx)
		current, _ := s.tool(c.tool.Name)
		bound := s.bind(current, state)
		fields, err := c.form().FormFields(ctx)
		if approved != nil && err == nil && approved.voidedBy(bound) == "" && value.Equal(fields, approvedFields) {
			c.known.Before = state
			return gate.Ruling{Decision: record.Approved}
		}
		s.yieldTurn()
		if err != nil {
			break
		}
		if ruling := s.decideForm(ctx, c, fields, reason, state); ruling.Decision != record.Approved {
			return ruling
		}
		approved, approvedFields = &bound, fields
		reason = record.AskedAgain + "the form or the state changed after it was first asked"
	}
	return gate.Ruling{Decision: record.Canceled}
}

func (s *Session) decideForm(ctx context.Context, c *Call, fields value.Value, reason string, state witness.Observation) gate.Ruling {
	ruling, err := s.gate.Ask(ctx, s.question(c, record.RequestOpened{About: record.RequestSubmit, Origin: c.tool.Origin,
		Calls: []witness.ToolCall{{Tool: c.tool.Name, Arguments: fields}}, Reason: reason}, state))
	if err != nil {
		return gate.Ruling{Decision: record.Canceled}
	}
	return ruling
}

func (s *Session) scriptForm(c *Call, filled browser.Answer) {
	if c.intent.Scripted == "" {
		s.finish(c, filled)
		return
	}
	fields, _ := c.form().FormFields(c.ctx) // only for the record; a form that is gone fails to submit
	if s.decideForm(c.ctx, c, fields, "the form waits for a person to submit it", c.known.Before).Decision == record.Approved {
		s.finish(c, s.submit(c))
		return
	}
	c.decline(judge.DeclinedByDecision)
	s.finish(c, filled)
}

func (s *Session) submit(c *Call) browser.Answer {
	if _, err := s.Record(c.intent.Actor, record.CallSent{CallID: c.ID}); err != nil {
		return browser.Answer{Ending: browser.AwaitingSubmit}
	}
	c.approve()
	s.active.Store(c)
	s.writes.Add(1)
	submitting, cancel := context.WithTimeout(c.ctx, s.timeout())
	defer cancel()
	if err := c.form().SubmitForm(submitting); err != nil && !errors.Is(err, submitting.Err()) {
		return browser.Answer{Ending: browser.Threw, Message: err.Error()}
	}
	return s.awaitAnswer(c)
}

func (c *Call) approve() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.approved = true
}

func (c *Call) decline(how judge.Declined) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.declined = how
}

// keepDenial keeps the reason for which a dialog of the call was denied, if one was given.
func (c *Call) keepDenial(ruling gate.Ruling) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if ruling.Reason != "" {
		c.denial = "the page's dialog was " + ruling.Denial()
	}
}

// tellDenial adds that reason to the call's message, since the page's own reply cannot have it.
func (c *Call) tellDenial() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.denial != "" {
		c.known.Message, c.denial = strings.TrimPrefix(c.known.Message+"; "+c.denial, "; "), ""
	}
}

// form is the call's invocation. Only a page's tool ever waits for a submit.
func (c *Call) form() *browser.Invocation { return c.invocation.(*browser.Invocation) }
