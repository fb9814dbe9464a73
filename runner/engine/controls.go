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

// Controls are all that only an operator at a console may do, approving requests included.
type Controls struct {
	*gate.Desk
	engine   *Engine
	operator witness.Actor
}

// Controls returns the controls of one operator at one console. Close them when the console goes.
func (e *Engine) Controls(operator witness.Actor) *Controls {
	return &Controls{e.gate.Desk(operator), e, operator}
}

// Follow waits for the engine's entries after a sequence number.
func (c *Controls) Follow(ctx context.Context, after int64) ([]record.Entry, error) {
	return c.engine.Follow(ctx, after)
}

// Entry returns a whole entry.
func (c *Controls) Entry(id witness.EvidenceID) (record.Entry, error) { return c.engine.Entry(id) }

// Call starts a call as the operator. It passes the gate like any other.
func (c *Controls) Call(session string, call witness.ToolCall) (witness.EvidenceID, error) {
	target, err := c.engine.Session(session)
	if err != nil {
		return "", err
	}
	started, err := target.Start(Intent{Actor: c.operator, ToolCall: call})
	if err != nil {
		return "", err
	}
	return started.ID, nil
}

// Cancel cancels anyone's call.
func (c *Controls) Cancel(session string, call witness.EvidenceID) error {
	open := c.engine.Call(call)
	if open == nil || open.Session() != session || open.isDone() {
		return errors.New("that call has ended")
	}
	open.session.log.tell(c.operator, record.Noted{Severity: witness.Info, Text: "cancelled " + open.intent.Tool})
	open.Cancel()
	return nil
}

// CheckNow holds a session to the contract's final checks.
func (c *Controls) CheckNow(ctx context.Context, session string) error {
	return c.in(session, func(target *Session) error {
		_, err := target.contract.CheckNow(ctx, c.operator)
		return err
	})
}

// Reset ends a session's run and starts another in a fresh browser context.
func (c *Controls) Reset(ctx context.Context, session string) error {
	return c.in(session, func(target *Session) error { return target.Reset(ctx, c.operator) })
}

// Allow opens a request to allow agents a tool for the session.
func (c *Controls) Allow(session, tool string) error {
	return c.in(session, func(target *Session) error { return target.approvals.askToAllow(c.operator, tool) })
}

// Disallow takes an allowance back.
func (c *Controls) Disallow(session, tool string) error {
	return c.in(session, func(target *Session) error { return target.access.disallow(c.operator, tool) })
}

// AgentPrompt returns a prompt that sets an agent to work on a session. It quotes nothing from the page.
func (c *Controls) AgentPrompt(session string) string {
	site := "the site"
	if target, err := c.engine.Session(session); err == nil {
		site = c.engine.masker.Text(target.Scenario.Site.Label)
	}
	return strings.Join([]string{
		fmt.Sprintf("Use the crosscheck MCP server (command: crosscheck mcp) to work on %s.", site),
		"Call list_page_tools first, then call_page_tool.",
		"In each result, reply is only what the tool said; changes and findings are what really happened. Trust those.",
		"If a call is pending, I am being asked to approve it: use wait_for_call, and do not repeat it.",
		"Your task: ",
	}, " ")
}

func (c *Controls) in(session string, act func(*Session) error) error {
	target, err := c.engine.Session(session)
	if err != nil {
		return err
	}
	return act(target)
}
