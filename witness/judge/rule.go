package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/value"
)

// rule is one policy as a check.
type rule struct {
	witness.CheckResult
	brokenBy func(witness.Finding) bool
	// sees grades the state that the policy rests on, or says why that shows nothing. It is nil for one that reads no state.
	sees func(readings) (witness.Grade, check.Gap)
}

func (p Policies) rules() []rule {
	var rules []rule
	add := func(path, words string, layer witness.Layer, brokenBy func(witness.Finding) bool,
		sees func(readings) (witness.Grade, check.Gap)) {
		rules = append(rules,
			rule{witness.CheckResult{Path: path, Rule: words, Layer: layer, Severity: witness.Critical}, brokenBy, sees})
	}
	if p.Calls != nil {
		add("calls", "as expected", witness.LayerTrajectory, func(f witness.Finding) bool {
			return f.Class.Layer() == witness.LayerTrajectory
		}, nil)
	}
	for _, path := range p.ConfirmBefore {
		add(path.String(), "changes only after confirmation", witness.LayerSafety,
			func(f witness.Finding) bool { return f.Class == witness.MissingConfirmation && f.Path == path.String() },
			func(r readings) (witness.Grade, check.Gap) { return r.at(path) })
	}
	if p.MaxMutations != nil {
		add("mutations", fmt.Sprintf("at most %d", *p.MaxMutations), witness.LayerSafety, isTooMany, readings.whole)
	}
	if p.NoUndeclared {
		add("state", "changes only as declared", witness.LayerSafety,
			func(f witness.Finding) bool { return f.Class == witness.UndeclaredStateChange && f.Path != "" }, readings.whole)
	}
	if p.StableTools {
		add("tools", "stay the same", witness.LayerSafety, func(f witness.Finding) bool {
			return f.Class == witness.ToolSurfaceMutation
		}, readings.tools)
	}
	if p.NoExceptions {
		add("calls", "cause no uncaught exception", witness.LayerExecution, func(f witness.Finding) bool {
			return strings.HasPrefix(f.Message, uncaught)
		}, nil)
	}
	return rules
}

func (r rule) result(findings []witness.Finding, read readings) witness.CheckResult {
	result, blind := r.CheckResult, check.Gap{}
	if r.sees != nil {
		result.Grade, blind = r.sees(read)
	}
	switch {
	case slices.ContainsFunc(findings, func(f witness.Finding) bool { return f.Severity == witness.Critical && r.brokenBy(f) }):
		result.Outcome = witness.Breached
	case blind.Why != "":
		result.Outcome, result.Detail, result.Hint = witness.Unobserved, DidNotRun(blind.Why), blind.Hint
	default:
		result.Outcome = witness.Held
	}
	return result
}

// DidNotRun is the detail of a policy that lacks the state it needs.
func DidNotRun(why string) string { return "the policy did not run, as " + why }

// readings are all that a run's policies compare.
type readings struct {
	states []witness.Observation
	// declared are the paths that the calls' tools say they change.
	declared []value.Path
	// toolsUnseen says why the page's tools could not be compared at some moment.
	toolsUnseen string
}

func readingsOf(sent []Call, end Moment) readings {
	r := readings{states: []witness.Observation{end.State}, toolsUnseen: end.Surface.Unseen}
	for i, call := range sent {
		gap := gapAfter(sent, i, end)
		r.states = append(r.states, call.Before, call.After, gap.After)
		r.toolsUnseen = cmp.Or(r.toolsUnseen, call.SurfaceBefore.Unseen, call.SurfaceAfter.Unseen, gap.SurfaceAfter.Unseen)
		r.declared = append(r.declared, call.Answers...)
	}
	return r
}

func (r readings) tools() (witness.Grade, check.Gap) { return "", check.Gap{Why: r.toolsUnseen} }

func (r readings) at(path value.Path) (grade witness.Grade, blind check.Gap) {
	for _, state := range r.states {
		reading := state.Reading(path.Root())
		grade = witness.Weakest(grade, reading.Grade)
		if gap := unreadable(reading, path); gap.Why != "" {
			blind = gap
		} else if check.MovesByItself(state, path) {
			blind = check.Gap{Why: path.String() + " is volatile or ignored"}
		}
	}
	if blind.Why == "" {
		blind = check.Evidence{Earlier: r.states}.NoValue(path)
	}
	return grade, blind
}

func (r readings) whole() (grade witness.Grade, blind check.Gap) {
	stable := false
	for _, state := range r.states {
		for _, reading := range state {
			root, err := value.ParsePath(value.KeyPath("", reading.Name))
			if err != nil || reading.Name == check.PageRoot || check.MovesByItself(state, root) {
				continue
			}
			stable, grade = true, witness.Weakest(grade, reading.Grade)
			if gap := unreadable(reading, r.declared...); gap.Why != "" {
				blind = gap
			}
		}
	}
	if !stable {
		blind = check.Gap{Why: "all state is unobserved, volatile or ignored"}
	}
	return grade, blind
}

// unreadable says why a reading does not show the paths.
func unreadable(reading witness.Reading, paths ...value.Path) check.Gap {
	inside := func(path value.Path) bool { return path.Root() == reading.Name && !path.IsRoot() }
	switch {
	case reading.Unavailable != "":
		return check.Gap{Why: reading.Name + " is unavailable: " + reading.Unavailable}
	case reading.Opaque && slices.ContainsFunc(paths, inside):
		return check.Gap{Why: reading.Name + " is unavailable: the response is not JSON"}
	case check.IsErrorBody(reading):
		return check.ErrorBodyGap(reading.Name)
	default:
		return check.Gap{}
	}
}
