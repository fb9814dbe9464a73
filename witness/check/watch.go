package check

import (
	"fmt"
	"slices"
	"time"

	"crosscheck/witness"
)

// CutShort is the detail of a check whose watch was stopped. Unlike a skipped check, it leaves a gap in the proof.
const CutShort = "the run was stopped while it was being watched"

// Watch follows a check over a series of readings, since it is about the state in which a call leaves the site.
type Watch struct {
	check  Check
	rest   Rest
	result witness.CheckResult
	// holding says that the check has held since heldSince, and rested that it has done so at rest.
	holding, rested bool
	heldSince       time.Duration
	// broke says how a check that had held stopped holding.
	broke string
	final bool
}

// NewWatch starts watching a check. timeout bounds the wait for the call's open writes and late timers.
func NewWatch(c Check, timeout time.Duration) *Watch {
	return &Watch{check: c, rest: Rest{Within: c.Within, Timeout: timeout}}
}

// See takes a reading that began elapsed after the first, with the work that was pending before it. It reports whether
// the check has its result.
func (w *Watch) See(elapsed time.Duration, e Evidence, pending Pending) bool {
	if w.final {
		return true
	}
	w.result = w.check.Evaluate(e)
	w.rest.OfPage = w.result.Grade != witness.GradeBackend
	w.rest.See(elapsed, pending)
	readsState := slices.ContainsFunc(w.check.Roots(), func(root string) bool { return root != ReplyRoot })
	switch held := w.result.Outcome == witness.Held; {
	case !readsState || w.check.unresolved != "" || held && w.check.Brief:
		w.final = true
	case held:
		w.seeHeld(elapsed, w.check.Hold(pending.Local && w.result.Grade == witness.GradeBrowser))
	case w.result.Outcome == witness.Unobserved && w.rested:
		// A gap inside the hold is forgiven; the last reading must be a real one.
		w.final = elapsed-w.heldSince >= w.check.Hold(false)+w.check.Within
	default:
		w.seeUnmet(elapsed)
	}
	return w.final
}

func (w *Watch) seeHeld(elapsed, hold time.Duration) {
	if !w.holding {
		w.holding, w.heldSince = true, elapsed
	}
	w.rested = !w.rest.Busy()
	if w.final = w.rested && elapsed-w.heldSince >= hold; w.final {
		w.giveUpOn(w.rest.Unfinished(true))
	}
}

func (w *Watch) seeUnmet(elapsed time.Duration) {
	if w.result.Outcome == witness.Breached {
		if w.holding {
			w.broke = fmt.Sprintf("it held at first, then broke after %s", elapsed.Round(10*time.Millisecond))
		}
		if w.holding = false; w.broke != "" {
			w.result.Detail = w.broke
		}
	}
	// What breaks before rest may be mended by the work that is left, as when a list is drawn anew.
	if w.rested {
		w.final = true
	} else if w.final = !w.rest.Patient(); w.final && w.result.Outcome == witness.Breached {
		w.giveUpOn(w.rest.Unfinished(false))
	}
}

// giveUpOn makes the result neither a pass nor an accusation, if work was left unfinished.
func (w *Watch) giveUpOn(unfinished string) {
	if unfinished != "" {
		w.result.Outcome, w.result.Detail = witness.Unobserved, unfinished
	}
}

// Result returns the check's result. One that was cut short did not run.
func (w *Watch) Result() witness.CheckResult {
	if !w.final {
		return w.check.NotRun(CutShort)
	}
	return w.result
}
