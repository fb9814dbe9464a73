// Package probe judges what a scenario's steps do under injected faults. Learn finds a step's usual effect, and
// Attempt.Judge judges the step under one fault.
package probe

import (
	"slices"

	"crosscheck/witness"
	"crosscheck/witness/report"
)

// Fault is a column of the table.
type Fault string

// The faults.
const (
	RequestFails Fault = "request_fails"
	ResponseLost Fault = "response_lost"
	ResponseSlow Fault = "response_slow"
	StepLeftOut  Fault = "step_left_out"
)

// Faults lists the table's columns.
var Faults = []Fault{RequestFails, ResponseLost, ResponseSlow, StepLeftOut}

// Result is what a cell comes to.
type Result string

// The results.
const (
	NotApplicable Result = "n/a"
	Passed        Result = "passed"
	Warning       Result = "warning"
	Inconclusive  Result = "inconclusive"
	Failed        Result = "failed"
)

var mildestFirst = []Result{NotApplicable, Passed, Warning, Inconclusive, Failed}

// Cell is one step under one fault.
type Cell struct {
	Fault  Fault  `json:"fault"`
	Result Result `json:"result"`
	// Summary is a few words, for the table.
	Summary string `json:"summary"`
	// Finding is set unless the cell passed or does not apply.
	Finding *witness.Finding `json:"finding,omitempty"`
	// Run is the attempt that decided the cell.
	Run string `json:"run,omitempty"`
}

// Outweighs reports whether c is worse news than other.
func (c Cell) Outweighs(other Cell) bool {
	return slices.Index(mildestFirst, c.Result) > slices.Index(mildestFirst, other.Result)
}

// Row is a writing step, with a cell for each of Faults.
type Row struct {
	// Step counts from 1.
	Step  int    `json:"step"`
	Tool  string `json:"tool"`
	Cells []Cell `json:"cells"`
}

// Document is a probe as --json gives it. Its first run is the scenario as it is.
type Document struct {
	report.Document
	Verdict witness.Verdict `json:"verdict"`
	Table   []Row           `json:"table"`
	// Stopped says why no fault was tried.
	Stopped *witness.Finding `json:"stopped,omitempty"`
}

// Findings lists the table's findings, row by row.
func (d Document) Findings() []witness.Finding {
	var findings []witness.Finding
	if d.Stopped != nil {
		findings = append(findings, *d.Stopped)
	}
	for _, row := range d.Table {
		for _, cell := range row.Cells {
			if cell.Finding != nil {
				findings = append(findings, *cell.Finding)
			}
		}
	}
	return findings
}

// ExitCode is 1 for a breach under a fault, else 2 if anything stayed unproven, else 0.
func (d Document) ExitCode() int {
	return report.Document{Runs: []report.Run{{Verdict: d.Verdict}}}.ExitCode()
}
