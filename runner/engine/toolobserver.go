package engine

import (
	"context"
	"fmt"
	"sync/atomic"

	"crosscheck/runner/browser"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/record"
	"crosscheck/witness/reply"
	"crosscheck/witness/value"
)

// readTool is a tool observer's read. It is never put to the operator: what would need that is unavailable.
func (s *Session) readTool(ctx context.Context, call witness.ToolCall) (value.Value, error) {
	return s.peek(ctx, call, nil)
}

// TryObserver reads an observer that nobody has chosen yet. A tool that would write is unavailable, and its write blocked.
func (s *Session) TryObserver(ctx context.Context, o scenarios.Observer) witness.Reading {
	trying := *s.observers
	trying.CallTool = func(ctx context.Context, call witness.ToolCall) (value.Value, error) {
		var wrote atomic.Bool
		read, err := s.peek(ctx, call, func(browser.Write) bool { wrote.Store(true); return false })
		if wrote.Load() {
			return value.Value{}, fmt.Errorf("%s tried to write", call.Tool)
		}
		return read, err
	}
	return trying.ReadOne(ctx, o)
}

func (s *Session) peek(ctx context.Context, call witness.ToolCall, decide func(browser.Write) bool) (value.Value, error) {
	tool, err := s.page.WaitTool(ctx, call.Tool)
	if err != nil {
		return value.Value{}, fmt.Errorf("the page has no tool %s", call.Tool)
	}
	rule, refusal := s.admit(Intent{Actor: witness.Step, ToolCall: call}, tool)
	if refusal != nil {
		return value.Value{}, refusal
	}
	if rule.Access != witness.AccessAllow {
		return value.Value{}, fmt.Errorf("%s cannot be an observer: %s", call.Tool, rule.Reason)
	}
	if _, err := s.Record(witness.System, record.ObserverCalled{ToolCall: call}); err != nil {
		return value.Value{}, err
	}
	answer, err := s.page.Peek(ctx, tool, call.Arguments, decide)
	if err != nil {
		return value.Value{}, err
	}
	said := s.interpret(tool.Tool, answer)
	if said.Status != witness.StatusOK {
		return value.Value{}, fmt.Errorf("%s ended %s: %s", call.Tool, said.Status, said.Message)
	}
	layers := reply.Of(said.Reply).Layers()
	return layers[min(1, len(layers)-1)], nil
}
