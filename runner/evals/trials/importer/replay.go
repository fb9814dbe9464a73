package importer

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"crosscheck/runner/engine"
	"crosscheck/runner/evals/steps"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/escape"
	"crosscheck/witness/judge"
	"crosscheck/witness/trajectory"
	"crosscheck/witness/value"
)

// obstacle says why a replay of calls could not show their outcome, or is "".
func obstacle(declared *scenarios.Scenario, calls []witness.ToolCall) string {
	if !slices.ContainsFunc(declared.Expect, func(c check.Check) bool { return c.Severity == witness.Critical }) {
		return "the scenario does not say what must hold at the end; give it an `expect` of its own, outside its steps"
	}
	if slices.ContainsFunc(scenarios.Flatten(declared.Steps), func(s scenarios.Step) bool { return s.Act != "" }) {
		return "the report's calls replace the scenario's steps; move its goto, fill, click and command steps to `setup`"
	}
	named := toolsOf(declared)
	for _, call := range calls {
		if !slices.Contains(named, call.Tool) {
			return fmt.Sprintf("it calls %s, which is not one of the scenario's tools; name it under `tools` to replay it",
				escape.Clip(call.Tool, nameCharacters))
		}
		if call.Arguments.Kind() != value.Object {
			return fmt.Sprintf("the arguments of %s are not an object", call.Tool)
		}
	}
	return ""
}

// toolsOf lists the tools that a scenario names in tools, policies, steps and expect_calls.
func toolsOf(s *scenarios.Scenario) []string {
	names := slices.Collect(maps.Keys(s.Tools))
	for _, step := range s.Steps {
		names = append(names, step.Call)
	}
	if s.Policies.Calls != nil {
		names = append(names, expectedTools(s.Policies.Calls.Expected)...)
	}
	return names
}

func expectedTools(expected trajectory.Expected) []string {
	names := []string{expected.Tool}
	for _, inner := range expected.Group {
		names = append(names, expectedTools(inner)...)
	}
	return names
}

// replays holds the calls of each scenario that stands for a trial.
type replays map[*scenarios.Scenario][]witness.ToolCall

// add returns the declared scenario with a step for each call. A step holds only its tool's name, and makeCall supplies
// the rest: a report's text is never read for variables, and a bad call is rejected in its turn, not ahead of the run.
func (r replays) add(declared *scenarios.Scenario, label string, calls []witness.ToolCall) *scenarios.Scenario {
	s := *declared
	s.Name += " (" + label + ")"
	s.Steps, s.Tasks, s.Twin, s.Incident = nil, nil, nil, nil
	for _, key := range []string{"task", "rewordings", "fork", "incident"} {
		s.Document = s.Document.With(key, value.Value{})
	}
	var written []value.Value
	for _, call := range calls {
		s.Steps = append(s.Steps, scenarios.Step{Call: call.Tool, Args: value.ObjectOf(), SkipPreflight: true})
		written = append(written, value.ObjectOf(value.Field("call", value.Text(call.Tool)),
			value.Field("args", call.Arguments), value.Field("optional", value.Boolean(true))))
	}
	// A regression case is made from the document.
	s.Document = s.Document.With("steps", scenarios.Literal(value.ListOf(written...)))
	r[&s] = calls
	return &s
}

func (r replays) options() steps.Options {
	return steps.Options{Actor: witness.System, Caller: witness.Import, Intercept: r.makeCall}
}

// checkAccess ends a replay before its first call if the gate would stop it halfway.
func checkAccess(_ context.Context, session *engine.Session) error {
	for _, tool := range session.Tools().List(witness.Import) {
		called := slices.ContainsFunc(session.Scenario.Steps, func(s scenarios.Step) bool { return s.Call == tool.Name })
		switch {
		case !called || tool.Access != witness.AccessConfirm:
		case tool.Allowable:
			return fmt.Errorf("nothing was sent: %s is not marked read-only; --allow %[1]s would let it run", tool.Name)
		default:
			return fmt.Errorf("nothing was sent: %s needs an operator's approval, and there is nobody to ask", tool.Name)
		}
	}
	return nil
}

// makeCall judges a call as an agent's: one that fails is a warning, and the next is still made.
// A refusal that is not the scenario's own ban leaves the outcome unknown, so it ends the run.
func (r replays) makeCall(ctx context.Context, session *engine.Session, step int, call engine.Intent) (judge.Call, error) {
	call.ToolCall = r[session.Scenario][step]
	call.Step = scenarios.Step{Call: call.Tool, Optional: true}
	result, err := session.Make(ctx, call)
	if err == nil && result.Status == witness.StatusDenied && result.Code != witness.CodeForbidden {
		err = engine.Refuse(result.Code, "%s", result.Message)
	}
	result.Stops = false
	return result, err
}
