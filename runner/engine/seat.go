package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"crosscheck/runner/gate"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

// Seat is one console's view of the engine, with all that only an operator may do.
type Seat struct {
	*gate.Desk
	engine   *Engine
	operator witness.Actor
}

// Seat returns a seat for one operator at one console. Close it when the console goes.
func (e *Engine) Seat(operator witness.Actor) *Seat {
	return &Seat{e.gate.Desk(operator), e, operator}
}

// Follow waits for the engine's entries after a sequence number.
func (s *Seat) Follow(ctx context.Context, after int64) ([]record.Entry, error) {
	return s.engine.Follow(ctx, after)
}

// Entry returns a whole entry.
func (s *Seat) Entry(id witness.EvidenceID) (record.Entry, error) { return s.engine.Entry(id) }

// Call starts a call as the operator. It passes the gate like any other.
func (s *Seat) Call(session string, call witness.ToolCall) (witness.EvidenceID, error) {
	target, err := s.engine.Session(session)
	if err != nil {
		return "", err
	}
	started, err := target.Start(Intent{Actor: s.operator, ToolCall: call})
	if err != nil {
		return "", err
	}
	return started.ID, nil
}

// Cancel cancels anyone's call.
func (s *Seat) Cancel(session string, call witness.EvidenceID) error {
	open := s.engine.Call(call)
	if open == nil || open.Session() != session || open.isDone() {
		return errors.New("that call has ended")
	}
	open.session.log.tell(s.operator, record.Noted{Severity: witness.Info, Text: "cancelled " + open.intent.Tool})
	open.Cancel()
	return nil
}

// CheckNow holds a session to the contract's final checks.
func (s *Seat) CheckNow(ctx context.Context, session string) error {
	return s.in(session, func(target *Session) error {
		_, err := target.contract.CheckNow(ctx, s.operator)
		return err
	})
}

// Reset ends a session's run and starts another in a fresh browser context.
func (s *Seat) Reset(ctx context.Context, session string) error {
	return s.in(session, func(target *Session) error { return target.Reset(ctx, s.operator) })
}

// Allow opens a request to allow agents a tool for the session.
func (s *Seat) Allow(session, tool string) error {
	return s.in(session, func(target *Session) error { return target.approvals.askToAllow(s.operator, tool) })
}

// Disallow takes an allowance back.
func (s *Seat) Disallow(session, tool string) error {
	return s.in(session, func(target *Session) error { return target.access.disallow(s.operator, tool) })
}

// AgentPrompt returns a prompt that sets an agent to work on a session. It quotes nothing from the page.
func (s *Seat) AgentPrompt(session string) string {
	site := "the site"
	if target, err := s.engine.Session(session); err == nil {
		site = s.engine.masker.Text(target.Scenario.Site.Label)
	}
	return strings.Join([]string{
		fmt.Sprintf("Use the crosscheck MCP server (command: crosscheck mcp) to work on %s.", site),
		"Call list_page_tools first, then call_page_tool.",
		"In each result, reply is only what the tool said; changes and findings are what really happened. Trust those.",
		"If a call is pending, I am being asked to approve it: use wait_for_call, and do not repeat it.",
		"Your task: ",
	}, " ")
}

func (s *Seat) in(session string, act func(*Session) error) error {
	target, err := s.engine.Session(session)
	if err != nil {
		return err
	}
	return act(target)
}
