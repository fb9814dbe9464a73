// Package report is a run as --json gives it. Its fields are only ever added to. Start with Of, and gather runs in a
// Document. Package render writes one as a file.
package report

import (
	"cmp"
	"slices"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
	"crosscheck/witness/trials"
	"crosscheck/witness/value"
)

// Document is the output of run, merge, runs and show.
type Document struct {
	Runs []Run `json:"runs"`
	// Shard is set when the runs are one part of a suite.
	Shard *Shard `json:"shard,omitempty"`
	// Benchmark is set when the runs are trials.
	Benchmark *trials.Benchmark `json:"benchmark,omitempty"`
}

// Running is the verdict shown for a run that has not ended.
const Running witness.Verdict = "running"

// Run is one run.
type Run struct {
	ID      string          `json:"id"`
	Name    string          `json:"name"`
	Verdict witness.Verdict `json:"verdict"`
	Grade   witness.Grade   `json:"grade"`
	// Primary is the finding to lead with, if there is any.
	Primary    *witness.Finding `json:"primary,omitempty"`
	Layers     Layers           `json:"layers"`
	Site       string           `json:"site,omitempty"`
	Source     string           `json:"source,omitempty"`
	StartedBy  witness.Actor    `json:"started_by,omitempty"`
	Started    time.Time        `json:"started,omitzero"`
	DurationMS int64            `json:"duration_ms"`
	// ToolsAfterMS is how long the page took to register its first tool.
	ToolsAfterMS float64 `json:"tools_after_ms,omitempty"`
	Calls        []Call  `json:"calls"`
	// Performed are the goto, fill, click and command steps.
	Performed []record.Performed `json:"performed,omitempty"`
	// PageCalls are the calls that the page made itself.
	PageCalls []Call                `json:"page_calls,omitempty"`
	Checks    []witness.CheckResult `json:"checks"`
	Findings  []witness.Finding     `json:"findings"`
	// Screenshot is a PNG of the page at the first critical finding. Its secrets are covered.
	Screenshot []byte `json:"screenshot,omitempty"`
	// Inputs let the run be compared with another where its ledger is not.
	Inputs *Inputs `json:"inputs,omitempty"`
}

// Inputs are what two runs must share to be comparable, without what differs from run to run, such as ids and ports.
type Inputs struct {
	// Contract is the scenario without its name, site and steps. It is absent if the ledger has no scenario.
	Contract      value.Value `json:"contract,omitzero"`
	Steps         value.Value `json:"steps,omitzero"`
	StartingState value.Value `json:"starting_state,omitzero"`
	// Paths gives each path that holds a generated id, as it is without that id.
	Paths map[string]string `json:"paths,omitempty"`
}

// Call is one call.
type Call struct {
	ID        witness.EvidenceID `json:"id"`
	Actor     witness.Actor      `json:"actor"`
	Tool      string             `json:"tool"`
	Arguments value.Value        `json:"arguments"`
	Status    witness.Status     `json:"status"`
	Route     witness.Route      `json:"route,omitempty"`
	Code      witness.Code       `json:"code,omitempty"`
	Message   string             `json:"message,omitempty"`
	Reply     value.Value        `json:"reply"`
	Changes   []value.Change     `json:"changes"`
	witness.Effects
	Decisions []board.Decision `json:"decisions,omitempty"`
	LatencyMS float64          `json:"latency_ms"`
	// Said and Saw are one line each, for people.
	Said string `json:"said"`
	Saw  string `json:"saw"`
}

// Of reports a folded run.
func Of(run *board.Run) Run {
	r := Run{ID: run.Run, Name: run.Name, Verdict: Running, Grade: witness.GradeNone, Site: run.Site, Source: run.Source,
		StartedBy: run.Actor, Started: run.Started, ToolsAfterMS: run.Surface.AfterMS, Performed: run.Performed,
		Calls: []Call{}, Checks: List(run.AllChecks()), Findings: List(run.Findings), Layers: layersOf(run)}
	if primary, ok := witness.Primary(run.Findings); ok {
		r.Primary = &primary
	}
	if run.IsOver() {
		r.Verdict, r.Grade, r.DurationMS = run.Verdict, run.Grade, run.Ended.Sub(run.Started).Milliseconds()
	}
	for _, c := range run.Calls {
		call := Call{ID: c.CallID, Actor: c.Actor, Tool: c.Tool, Arguments: c.Arguments, Status: c.Status,
			Route: c.Route, Code: c.Code,
			Message: c.Message, Reply: c.Reply, Changes: List(c.Changes), Effects: c.Seen().Effects, Decisions: c.Decisions,
			LatencyMS: c.LatencyMS, Said: c.Said(), Saw: c.Saw()}
		if c.Actor.Role() == witness.Page {
			r.PageCalls = append(r.PageCalls, call)
		} else {
			r.Calls = append(r.Calls, call)
		}
	}
	return r
}

// NotRun reports a scenario that could not be run or recorded.
func NotRun(name, source string, err error) Run {
	cause := witness.Finding{Class: witness.HarnessError, Severity: witness.Critical, Message: err.Error(),
		Hint:     problem.Hint(err),
		Location: witness.LocationOf(err)}
	return Run{Name: name, Source: source, Verdict: witness.Inconclusive, Grade: witness.GradeNone,
		Calls: []Call{}, Checks: []witness.CheckResult{},
		Findings: []witness.Finding{cause}, Primary: &cause, Layers: Layers{NotChecked, Inconclusive, NotChecked, NotChecked}}
}

// InFile returns the run with its findings placed in a file, if they have none. It is for a case, which has no lines.
func (r Run) InFile(path string) Run {
	r.Findings = slices.Clone(r.Findings)
	for i := range r.Findings {
		r.Findings[i].File = cmp.Or(r.Findings[i].File, path)
	}
	if primary, ok := witness.Primary(r.Findings); ok {
		r.Primary = &primary
	}
	return r
}

// ExitCode is 1 if any run or trial failed, else 2 if any did not pass, else 0.
func (d Document) ExitCode() int {
	code := 0
	// Some of a benchmark's trials have no run here: those that are unbound, or from before an interruption.
	if b := d.Benchmark; b != nil && len(b.Failed()) > 0 {
		return 1
	} else if b != nil && len(b.Apart()) > 0 {
		code = 2
	}
	for _, run := range d.Runs {
		if run.Verdict == witness.Failed {
			return 1
		}
		if run.Verdict != witness.Passed {
			code = 2
		}
	}
	return code
}

// List returns items as a list that JSON writes as [] rather than null.
func List[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

// NeverStarted reports whether the file, the browser or the site kept the run from its first call.
func (r Run) NeverStarted() bool {
	return r.Verdict == witness.Inconclusive && len(r.Calls) == 0 &&
		!slices.ContainsFunc(r.Checks, func(c witness.CheckResult) bool { return c.Outcome != witness.NotRun })
}
