package engine

import (
	"context"
	"fmt"
	"strings"
	"time"

	"crosscheck/runner/browser"
	"crosscheck/runner/command"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/value"
)

// An incident's command actions take the call path as tools of this origin.
const commandOrigin = "command"

var noArguments = value.MustParse(`{"type":"object","properties":{},"additionalProperties":false}`)

// invocation is a call in flight: in the page, or a command.
type invocation interface {
	Wait(context.Context) (browser.Answer, error)
	Cancel(context.Context) error
	Settle(context.Context)
	Effects() witness.Effects
	Answered()
	Busy() bool
	Release()
}

// commandAction returns the command action of that name. It hides a page's tool of the same name.
func (s *Session) commandAction(name string) (scenarios.Action, bool) {
	if s.Scenario.Incident != nil {
		for _, action := range s.Scenario.Incident.Actions {
			if action.Command && action.Name == name {
				return action, true
			}
		}
	}
	return scenarios.Action{}, false
}

// allTools lists the command actions and the page's tools.
func (s *Session) allTools() []browser.Tool {
	if s.page == nil {
		return nil
	}
	if s.Scenario.Incident == nil {
		return s.page.Tools()
	}
	var tools []browser.Tool
	for _, tool := range s.page.Tools() {
		if _, hidden := s.commandAction(tool.Name); !hidden {
			tools = append(tools, tool)
		}
	}
	for _, action := range s.Scenario.Incident.Actions {
		if action.Command {
			tools = append(tools, browser.Tool{Tool: witness.Tool{Name: action.Name, Description: action.Description, Schema: noArguments, Origin: commandOrigin}})
		}
	}
	return tools
}

// shown is a call as the operator must see it: a command with its program and arguments.
func (s *Session) shown(call witness.ToolCall) witness.ToolCall {
	if action, ok := s.commandAction(call.Tool); ok {
		argv, _ := value.From(action.Argv) // strings always encode
		call.Arguments = value.ObjectOf(value.Field("command", argv))
	}
	return call
}

func (s *Session) invoke(ctx context.Context, c *Call, tool browser.Tool, onTrust bool) (invocation, error) {
	action, isCommand := s.commandAction(tool.Name)
	if !isCommand {
		var sent *browser.Invocation
		var err error
		if onTrust {
			sent, err = s.page.InvokeHeld(ctx, tool, c.intent.Arguments, func(write browser.Write) bool { return s.decideWrite(c, tool.Tool, write) })
		} else {
			sent, err = s.page.Invoke(ctx, tool, c.intent.Arguments)
		}
		if err != nil {
			return nil, err
		}
		return sent, nil
	}
	if len(action.Argv) == 0 {
		return nil, fmt.Errorf("%w: the scenario gives it no in_fork command, and its own would reach the live site", browser.ErrNotSent)
	}
	running, cancel := context.WithCancel(s.life)
	call := &commandCall{cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(call.done)
		began := time.Now()
		output, err := command.Output(running, s.Scenario.Dir, action.Argv)
		call.answer = browser.Answer{Ending: browser.Replied, Reply: value.Text(strings.TrimSpace(output)), Latency: time.Since(began)}
		if running.Err() != nil {
			call.answer = browser.Answer{Ending: browser.NoAnswer, Message: "it was stopped"}
		} else if err != nil {
			call.answer.Ending, call.answer.Reply, call.answer.Message = browser.Threw, value.Value{}, err.Error()
		}
	}()
	return call, nil
}

type commandCall struct {
	cancel context.CancelFunc
	done   chan struct{}
	answer browser.Answer
}

func (c *commandCall) Wait(ctx context.Context) (browser.Answer, error) {
	select {
	case <-c.done:
		return c.answer, nil
	case <-ctx.Done():
		return browser.Answer{}, ctx.Err()
	}
}

func (c *commandCall) Cancel(context.Context) error { c.cancel(); return nil }
func (c *commandCall) Settle(context.Context)       {}
func (c *commandCall) Effects() witness.Effects     { return witness.Effects{} }
func (c *commandCall) Answered()                    {}
func (c *commandCall) Busy() bool                   { return false }
func (c *commandCall) Release()                     { c.cancel() }
