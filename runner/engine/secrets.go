package engine

import (
	"context"
	"slices"
	"strings"

	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/mask"
	"crosscheck/witness/value"
)

// The ledger cannot take an entry back, so this file has the masker learn a secret before the first entry that may hold it.

// learnArguments comes before a call's intent is recorded.
func (s *Session) learnArguments(call witness.ToolCall) {
	if s.page == nil {
		return
	}
	if tool, registered := s.tool(call.Tool); registered {
		s.engine.masker.LearnArguments(tool.Schema, call.Arguments)
		s.page.LearnArguments(s.life, tool, call.Arguments)
	}
}

// learnPage comes before a new state is recorded, if an observer may have read a password field.
func (s *Session) learnPage() {
	readsFields := func(o scenarios.Observer) bool {
		return runsPageCode(o) || o.Kind == scenarios.ObserveDOM || o.Kind == scenarios.ObserveDOMAll
	}
	if slices.ContainsFunc(s.Scenario.Observe, readsFields) {
		s.page.LearnSecrets(context.WithoutCancel(s.life))
	}
}

// shownTo keeps from an agent the credentials that a page has put in a tool's description or schema.
func (s *Session) shownTo(actor witness.Actor, tool witness.Tool) witness.Tool {
	if actor.Role() == witness.Agent {
		return s.engine.masker.Tool(tool)
	}
	return tool
}

// withoutUnmadeSecrets masks what a scenario would have put in a password field, had it got that far. A text for a
// field that has not been seen is masked too, since only the page can tell what kind of field a selector names.
func (s *Session) withoutUnmadeSecrets(document value.Value) value.Value {
	hasPage := s.page != nil && s.page.Err() == nil
	for _, step := range s.Scenario.Steps {
		if step.Call != "" && hasPage {
			s.learnArguments(witness.ToolCall{Tool: step.Call, Arguments: withoutReferences(step.Args)})
		}
	}
	fields := func(selector string, text value.Value) value.Value {
		_, filled := s.filled.Load(selector)
		if filled || text.Kind() == value.Bool || text.Plain() == "" || strings.Contains(text.Str(), "${") ||
			hasPage && s.page.IsOrdinaryField(context.Background(), selector, text.Plain()) {
			return text
		}
		return value.Text(mask.Masked)
	}
	var inStep func(string, value.Value) value.Value
	inStep = func(_ string, step value.Value) value.Value {
		if fill := step.Get(string(scenarios.Fill)); fill.Len() > 0 {
			return step.With(string(scenarios.Fill), fill.Map(fields))
		}
		if during := step.Get("during"); during.Len() > 0 {
			return step.With("during", during.Map(inStep))
		}
		return step
	}
	for _, section := range []string{"setup", "steps", "teardown"} {
		document = document.With(section, document.Get(section).Map(inStep))
	}
	return document
}

func withoutReferences(arguments value.Value) value.Value {
	return arguments.Map(func(_ string, argument value.Value) value.Value {
		if strings.Contains(argument.Str(), "${") {
			return value.Text("")
		}
		return withoutReferences(argument)
	})
}
