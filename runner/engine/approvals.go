package engine

import (
	"context"
	"fmt"
	"slices"

	"crosscheck/runner/gate"
	"crosscheck/witness"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

// Approvals puts a session's questions to the operator.
type Approvals struct {
	scope   record.Scope
	policy  *gate.Policy
	gate    *gate.Gate
	life    *lifetime
	history *history
	writes  *writes
	tab     *Tab
	tools   *Tools
	access  *access

	// preAllowed are the tools that --allow names.
	preAllowed []string
}

// Ask puts a question that sends no call to the operator, and returns who approved it.
func (a *Approvals) Ask(ctx context.Context, actor witness.Actor, opened record.RequestOpened,
	subject string) (witness.Actor, error) {
	opened.Origin = a.tab.URL()
	operator, refusal := a.askOperator(ctx, actor, opened, a.history.lastSeen(), subject)
	if refusal != nil {
		return "", refusal
	}
	return operator, nil
}

func (a *Approvals) askOperator(ctx context.Context, actor witness.Actor, opened record.RequestOpened,
	state witness.Observation, subject string) (witness.Actor, *Refusal) {
	ruling, err := a.gate.Ask(ctx, gate.Question{RequestOpened: opened, Scope: a.scope, Actor: actor, State: state})
	if err != nil {
		return "", notSent(subject, err)
	}
	if ruling.Decision != record.Approved {
		return "", refusalOf(ruling, subject, gate.Rule{Reason: opened.Reason})
	}
	return ruling.By, nil
}

// Consent has the operator approve what an agent asks of one of Crosscheck's own tools, unless --allow names that tool.
func (a *Approvals) Consent(ctx context.Context, actor witness.Actor, call witness.ToolCall, reason string) error {
	if slices.Contains(a.preAllowed, call.Tool) {
		return nil
	}
	if !a.life.enter() {
		return notSent(call.Tool, errEnded)
	}
	defer a.life.leave()
	ctx, cancel := a.life.limit(ctx)
	defer cancel()
	question := a.question(nil,
		record.RequestOpened{About: record.RequestCall, Origin: a.tab.URL(), Calls: []witness.ToolCall{call},
			Reason: reason}, a.history.lastSeen())
	question.Actor = actor
	ruling, err := a.gate.Ask(ctx, question)
	if err != nil {
		return notSent(call.Tool, err)
	}
	if ruling.Decision != record.Approved {
		return refusalOf(ruling, call.Tool, gate.Rule{Reason: reason, Allowable: true})
	}
	return nil
}

// askToAllow asks the operator, by typed code, to allow agents a tool for the rest of the session.
func (a *Approvals) askToAllow(actor witness.Actor, name string) error {
	if err := a.tab.usable(); err != nil {
		return err
	}
	tool, registered := a.tools.find(name)
	if !registered {
		return problem.New(fmt.Errorf("the page has no tool %s", name), "pick one from the tools pane")
	}
	if rule := a.policy.For(witness.Agent, tool.Tool); rule.Access == witness.AccessAllow {
		return problem.New(fmt.Errorf("%s is allowed already", name), "there is nothing to do")
	} else if !rule.Allowable {
		return problem.New(fmt.Errorf("%s cannot be allowed: %s", name, rule.Reason),
			"only `access: allow` in the scenario changes that")
	}
	a.life.spawn(func() {
		ruling, err := a.gate.Ask(a.life, gate.Question{Scope: a.scope, Actor: actor, State: a.history.lastSeen(),
			RequestOpened: record.RequestOpened{About: record.RequestAllow, Origin: tool.Origin,
				Calls: []witness.ToolCall{{Tool: name}}, Reason: "agents could then call it with any arguments, unasked"}})
		if err == nil && ruling.Decision == record.Approved {
			a.access.allow(ruling.By, tool.Tool)
		}
	})
	return nil
}

// question is what the gate asks about a call, or with a nil one, on the page's behalf.
func (a *Approvals) question(c *Call, opened record.RequestOpened, state witness.Observation) gate.Question {
	question := gate.Question{RequestOpened: opened, Scope: a.scope, Actor: witness.Page, State: state}
	if c != nil {
		question.CallID, question.Actor, question.Scripted = c.ID, c.intent.Actor, c.intent.Scripted
		c.mu.Lock()
		c.asked = true
		c.mu.Unlock()
	}
	return question
}
