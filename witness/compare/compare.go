// Package compare tells what changed between two runs of one scenario, or why they cannot be compared.
package compare

import (
	"cmp"
	"slices"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/report"
	"crosscheck/witness/value"
)

// Status says whether two runs differ in nothing but the build under test.
type Status string

// The statuses.
const (
	Comparable    Status = "comparable"
	NotComparable Status = "not_comparable"
)

// Side is one of the two runs.
type Side struct {
	ID      string          `json:"id"`
	Name    string          `json:"name"`
	Site    string          `json:"site"`
	Verdict witness.Verdict `json:"verdict"`
}

// Diff is how run B differs from run A. Runs that are not comparable have no findings in it.
type Diff struct {
	Status Status `json:"status"`
	A      Side   `json:"a"`
	B      Side   `json:"b"`
	// Fields name what keeps the runs apart: contract.KEY, steps or starting_state.ROOT. Differences say how.
	Fields      []string          `json:"fields"`
	Differences []value.Change    `json:"differences"`
	Fixed       []witness.Finding `json:"fixed"`
	New         []witness.Finding `json:"new"`
	Unchanged   []witness.Finding `json:"unchanged"`
	// Unchecked are A's findings that B lacks because it did not get to look.
	Unchecked []witness.Finding `json:"unchecked"`
}

// Runs compares an earlier run with a later one.
func Runs(a, b *board.Run) Diff { return Reports(Report(a), Report(b)) }

// Report reports a run with its inputs.
func Report(run *board.Run) report.Run {
	r := report.Of(run)
	r.Inputs = &report.Inputs{Paths: map[string]string{}}
	if run.Contract.Document != "" {
		r.Inputs.Contract, r.Inputs.Steps, r.Inputs.StartingState = contractOf(run), stepsOf(run), StartOf(run)
	}
	neutral := neutralPaths(run)
	note := func(path string) {
		if without := neutral(path); without != path {
			r.Inputs.Paths[path] = without
		}
	}
	for _, f := range r.Findings {
		note(f.Path)
	}
	for _, c := range r.Checks {
		note(c.Path)
	}
	return r
}

// Reports is Runs for runs that Report has reported, on any machine.
func Reports(a, b report.Run) Diff {
	none := []witness.Finding{}
	d := Diff{Status: Comparable, A: sideOf(a), B: sideOf(b), Fields: []string{}, Differences: []value.Change{},
		Fixed: none, New: none, Unchanged: none, Unchecked: none}
	if d.compareInputs(a.Inputs, b.Inputs); len(d.Fields) > 0 {
		d.Status = NotComparable
		return d
	}
	before, after := identitiesIn(a), identitiesIn(b)
	for i, f := range b.Findings {
		// What has become critical is news.
		if known := slices.Index(before, after[i]); known < 0 || f.Severity == witness.Critical && !criticalAmong(a, before, after[i]) {
			d.New = append(d.New, f)
		} else {
			d.Unchanged = append(d.Unchanged, f)
		}
	}
	for i, f := range a.Findings {
		switch {
		case slices.Contains(after, before[i]):
		case lookedFor(b, before[i]):
			d.Fixed = append(d.Fixed, f)
		default:
			d.Unchecked = append(d.Unchecked, f)
		}
	}
	return d
}

// ExitCode is 2 for runs that are not comparable, 1 if B has a new critical finding, and else 0.
func (d Diff) ExitCode() int {
	switch {
	case d.Status != Comparable:
		return 2
	case anyCritical(d.New):
		return 1
	default:
		return 0
	}
}

func anyCritical(findings []witness.Finding) bool {
	return slices.ContainsFunc(findings, func(f witness.Finding) bool { return f.Severity == witness.Critical })
}

func sideOf(run report.Run) Side { return Side{run.ID, run.Name, run.Site, run.Verdict} }

func (d *Diff) compareInputs(a, b *report.Inputs) {
	if a == nil || b == nil || a.Contract.IsZero() || b.Contract.IsZero() {
		d.Fields = append(d.Fields, "contract")
		return
	}
	d.compareMembers("contract", a.Contract, b.Contract)
	d.compareField("steps", a.Steps, b.Steps)
	d.compareMembers(startingState, a.StartingState, b.StartingState)
}

func (d *Diff) compareMembers(root string, a, b value.Value) {
	keys := slices.Concat(a.Keys(), b.Keys())
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		d.compareField(value.KeyPath(root, key), a.Get(key), b.Get(key))
	}
}

func (d *Diff) compareField(field string, a, b value.Value) {
	if a, b = withFillsMaskedAsIn(b, a, false), withFillsMaskedAsIn(a, b, false); !value.Equal(a, b) {
		d.Fields, d.Differences = append(d.Fields, field), append(d.Differences, value.Diff(field, a, b)...)
	}
}

// identity is what makes two findings one, whatever their messages and ids.
type identity struct {
	class      witness.Class
	tool, path string
}

func identitiesIn(run report.Run) []identity {
	identities := make([]identity, len(run.Findings))
	for i, f := range run.Findings {
		identities[i] = identity{f.Class, f.Tool, neutralPath(run, f.Path)}
	}
	return identities
}

func criticalAmong(run report.Run, identities []identity, wanted identity) bool {
	for i, f := range run.Findings {
		if identities[i] == wanted && f.Severity == witness.Critical {
			return true
		}
	}
	return false
}

// lookedFor reports whether a run would have made a finding, had the fault still been there.
func lookedFor(run report.Run, finding identity) bool {
	switch {
	case run.Verdict == report.Running:
		return false
	case run.Verdict == witness.Passed && finding.path == "":
		return true
	case run.Verdict != witness.Passed && finding.tool != "" && finding.class.Layer() != witness.LayerTrajectory &&
		finding.class != witness.ToolSurfaceMutation && !slices.ContainsFunc(run.AllCalls(), func(c report.Call) bool { return c.Tool == finding.tool && c.WasSent() }):
		return false
	}
	return !slices.ContainsFunc(run.Checks, func(c witness.CheckResult) bool {
		about := neutralPath(run, c.Path) == finding.path || c.Layer == finding.class.Layer()
		return about && (c.Outcome == witness.NotRun || c.Outcome == witness.Unobserved)
	})
}

func neutralPath(run report.Run, path string) string { return cmp.Or(run.Inputs.Paths[path], path) }

// neutralPaths returns a function that takes the run's id, and the ids that its calls generated, out of a path.
func neutralPaths(run *board.Run) func(string) string {
	ids := generatedIn(run, callsOf(run))
	return func(path string) string {
		return pathLiteral.ReplaceAllStringFunc(neutralText(run, path), func(literal string) string {
			text := strings.Trim(literal, `=!'" `)
			if slices.ContainsFunc(ids, func(id generated) bool { return id.value.Plain() == text }) {
				return "${id}"
			}
			return literal
		})
	}
}
