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

// commandAction returns the command action of that name. It hides a page's tool of the same name.
func commandAction(scenario *scenarios.Scenario, name string) (scenarios.Action, bool) {
	if scenario.Incident != nil {
		for _, action := range scenario.Incident.Actions {
			if action.Command && action.Name == name {
				return action, true
			}
		}
	}
	return scenarios.Action{}, false
}

// shownCall is a call as the operator must see it: a command with its program and arguments.
func shownCall(scenario *scenarios.Scenario, call witness.ToolCall) witness.ToolCall {
	if action, ok := commandAction(scenario, call.Tool); ok {
		argv, _ := value.From(action.Argv) // strings always encode
		call.Arguments = value.ObjectOf(value.Field("command", argv))
	}
	return call
}

// startCommand runs a command action until it ends, is cancelled, or ctx ends.
func startCommand(ctx context.Context, dir string, action scenarios.Action) (invocation, error) {
	if len(action.Argv) == 0 {
		return nil, fmt.Errorf("%w: the scenario gives it no in_fork command, and its own would reach the live site",
			browser.ErrNotSent)
	}
	running, cancel := context.WithCancel(ctx)
	call := &commandCall{cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(call.done)
		began := time.Now()
		output, err := command.Output(running, dir, action.Argv)
		call.answer = browser.Answer{Ending: browser.Replied, Reply: value.Text(strings.TrimSpace(output)),
			Latency: time.Since(began)}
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
