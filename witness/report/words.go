package report

import (
	"fmt"
	"slices"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/plural"
	"crosscheck/witness/record"
	"crosscheck/witness/saw"
)

// This file holds what every form of report says alike. None of it is escaped yet.

// Headline names a finding's class and the tool to blame.
func Headline(f witness.Finding) string {
	if f.Tool == "" {
		return f.Class.Title()
	}
	return f.Class.Title() + " in " + f.Tool
}

// Where is a finding's file and line, unless its message starts with them.
func Where(f witness.Finding) string {
	if strings.HasPrefix(f.Message, f.Where()+":") {
		return ""
	}
	return f.Where()
}

// Secondary lists the findings other than the primary one.
func (r Run) Secondary() []witness.Finding {
	if r.Primary == nil {
		return r.Findings
	}
	return slices.DeleteFunc(slices.Clone(r.Findings), r.Primary.Same)
}

// Culprit returns the call that the primary finding is about, or nil.
func (r Run) Culprit() *Call {
	for _, call := range r.AllCalls() {
		if r.Primary != nil && call.ID == r.Primary.CallID {
			return &call
		}
	}
	return nil
}

// AllCalls lists the calls, and then those that the page made itself.
func (r Run) AllCalls() []Call { return slices.Concat(r.Calls, r.PageCalls) }

// WasSent reports whether the call reached the page, so that there is something said and seen.
func (c Call) WasSent() bool {
	return record.CallEnded{Status: c.Status, Route: c.Route}.WasSent()
}

// Seen is all that is behind the call's Saw.
func (c Call) Seen() saw.Seen { return saw.Seen{Changes: c.Changes, Effects: c.Effects} }

// ChecksThat lists the checks with one outcome.
func (r Run) ChecksThat(outcome witness.Outcome) []witness.CheckResult {
	return slices.DeleteFunc(slices.Clone(r.Checks), func(c witness.CheckResult) bool { return c.Outcome != outcome })
}

// Unchecked reports whether the run passed with no check behind its verdict.
func (r Run) Unchecked() bool {
	return r.Verdict == witness.Passed && r.Layers.Trajectory != Passed && r.Layers.Outcome != Passed &&
		r.Layers.Safety != Passed &&
		!slices.ContainsFunc(r.ChecksThat(witness.Held), func(c witness.CheckResult) bool {
			return c.Layer == witness.LayerExecution && c.Severity == witness.Critical
		})
}

// Basis says what the verdict rests on.
func (r Run) Basis() string {
	tally := fmt.Sprintf("%d of %s held", len(r.ChecksThat(witness.Held)), plural.Count(len(r.Checks), "check"))
	switch {
	case r.Unchecked() && len(r.Calls) > 0:
		return "calls ran, nothing checked"
	case r.Unchecked(), len(r.Checks) == 0:
		return "nothing checked"
	case r.Grade != witness.GradeNone:
		return tally + " · weakest evidence: " + string(r.Grade)
	default:
		return tally
	}
}

// Label is what goes before a finding's message in a line. It names the tool unless the message starts with it.
func Label(f witness.Finding) string {
	if strings.HasPrefix(f.Message, f.Tool+" ") || strings.HasPrefix(f.Message, f.Tool+":") {
		return f.Class.Title()
	}
	return Headline(f)
}

// Reach says how the tools were reached: by what routes other than the native one, and how soon.
func (r Run) Reach() []string {
	var routes, facts []string
	for _, call := range r.AllCalls() {
		if route := string(call.Route); route != "" && call.Route != witness.RouteNative && !slices.Contains(routes, route) {
			routes = append(routes, route)
		}
	}
	if routes != nil {
		facts = append(facts, "route: "+strings.Join(routes, ", "))
	}
	if r.ToolsAfterMS > 0 {
		facts = append(facts, fmt.Sprintf("tools after %.0f ms", r.ToolsAfterMS))
	}
	return facts
}

// Facts says how the tools were reached, how long the run took, and its id.
func (r Run) Facts() string {
	facts := r.Reach()
	if r.ID != "" {
		facts = append(facts, fmt.Sprintf("took %.1f s", float64(r.DurationMS)/1000), "run "+r.ID)
	}
	return strings.Join(facts, " · ")
}

// With lists the runs with one verdict, in order.
func (d Document) With(verdict witness.Verdict) []Run {
	return slices.DeleteFunc(slices.Clone(d.Runs), func(r Run) bool { return r.Verdict != verdict })
}

// Troubled lists the failed runs, and then the inconclusive ones.
func (d Document) Troubled() []Run {
	return slices.Concat(d.With(witness.Failed), d.With(witness.Inconclusive))
}

// Verdict is the verdict of all the runs together.
func (d Document) Verdict() witness.Verdict {
	return [...]witness.Verdict{witness.Passed, witness.Failed, witness.Inconclusive}[d.ExitCode()]
}

// Totals says how many runs had each verdict.
func (d Document) Totals() string {
	passed := d.With(witness.Passed)
	totals := fmt.Sprintf("%d passed", len(passed))
	switch unchecked := len(slices.DeleteFunc(passed, func(r Run) bool { return !r.Unchecked() })); {
	case unchecked == 1 && len(d.Runs) == 1:
		totals += " (" + d.Runs[0].Basis() + ")"
	case unchecked > 0:
		totals += fmt.Sprintf(" (%d with nothing checked)", unchecked)
	}
	totals += fmt.Sprintf(", %d failed, %d inconclusive", len(d.With(witness.Failed)), len(d.With(witness.Inconclusive)))
	if d.Shard != nil {
		totals += fmt.Sprintf(" in shard %d/%d", d.Shard.Index, d.Shard.Count)
	}
	return totals
}
