package check

import (
	"slices"
	"time"

	"crosscheck/witness"
)

// CutShort is the detail of a check whose watch was stopped. Unlike a skipped check, it leaves a gap in the proof.
const CutShort = "the run was stopped while it was being watched"

// Watch follows a check over a series of readings, since writes land late.
type Watch struct {
	check     Check
	result    witness.CheckResult
	holding   bool
	heldSince time.Duration
	final     bool
}

// NewWatch starts watching a check.
func NewWatch(c Check) *Watch { return &Watch{check: c} }

// See takes a reading that began elapsed after the first, and reports whether the check has its result.
func (w *Watch) See(elapsed time.Duration, e Evidence) bool {
	if !w.final {
		w.see(elapsed, e)
	}
	return w.final
}

func (w *Watch) see(elapsed time.Duration, e Evidence) {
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

// Result returns the check's result. One that was cut short did not run.
func (w *Watch) Result() witness.CheckResult {
	if !w.final {
		return w.check.NotRun(CutShort)
	}
	return w.result
}
