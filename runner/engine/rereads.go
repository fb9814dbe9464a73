package engine

import (
	"context"
	"slices"
	"time"

	"crosscheck/runner/engine/drafted"
	"crosscheck/runner/engine/wake"
	"crosscheck/witness"
	"crosscheck/witness/check"
)

// At a run's end, the calls' timers that are due this soon are run forward.
const forwardedTimers = 5 * time.Second

// rereads spaces the readings of something pending at growing intervals, since backends send no event when a write arrives.
type rereads struct{ pause time.Duration }

// wait returns when the next reading is due. It reports false if ctx ended first.
func (r *rereads) wait(ctx context.Context) bool { return r.waitFor(ctx, nil) }

// waitFor is wait, but no longer than until the last of some work is due.
func (r *rereads) waitFor(ctx context.Context, work []check.Work) bool {
	const shortest, longest = 20 * time.Millisecond, 250 * time.Millisecond
	r.pause = min(max(2*r.pause, shortest), longest)
	var due time.Duration
	for _, w := range work {
		due = max(due, w.Due)
	}
	if due > 0 {
		return wake.Sleep(ctx, min(r.pause, max(due, shortest)))
	}
	return wake.Sleep(ctx, r.pause)
}

// reading is the state at one time, with the work that was pending just before it.
type reading struct {
	elapsed time.Duration
	pending check.Pending
	state   witness.Observation
}

// hasScriptDue reports whether a task, or a timer that fires once, is to run within the usual wait.
func (r reading) hasScriptDue() bool {
	return slices.ContainsFunc(r.pending.Work, func(w check.Work) bool {
		return w.Kind == check.Task || w.Kind == check.Timer && r.elapsed+w.Due <= check.DefaultWithin
	})
}

// verify reads the state until every check has its result, and returns the last reading with them. more, if not nil,
// may ask for further readings. The first is taken even if ctx has ended: a cancelled call may still have had an effect.
func (st *State) verify(ctx context.Context, checks []check.Check, e check.Evidence,
	more func(reading) bool) (witness.Observation, []witness.CheckResult) {
	watches, began := make([]*check.Watch, len(checks)), time.Now()
	if len(checks) > 0 {
		e.Earlier = st.history.readings(checks)
	}
	for next := (rereads{}); ; {
		now := reading{elapsed: time.Since(began), pending: st.tab.look(context.WithoutCancel(ctx))}
		now.state = st.tab.observers.Read(context.WithoutCancel(ctx))
		e.After = now.state
		done, results := more == nil || !more(now), []witness.CheckResult{}
		for i := range checks {
			if drafted.Screen(st.masker, &checks[i], e) || watches[i] == nil {
				watches[i] = check.NewWatch(checks[i], timeoutOf(st.scenario))
			}
			done = watches[i].See(now.elapsed, e, now.pending) && done
			results = append(results, watches[i].Result())
		}
		if done || !next.waitFor(ctx, now.pending.Work) {
			return now.state, results
		}
	}
}

// runTimersForward has the calls' timers fire now, one by one, so that a run sees their writes without waiting for them.
func (st *State) runTimersForward(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, timeoutOf(st.scenario))
	defer cancel()
	for next := (rereads{}); st.tab.page.Err() == nil; {
		work := st.tab.look(ctx).Work
		// A timer that is run while a request is open may be that request's timeout.
		open := slices.ContainsFunc(work, func(w check.Work) bool { return w.Kind == check.OpenWrite || w.Kind == check.Task })
		if !open && !slices.ContainsFunc(work, func(w check.Work) bool {
			return w.Kind == check.Timer && w.Due < forwardedTimers
		}) {
			return
		}
		if (open || !st.tab.page.RunTimerForward(ctx, forwardedTimers)) && !next.wait(ctx) {
			return
		}
	}
}
