package engine

import (
	"runtime"
	"slices"
	"strings"
	"sync"
	"weak"

	"crosscheck/scenarios"
	"crosscheck/witness/check"
	"crosscheck/witness/mask"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

// marks is a set of places in scenarios. The copies that a reset, a label or a fork makes share them.
// Equal content would not do: whether a guess equals the operator's own check is itself an answer.
type marks[T any] struct{ places sync.Map }

func (m *marks[T]) add(items []T) {
	for i := range items {
		key := weak.Make(&items[i])
		if _, known := m.places.LoadOrStore(key, true); !known {
			runtime.AddCleanup(&items[i], func(key weak.Pointer[T]) { m.places.Delete(key) }, key)
		}
	}
}

func (m *marks[T]) has(place *T) bool {
	_, marked := m.places.Load(weak.Make(place))
	return marked
}

// drafted is what agents have written, and so must not read what is masked.
type drafted struct {
	checks marks[check.Check]
	steps  marks[scenarios.Step]
}

// Screen keeps all that a scenario has beyond the operator's declared one from reading what is masked.
// It refuses the rules that could not be kept from it.
func (e *Engine) Screen(scenario, declared *scenarios.Scenario) error {
	written, own := scenario.Document, declared.Document
	if err := screenRules(scenario, declared); err != nil {
		return err
	}
	e.drafted.checks.add(beyond(scenario.Given, declared.Given, written.Get("given"), own.Get("given")))
	e.drafted.checks.add(beyond(scenario.Expect, declared.Expect, written.Get("expect"), own.Get("expect")))
	for name, tool := range scenario.Tools {
		e.drafted.checks.add(beyond(tool.Expect, declared.Tools[name].Expect, written.Get("tools").Get(name).Get("expect"), own.Get("tools").Get(name).Get("expect")))
	}
	if !value.Equal(written.Get("steps"), own.Get("steps")) {
		e.drafted.steps.add(scenario.Steps)
		for _, step := range scenario.Steps {
			e.drafted.checks.add(step.Expect)
		}
	}
	return nil
}

// beyond returns the checks that follow the operator's own, or all of them if those do not come first as written.
func beyond(checks, declared []check.Check, written, own value.Value) []check.Check {
	items := func(v value.Value) []value.Value {
		if v.Kind() == value.Object {
			return []value.Value{v}
		}
		return v.Items()
	}
	all, first := items(written), items(own)
	if len(all) < len(first) || len(checks) < len(declared) || !slices.EqualFunc(all[:len(first)], first, value.Equal) {
		return checks
	}
	return checks[len(declared):]
}

func screenRules(scenario, declared *scenarios.Scenario) error {
	refuse := func(what string) error {
		return problem.New("leave it out, or ask the operator to add it", "%s could give away what is masked, so only the operator may write it", what)
	}
	addsFilter := func(paths, own []value.Path) bool {
		return slices.ContainsFunc(paths, func(p value.Path) bool {
			return strings.Contains(p.String(), "?") && !slices.ContainsFunc(own, func(o value.Path) bool { return o.String() == p.String() })
		})
	}
	written, own := scenario.Document, declared.Document
	for name, tool := range scenario.Tools {
		if len(tool.FailsWhen) > 0 && !value.Equal(written.Get("tools").Get(name).Get("fails_when"), own.Get("tools").Get(name).Get("fails_when")) {
			return refuse("fails_when")
		}
		if addsFilter(tool.Changes, declared.Tools[name].Changes) {
			return refuse("a filter in changes")
		}
	}
	if addsFilter(scenario.Policies.ConfirmBefore, declared.Policies.ConfirmBefore) {
		return refuse("a filter in confirm_before")
	}
	calls := written.Get("expect_calls")
	readsState := slices.ContainsFunc(scenario.Observe, func(o scenarios.Observer) bool { return slices.Contains(scenarios.References(calls), o.Name) })
	if !value.Equal(calls, own.Get("expect_calls")) && (readsState || !value.Equal(mask.New().Value(calls), calls)) {
		return refuse("a secret argument or an observer's reading in expect_calls")
	}
	return nil
}
