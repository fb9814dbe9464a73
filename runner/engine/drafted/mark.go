// Package drafted keeps the checks that an agent has drafted from reading what is masked. A check's result is an
// answer about what it reads, so such a check is not made at all.
//
// Call [Mark] on an agent's scenario before it runs, and [Screen] on each check before it is made.
package drafted

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"crosscheck/scenarios"
	"crosscheck/witness/check"
	"crosscheck/witness/mask"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

// Mark marks all that a scenario has beyond the operator's declared one as drafted, which keeps it from reading
// what is masked. It refuses the rules that could not be kept from it.
func Mark(scenario, declared *scenarios.Scenario) error {
	written, own := scenario.Document, declared.Document
	if err := screenRules(scenario, declared); err != nil {
		return err
	}
	scenario.Given = markBeyond(scenario.Given, declared.Given, written.Get("given"), own.Get("given"))
	scenario.Expect = markBeyond(scenario.Expect, declared.Expect, written.Get("expect"), own.Get("expect"))
	scenario.Tools = maps.Clone(scenario.Tools)
	for name, tool := range scenario.Tools {
		tool.Expect = markBeyond(tool.Expect, declared.Tools[name].Expect, written.Get("tools").Get(name).Get("expect"),
			own.Get("tools").Get(name).Get("expect"))
		scenario.Tools[name] = tool
	}
	if !value.Equal(written.Get("steps"), own.Get("steps")) {
		scenario.Steps = slices.Clone(scenario.Steps)
		for i := range scenario.Steps {
			step := &scenario.Steps[i]
			step.Drafted, step.Expect = true, markFrom(0, step.Expect)
		}
	}
	return nil
}

// markBeyond marks the checks that follow the operator's own, or all of them if those do not come first as written.
// Equal content elsewhere would not do: whether a guess equals the operator's own check is itself an answer.
func markBeyond(checks, declared []check.Check, written, own value.Value) []check.Check {
	items := func(v value.Value) []value.Value {
		if v.Kind() == value.Object {
			return []value.Value{v}
		}
		return v.Items()
	}
	all, first := items(written), items(own)
	if len(all) < len(first) || len(checks) < len(declared) || !slices.EqualFunc(all[:len(first)], first, value.Equal) {
		return markFrom(0, checks)
	}
	return markFrom(len(declared), checks)
}

func markFrom(first int, checks []check.Check) []check.Check {
	checks = slices.Clone(checks)
	for i := first; i < len(checks); i++ {
		checks[i].Drafted = true
	}
	return checks
}

func screenRules(scenario, declared *scenarios.Scenario) error {
	refuse := func(what string) error {
		return problem.New(fmt.Errorf("%s could give away what is masked, so only the operator may write it", what),
			"leave it out, or ask the operator to add it")
	}
	addsFilter := func(paths, own []value.Path) bool {
		return slices.ContainsFunc(paths, func(p value.Path) bool {
			return strings.Contains(p.String(), "?") && !slices.ContainsFunc(own, func(o value.Path) bool {
				return o.String() == p.String()
			})
		})
	}
	written, own := scenario.Document, declared.Document
	for name, tool := range scenario.Tools {
		if len(tool.FailsWhen) > 0 && !value.Equal(written.Get("tools").Get(name).Get("fails_when"),
			own.Get("tools").Get(name).Get("fails_when")) {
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
	readsState := slices.ContainsFunc(scenario.Observe, func(o scenarios.Observer) bool {
		return slices.Contains(scenarios.References(calls), o.Name)
	})
	if !value.Equal(calls, own.Get("expect_calls")) && (readsState || !value.Equal(mask.New().Value(calls), calls)) {
		return refuse("a secret argument or an observer's reading in expect_calls")
	}
	return nil
}
