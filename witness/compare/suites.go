package compare

import (
	"path"
	"slices"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/report"
)

// SuiteDiff is how the runs of suite B differ from those of suite A.
type SuiteDiff struct {
	// Status is NotComparable if any pair is, or if there is no pair.
	Status Status `json:"status"`
	Pairs  []Diff `json:"pairs"`
	// OnlyInA and OnlyInB are the runs that have no counterpart.
	OnlyInA []Unpaired `json:"only_in_a"`
	OnlyInB []Unpaired `json:"only_in_b"`
}

// Unpaired is a run that only one suite has.
type Unpaired struct {
	Side
	Findings []witness.Finding `json:"findings"`
}

// Suites pairs runs by name and compares each pair. Runs that share a name are told apart by file, and then by order.
func Suites(a, b []report.Run) SuiteDiff {
	d := SuiteDiff{Status: Comparable, Pairs: []Diff{}, OnlyInA: []Unpaired{}, OnlyInB: []Unpaired{}}
	partners := make([]*report.Run, len(b))
	paired := make([]bool, len(a))
	// The two suites may have been run from different folders, on different systems.
	whole := func(r report.Run) string { return strings.ReplaceAll(r.Source, `\`, "/") }
	base := func(r report.Run) string { return path.Base(whole(r)) }
	for _, file := range []func(report.Run) string{whole, base, func(report.Run) string { return "" }} {
		type label struct{ name, file string }
		left := map[label][]int{}
		for at, run := range a {
			if key := (label{run.Name, file(run)}); !paired[at] {
				left[key] = append(left[key], at)
			}
		}
		for i, run := range b {
			if key := (label{run.Name, file(run)}); partners[i] == nil && len(left[key]) > 0 {
				at := left[key][0]
				partners[i], paired[at], left[key] = &a[at], true, left[key][1:]
			}
		}
	}
	for i, run := range b {
		if partners[i] == nil {
			d.OnlyInB = append(d.OnlyInB, Unpaired{sideOf(run), report.List(run.Findings)})
		} else {
			d.Pairs = append(d.Pairs, Reports(*partners[i], run))
		}
	}
	for at, run := range a {
		if !paired[at] {
			d.OnlyInA = append(d.OnlyInA, Unpaired{sideOf(run), report.List(run.Findings)})
		}
	}
	if len(d.Pairs) == 0 || slices.ContainsFunc(d.Pairs, func(pair Diff) bool { return pair.Status != Comparable }) {
		d.Status = NotComparable
	}
	return d
}

// ExitCode is 1 if B has a new critical finding, also in a run that A lacks, else 2 if anything is not comparable, else 0.
func (d SuiteDiff) ExitCode() int {
	switch {
	case slices.ContainsFunc(d.Pairs, func(pair Diff) bool { return pair.ExitCode() == 1 }),
		len(d.Pairs) > 0 && slices.ContainsFunc(d.OnlyInB, func(run Unpaired) bool { return anyCritical(run.Findings) }):
		return 1
	case d.Status != Comparable:
		return 2
	default:
		return 0
	}
}
