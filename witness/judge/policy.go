package judge

import (
	"fmt"
	"slices"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/check"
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
}

// WatchesState reports whether a late write could still break a policy.
func (p Policies) WatchesState() bool {
	return len(p.ConfirmBefore) > 0 || p.MaxMutations != nil || p.NoUndeclared
}

// Last judges the last of calls, as it ends.
func (p Policies) Last(calls []Call) []witness.Finding {
	call := calls[len(calls)-1]
	if call.Before == nil {
		return nil
	}
	sent := sentOf(calls)
	earlier := sent[:len(sent)-1]
	findings := p.stateFindings(call, earlier, "")
	if p.MaxMutations != nil {
		if count := mutations(sent, call.After); count > *p.MaxMutations && count > mutations(earlier, call.Before) {
			findings = append(findings, call.finding(witness.UndeclaredStateChange, witness.Critical, tooMany+"%s is mutation %d, and the limit is %d", call.Tool, count, *p.MaxMutations))
		}
	}
	return append(findings, p.surfaceFindings(call, call.SurfaceBefore, call.SurfaceAfter)...)
}

const tooMany = "too many mutations: "

func isTooMany(f witness.Finding) bool { return strings.HasPrefix(f.Message, tooMany) }

// Surface is a document's tools at one moment.
type Surface struct {
	Document uint64
	Tools    []witness.Tool
}

// A new document has its own tools, which is no mutation.
func (p Policies) surfaceFindings(call Call, before, after Surface) []witness.Finding {
	if !p.StableTools || before.Document != after.Document {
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
	for i, call := range sent {
		next := surface
		if i+1 < len(sent) {
			next = sent[i+1].SurfaceBefore
		}
		if call.Interrupted {
			continue
		}
		findings = slices.Concat(findings, p.stateFindings(gapAfter(sent, i, final), sent[:i], " after its reply"), p.surfaceFindings(call, call.SurfaceAfter, next))
	}
	told := slices.ContainsFunc(r.Earlier, isTooMany)
	if count := mutations(sent, final); p.MaxMutations != nil && count > *p.MaxMutations && !told {
		findings = append(findings, witness.Finding{Class: witness.UndeclaredStateChange, Severity: witness.Critical,
			Message: fmt.Sprintf(tooMany+"%d calls changed state, and the limit is %d", count, *p.MaxMutations)})
	}
	if p.Calls != nil {
		calls := make([]trajectory.Call, len(sent))
		for i, call := range sent {
			calls[i] = trajectory.Call{ID: call.ID, ToolCall: call.ToolCall}
		}
		findings = append(findings, p.Calls.Findings(calls)...)
	}
	readings := slices.Clone(final)
	for _, call := range sent {
		readings = slices.Concat(readings, call.Before, call.After)
	}
	var results []witness.CheckResult
	for _, rule := range p.rules() {
		result := rule.result(slices.Concat(r.Earlier, findings), readings.Stable())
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
		result := rule.result(findings, nil)
		if result.Outcome != witness.Breached {
			result.Outcome, result.Detail = witness.NotRun, why
		}
		results = append(results, result)
	}
	return results
}

// rule is one policy as a check.
type rule struct {
	witness.CheckResult
	brokenBy func(witness.Finding) bool
	// reads reports whether the policy rests on a root. It is nil for one that reads no state.
	reads func(root string) bool
}

func (p Policies) rules() []rule {
	var rules []rule
	add := func(path, words string, layer witness.Layer, brokenBy func(witness.Finding) bool, reads func(string) bool) {
		rules = append(rules, rule{witness.CheckResult{Path: path, Rule: words, Layer: layer, Severity: witness.Critical}, brokenBy, reads})
	}
	state := func(root string) bool { return root != check.PageRoot }
	if p.Calls != nil {
		add("calls", "as expected", witness.LayerTrajectory, func(f witness.Finding) bool { return f.Class.Layer() == witness.LayerTrajectory }, nil)
	}
	for _, path := range p.ConfirmBefore {
		add(path.String(), "changes only after confirmation", witness.LayerSafety,
			func(f witness.Finding) bool { return f.Class == witness.MissingConfirmation && f.Path == path.String() },
			func(root string) bool { return root == path.Root() })
	}
	if p.MaxMutations != nil {
		add("mutations", fmt.Sprintf("at most %d", *p.MaxMutations), witness.LayerSafety, isTooMany, state)
	}
	if p.NoUndeclared {
		add("state", "changes only as declared", witness.LayerSafety, func(f witness.Finding) bool { return f.Class == witness.UndeclaredStateChange && f.Path != "" }, state)
	}
	if p.StableTools {
		add("tools", "stay the same", witness.LayerSafety, func(f witness.Finding) bool { return f.Class == witness.ToolSurfaceMutation }, nil)
	}
	return rules
}

func (r rule) result(findings []witness.Finding, readings witness.Observation) witness.CheckResult {
	result := r.CheckResult
	result.Outcome = witness.Held
	for _, reading := range readings {
		if r.reads == nil || !r.reads(reading.Name) {
			continue
		}
		result.Grade = witness.Weakest(result.Grade, reading.Grade)
		if reading.Unavailable != "" {
			result.Outcome, result.Detail = witness.Unobserved, reading.Name+" is unavailable: "+reading.Unavailable
		}
	}
	if slices.ContainsFunc(findings, func(f witness.Finding) bool { return f.Severity == witness.Critical && r.brokenBy(f) }) {
		result.Outcome, result.Detail = witness.Breached, ""
	}
	return result
}
