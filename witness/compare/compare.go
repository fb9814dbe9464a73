// Package compare tells what changed between two runs of one scenario, or why they cannot be compared. Start with Runs,
// or with Suites for two lists of runs.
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
	was, is := criticalIn(a, before), criticalIn(b, after)
	for i, f := range b.Findings {
		// What has become critical is news.
		if critical, known := was[after[i]]; !known || f.Severity == witness.Critical && !critical {
			d.New = append(d.New, f)
		} else {
			d.Unchanged = append(d.Unchanged, f)
		}
	}
	looked := coverageOf(b)
	for i, f := range a.Findings {
		switch _, remains := is[before[i]]; {
		case remains:
		case looked.wouldFind(before[i]):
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

// criticalIn says of each of a run's identities whether any finding with it is critical.
func criticalIn(run report.Run, identities []identity) map[identity]bool {
	critical := map[identity]bool{}
	for i, f := range run.Findings {
		critical[identities[i]] = critical[identities[i]] || f.Severity == witness.Critical
	}
	return critical
}

// coverage is which tools a run called, and in which paths and layers it left a check unmade.
type coverage struct {
	verdict           witness.Verdict
	sent, unmadePaths map[string]bool
	unmadeLayers      map[witness.Layer]bool
}

func coverageOf(run report.Run) coverage {
	c := coverage{run.Verdict, map[string]bool{}, map[string]bool{}, map[witness.Layer]bool{}}
	for _, call := range run.AllCalls() {
		c.sent[call.Tool] = c.sent[call.Tool] || call.WasSent()
	}
	for _, made := range run.Checks {
		if made.Outcome == witness.NotRun || made.Outcome == witness.Unobserved {
			c.unmadePaths[neutralPath(run, made.Path)], c.unmadeLayers[made.Layer] = true, true
		}
	}
	return c
}

// wouldFind reports whether the run would have made a finding, had the fault still been there.
func (c coverage) wouldFind(finding identity) bool {
	switch {
	case c.verdict == report.Running:
		return false
	case c.verdict == witness.Passed && finding.path == "":
		return true
	case c.verdict != witness.Passed && finding.tool != "" && finding.class.Layer() != witness.LayerTrajectory &&
		finding.class != witness.ToolSurfaceMutation && !c.sent[finding.tool]:
		return false
	}
	return !c.unmadePaths[finding.path] && !c.unmadeLayers[finding.class.Layer()]
}

func neutralPath(run report.Run, path string) string { return cmp.Or(run.Inputs.Paths[path], path) }

// neutralPaths returns a function that takes the run's id, and the ids that its calls generated, out of a path.
func neutralPaths(run *board.Run) func(string) string {
	ids := map[string]bool{}
	for _, id := range generatedIn(run, callsOf(run)) {
		ids[id.value.Plain()] = true
	}
	return func(path string) string {
		return pathLiteral.ReplaceAllStringFunc(neutralText(run, path), func(literal string) string {
			if ids[strings.Trim(literal, `=!'" `)] {
				return "${id}"
			}
			return literal
		})
	}
}
