package engine

import (
	"context"
	"slices"
	"time"

	"crosscheck/runner/engine/wake"
	"crosscheck/witness"
	"crosscheck/witness/check"
)

// At a run's end, the calls' timers that are due this soon are run forward.
const forwardedTimers = 5 * time.Second

// rereads spaces the readings of something pending at growing intervals, since backends send no event when a write lands.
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
func (s *Session) verify(ctx context.Context, checks []check.Check, e check.Evidence, more func(reading) bool) (witness.Observation, []witness.CheckResult) {
	watches, began := make([]*check.Watch, len(checks)), time.Now()
	if len(checks) > 0 {
		e.Earlier = s.history.readings(checks)
	}
	for next := (rereads{}); ; {
		now := reading{elapsed: time.Since(began), pending: s.look(context.WithoutCancel(ctx))}
		now.state = s.observers.Read(context.WithoutCancel(ctx))
		e.After = now.state
		done, results := more == nil || !more(now), []witness.CheckResult{}
		for i := range checks {
			if s.screen(&checks[i], e) || watches[i] == nil {
				watches[i] = check.NewWatch(checks[i], s.timeout())
			}
			done = watches[i].See(now.elapsed, e, now.pending) && done
			results = append(results, watches[i].Result())
		}
		if done || !next.waitFor(ctx, now.pending.Work) {
			return now.state, results
		}
	}
}

// look reads what the calls have done to the page, and learns the cookies that come with that as secrets.
func (s *Session) look(ctx context.Context) check.Pending {
	pending := s.page.Look(ctx)
	for _, cookie := range s.page.SeenCookies() {
		s.engine.masker.AddCookie(cookie.Value)
	}
	return pending
}

// waitsFor returns what a call is waited for besides its checks. It keeps the call's effects and last reading up to date.
func (s *Session) waitsFor(c *Call) func(reading) bool {
	call := &c.known
	rest := check.Rest{Within: check.DefaultWithin, Timeout: s.timeout(), OfPage: true}
	return func(now reading) bool {
		rest.See(now.elapsed, now.pending)
		if c.intent.OnReading != nil {
			c.intent.OnReading(now.state, now.pending)
		}
		if call.After = now.state; c.invocation != nil {
			call.Effects = c.invocation.Effects()
		}
		write, open := rest.OpenWrite()
		call.OpenWrite = write.What
		failure, failed := call.WriteFinding()
		switch {
		case open:
			return rest.Busy()
		case failed && failure.Severity == witness.Critical, call.Retrying(), len(s.idleFindings(*call)) > 0:
			// It may yet be tried again, or land late. A retry may have begun since the pending work was read.
			return rest.Patient()
		default:
			// "No change" must not be said while the call's own work may yet bring one.
			unseen := !call.ReadOnly && !call.Effects.Any() && len(call.Before.Changes(call.After)) == 0
			// Nor must ok, while it may yet send a write that is then blocked. What only animates the page is not waited for.
			mayWrite := c.onTrust && (len(call.Effects.Page)+len(call.Effects.Passing)+len(call.Effects.Looks) == 0 || now.hasScriptDue())
			// A script that animates a part mostly removes or adds it at the end.
			animating := len(call.Effects.Looks) > 0 && len(call.Effects.Page) == 0 &&
				slices.ContainsFunc(now.pending.Work, func(w check.Work) bool { return w.Kind == check.Frame })
			return (c.intent.AtRest || unseen || mayWrite || animating || onlyMoved(call.Effects)) && rest.Busy()
		}
	}
}

// onlyMoved reports whether the address is all that has changed, as it is before a router has drawn the next view.
func onlyMoved(e witness.Effects) bool { return len(e.Page) == 1 && e.Page[0].Role == "address" }

// awaitRest waits for the work that earlier calls have left, or the checks of the next one would count it.
func (s *Session) awaitRest(ctx context.Context, checks []check.Check) {
	s.page.AwaitLoad(ctx)
	if len(checks) == 0 || !slices.ContainsFunc(s.followed, func(c *Call) bool { return c.invocation.Busy() }) {
		return
	}
	rest, began := check.Rest{Within: check.DefaultWithin - s.history.idleFor(), Timeout: s.timeout()}, time.Now()
	for next := (rereads{}); ; {
		if rest.See(time.Since(began), s.look(ctx)); !rest.Busy() || !next.wait(ctx) {
			return
		}
	}
}

// runTimersForward has the calls' timers fire now, one by one, so that a run sees their writes without waiting for them.
func (s *Session) runTimersForward(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, s.timeout())
	defer cancel()
	for next := (rereads{}); s.page.Err() == nil; {
		work := s.look(ctx).Work
		// A timer that is run while a request is open may be that request's timeout.
		open := slices.ContainsFunc(work, func(w check.Work) bool { return w.Kind == check.OpenWrite || w.Kind == check.Task })
		if !open && !slices.ContainsFunc(work, func(w check.Work) bool { return w.Kind == check.Timer && w.Due < forwardedTimers }) {
			return
		}
		if (open || !s.page.RunTimerForward(ctx, forwardedTimers)) && !next.wait(ctx) {
			return
		}
	}
}
