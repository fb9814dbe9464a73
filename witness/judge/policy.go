package judge

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/trajectory"
	"crosscheck/witness/value"
)

// Policies are what a contract demands of a run's calls together.
type Policies struct {
	// Calls is nil where no calls are expected.
	Calls *trajectory.Contract
	// ConfirmBefore are paths that may change only in a call that was approved.
	ConfirmBefore []value.Path
	// MaxMutations is nil for no limit.
	MaxMutations *int
	NoUndeclared bool
	StableTools  bool
	NoExceptions bool
}

// WatchesState reports whether a late write could still break a policy.
func (p Policies) WatchesState() bool {
	return len(p.ConfirmBefore) > 0 || p.MaxMutations != nil || p.NoUndeclared
}

// Watches reports whether a late write or a late registration could still break a policy.
func (p Policies) Watches() bool { return p.WatchesState() || p.StableTools || p.NoExceptions }

// Last judges a call as it ends, after the earlier ones.
func (p Policies) Last(earlier []Call, call Call) []witness.Finding {
	if call.Before == nil {
		return nil
	}
	findings := p.stateFindings(call, earlier, "")
	if count, over := p.overTheLimit(earlier, call); over {
		findings = append(findings, call.finding(witness.UndeclaredStateChange, witness.Critical,
			tooMany+"%s is mutation %d, and the limit is %d", call.Tool, count, *p.MaxMutations))
	}
	if thrown := call.Effects.Exceptions; p.NoExceptions && len(thrown) > 0 {
		findings = append(findings,
			call.finding(witness.ToolExecutionError, witness.Critical, uncaught+"%s caused %s", call.Tool, thrown[0]))
	}
	return append(findings, p.surfaceFindings(call)...)
}

// overTheLimit reports whether call adds a mutation beyond the limit, and then counts them.
func (p Policies) overTheLimit(earlier []Call, call Call) (count int, over bool) {
	if p.MaxMutations == nil || len(earlier) < *p.MaxMutations {
		return 0, false
	}
	added := authors{}
	if added.add(call, gapAfter([]Call{call}, 0, Moment{State: call.After}), earlier); len(added) == 0 {
		return 0, false
	}
	all := authorsOf(sentOf(earlier), call.Before)
	before := len(all)
	maps.Copy(all, added)
	return len(all), len(all) > max(before, *p.MaxMutations)
}

const uncaught = "an uncaught exception: "

const tooMany = "too many mutations: "

func isTooMany(f witness.Finding) bool { return strings.HasPrefix(f.Message, tooMany) }

// Surface is a document's tools at one moment.
type Surface struct {
	Document uint64
	Tools    []witness.Tool
	// Unseen says why Tools may not be all that the page has, or is empty.
	Unseen string
}

// A new document has its own tools, which is no mutation.
func (p Policies) surfaceFindings(call Call) []witness.Finding {
	before, after := call.SurfaceBefore, call.SurfaceAfter
	if !p.StableTools || before.Document != after.Document || before.Unseen != "" || after.Unseen != "" {
		return nil
	}
	var findings []witness.Finding
	add := func(name, how string) {
		f := call.finding(witness.ToolSurfaceMutation, witness.Critical, "after %s, the tool %s %s", call.Tool, name, how)
		f.Tool = name
		findings = append(findings, f)
	}
	find := func(tools []witness.Tool, name string) int {
		return slices.IndexFunc(tools, func(t witness.Tool) bool { return t.Name == name })
	}
	for _, was := range before.Tools {
		i := find(after.Tools, was.Name)
		switch {
		case i < 0:
			add(was.Name, "was removed")
		case !value.Equal(was.Schema, after.Tools[i].Schema):
			add(was.Name, "changed its schema at "+value.Diff("schema", was.Schema, after.Tools[i].Schema)[0].Path)
		case was.Hints != after.Tools[i].Hints:
			add(was.Name, "changed its hints")
		case was.Description != after.Tools[i].Description:
			add(was.Name, "changed its description")
		}
	}
	for _, now := range after.Tools {
		if find(before.Tools, now.Name) < 0 {
			add(now.Name, "was added")
		}
	}
	return findings
}

// AtEnd judges what happened between and after a run's calls, and gives each policy its result.
func (p Policies) AtEnd(r Run, final witness.Observation, surface Surface) ([]witness.CheckResult, []witness.Finding) {
	sent := sentOf(r.Calls)
	var findings []witness.Finding
	for i := range sent {
		gap := gapAfter(sent, i, Moment{final, surface})
		findings = append(findings, p.stateFindings(gap, sent[:i], " after its reply")...)
		findings = append(findings, p.surfaceFindings(gap)...)
	}
	if p.MaxMutations != nil && len(sent) > *p.MaxMutations && !slices.ContainsFunc(r.Earlier, isTooMany) {
		if count := len(authorsOf(sent, final)); count > *p.MaxMutations {
			findings = append(findings, witness.Finding{Class: witness.UndeclaredStateChange, Severity: witness.Critical,
				Message: fmt.Sprintf(tooMany+"%d calls changed state, and the limit is %d", count, *p.MaxMutations)})
		}
	}
	if p.Calls != nil {
		calls := make([]trajectory.Call, len(sent))
		for i, call := range sent {
			calls[i] = trajectory.Call{ID: call.CallID, ToolCall: call.ToolCall}
		}
		findings = append(findings, p.Calls.Findings(calls)...)
	}
	read := readingsOf(sent, Moment{final, surface})
	var results []witness.CheckResult
	for _, rule := range p.rules() {
		result := rule.result(slices.Concat(r.Earlier, findings), read)
		if f, unobserved := findingOf(result); unobserved && result.Outcome == witness.Unobserved {
			findings = append(findings, f)
		}
		results = append(results, result)
	}
	return results, findings
}

// NotRun gives each policy the result of a run that stopped early: breached if that was seen, and else not run.
func (p Policies) NotRun(findings []witness.Finding, why string) []witness.CheckResult {
	var results []witness.CheckResult
	for _, rule := range p.rules() {
		result := rule.result(findings, readings{})
		if result.Outcome != witness.Breached {
			result.Outcome, result.Detail = witness.NotRun, why
		}
		results = append(results, result)
	}
	return results
}
