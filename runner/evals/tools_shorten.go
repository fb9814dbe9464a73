// What keeps an agent tool's result short.

package evals

import (
	"slices"

	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/report"
	"crosscheck/witness/value"
)

// Clients cut long results, so lists and values are cut here. export_report has all of a run.
const (
	listedItems     = 30
	valueCharacters = 300
)

// ShortValue cuts a value that is too long for an agent tool's result.
func ShortValue(v value.Value) value.Value { return clipValue(v, valueCharacters) }

func clipValue(v value.Value, characters int) value.Value {
	if text := v.Plain(); len(text) > characters {
		return value.Text(escape.Clip(text, characters))
	}
	return v
}

// FirstFew returns a copy of as many items as an agent tool's result lists.
func FirstFew[T any](items []T) []T {
	return report.List(slices.Clone(items[:min(len(items), listedItems)]))
}

func shortFindings(findings []witness.Finding) []witness.Finding {
	findings = FirstFew(findings)
	for i, f := range findings {
		findings[i].Said, findings[i].Expected, findings[i].Seen = ShortValue(f.Said), ShortValue(f.Expected), ShortValue(f.Seen)
	}
	return findings
}

// shortChecks puts the checks that did not hold first, so that they are not what is cut.
func shortChecks(checks []witness.CheckResult) []witness.CheckResult {
	held := func(c witness.CheckResult) bool { return c.Outcome == witness.Held }
	checks = FirstFew(slices.Concat(slices.DeleteFunc(slices.Clone(checks), held),
		slices.DeleteFunc(slices.Clone(checks), func(c witness.CheckResult) bool { return !held(c) })))
	for i, c := range checks {
		checks[i].Expected, checks[i].Seen = ShortValue(c.Expected), ShortValue(c.Seen)
	}
	return checks
}
