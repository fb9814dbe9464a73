package report

import (
	"crosscheck/witness"
	"crosscheck/witness/record"
)

// Trial judges a run as a trial. The caller says whose trial it is.
// One that is inconclusive, unfinished or unchecked is errored, and so in no rate.
func (r Run) Trial() record.TrialEnded {
	t := record.TrialEnded{Standing: record.Errored, Verdict: witness.Inconclusive, RunID: r.ID,
		Calls: len(r.Calls), DurationMS: r.DurationMS}
	if r.Primary != nil {
		t.Note = Label(*r.Primary) + ": " + r.Primary.Message
	}
	switch r.Layers.Trajectory {
	case Passed:
		t.CallLevel = record.CallsRight
	case Failed:
		t.CallLevel = record.CallsWrong
	default:
	}
	if r.Layers.Outcome == Passed || r.Layers.Outcome == Failed {
		t.Outcome = witness.Verdict(r.Layers.Outcome)
	}
	switch {
	case r.Unchecked():
		t.Note = "nothing was checked: give the scenario an `expect`"
	case r.Verdict == witness.Passed, r.Verdict == witness.Failed:
		t.Standing, t.Verdict = record.Counted, r.Verdict
	case t.Note == "":
		t.Note = "the run has no verdict"
	}
	return t
}
