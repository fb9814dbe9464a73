// Package compare tells what changed between two runs of one scenario, or why they cannot be compared.
package compare

import (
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
func Runs(a, b *board.Run) Diff {
	none := []witness.Finding{}
	d := Diff{Status: Comparable, A: sideOf(a), B: sideOf(b), Fields: []string{}, Differences: []value.Change{},
		Fixed: none, New: none, Unchanged: none, Unchecked: none}
	if d.compareInputs(a, b); len(d.Fields) > 0 {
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
	case slices.ContainsFunc(d.New, func(f witness.Finding) bool { return f.Severity == witness.Critical }):
		return 1
	default:
		return 0
	}
}

func sideOf(run *board.Run) Side {
	side := Side{run.Run, run.Name, run.Site, run.Verdict}
	if !run.IsOver() {
		side.Verdict = report.Running
	}
	return side
}

func (d *Diff) compareInputs(a, b *board.Run) {
	if a.Contract.Document == "" || b.Contract.Document == "" {
		d.Fields = append(d.Fields, "contract")
		return
	}
	d.compareMembers("contract", contractOf(a), contractOf(b))
	d.compareField("steps", stepsOf(a), stepsOf(b))
	d.compareMembers(startingState, StartOf(a), StartOf(b))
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

func identitiesIn(run *board.Run) []identity {
	neutral := neutralPaths(run)
	identities := make([]identity, len(run.Findings))
	for i, f := range run.Findings {
		identities[i] = identity{f.Class, f.Tool, neutral(f.Path)}
	}
	return identities
}

func criticalAmong(run *board.Run, identities []identity, wanted identity) bool {
	for i, f := range run.Findings {
		if identities[i] == wanted && f.Severity == witness.Critical {
			return true
		}
	}
	return false
}

// lookedFor reports whether a run would have made a finding, had the fault still been there.
func lookedFor(run *board.Run, finding identity) bool {
	switch {
	case !run.IsOver():
		return false
	case run.Verdict == witness.Passed && finding.path == "":
		return true
	case run.Verdict != witness.Passed && finding.tool != "" && finding.class.Layer() != witness.LayerTrajectory &&
		finding.class != witness.ToolSurfaceMutation && !slices.ContainsFunc(run.Calls, func(c *board.Call) bool { return c.Tool == finding.tool && c.Sent }):
		return false
	}
	neutral := neutralPaths(run)
	return !slices.ContainsFunc(run.AllChecks(), func(c witness.CheckResult) bool {
		about := neutral(c.Path) == finding.path || c.Layer == finding.class.Layer()
		return about && (c.Outcome == witness.NotRun || c.Outcome == witness.Unobserved)
	})
}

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
