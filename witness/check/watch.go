package check

import (
	"slices"
	"time"

	"crosscheck/witness"
)

// CutShort is the detail of a check whose watch was stopped. Unlike a skipped check, it leaves a gap in the proof.
const CutShort = "the run was stopped while it was being watched"

// Watch follows checks over a series of readings, since writes land late.
type Watch struct{ watched []watched }

type watched struct {
	check     Check
	result    witness.CheckResult
	holding   bool
	heldSince time.Duration
	final     bool
}

// NewWatch starts watching checks.
func NewWatch(checks []Check) *Watch {
	w := &Watch{}
	for _, c := range checks {
		w.watched = append(w.watched, watched{check: c})
	}
	return w
}

// See takes a reading that began elapsed after the first, and reports whether every check has its result.
func (w *Watch) See(elapsed time.Duration, e Evidence) bool {
	for i := range w.watched {
		if !w.watched[i].final {
			w.watched[i].see(elapsed, e)
		}
	}
	return !slices.ContainsFunc(w.watched, func(c watched) bool { return !c.final })
}

func (w *watched) see(elapsed time.Duration, e Evidence) {
	w.result = w.check.Evaluate(e)
	readsState := slices.ContainsFunc(w.check.Roots(), func(root string) bool { return root != ReplyRoot })
	switch {
	case !readsState:
		w.final = true
	case w.result.Outcome == witness.Held:
		if !w.holding {
			w.holding, w.heldSince = true, elapsed
		}
		w.final = elapsed-w.heldSince >= w.check.Hold()
	case w.result.Outcome == witness.Breached && w.holding:
		w.final = true
		w.result.Detail = "it held at first, then broke"
	case w.holding:
		// A gap inside the hold is forgiven; the last reading must be a real one.
		w.final = elapsed-w.heldSince >= w.check.Hold()+w.check.Within
	default:
		w.final = elapsed >= w.check.Within
	}
}

// Results returns a result for each check, in order. One that was cut short did not run.
func (w *Watch) Results() []witness.CheckResult {
	results := make([]witness.CheckResult, len(w.watched))
	for i, c := range w.watched {
		results[i] = c.result
		if !c.final {
			results[i] = c.check.NotRun(CutShort)
		}
	}
	return results
}
