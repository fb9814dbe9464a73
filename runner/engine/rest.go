package engine

import (
	"slices"

	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/judge"
)

// waitsFor returns whether a call's result waits for another reading, besides those that its checks ask for. It keeps
// the call's effects and last reading up to date.
func (c *Call) waitsFor() func(reading) bool {
	call := &c.known
	rest := check.Rest{Within: check.DefaultWithin, Timeout: timeoutOf(c.session.Scenario), OfPage: true}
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
		switch {
		case open:
			return rest.Busy()
		case c.mayYetSucceed():
			return rest.Patient()
		default:
			return c.needsRest(now) && rest.Busy()
		}
	}
}

// mayYetSucceed reports whether the call looks wrong, but its write may be tried again or arrive late. A retry may have
// begun since the pending work was read.
func (c *Call) mayYetSucceed() bool {
	failure, failed := c.known.WriteFinding()
	return failed && failure.Severity == witness.Critical || c.known.Retrying() ||
		len(c.session.contract.idleFindings(c.known)) > 0
}

// needsRest reports whether there is a reason to wait for the call's timers, frames and animations.
func (c *Call) needsRest(now reading) bool {
	effects := c.known.Effects
	return c.intent.AtRest ||
		showsNoChangeYet(&c.known) ||
		c.hold.on && mayYetWrite(effects, now) ||
		isAnimating(effects, now) ||
		onlyMoved(effects)
}

// showsNoChangeYet reports whether a call that may write has changed nothing so far. "No change" must not be said while
// its own work may yet bring one.
func showsNoChangeYet(call *judge.Call) bool {
	return !call.ReadOnly && !call.Effects.Any() && len(call.Before.Changes(call.After)) == 0
}

// mayYetWrite reports whether pending work may send a write. If that is then blocked, the call must not have said ok.
// What only animates the page is not waited for.
func mayYetWrite(e witness.Effects, now reading) bool {
	return len(e.Page)+len(e.Passing)+len(e.Looks) == 0 || now.hasScriptDue()
}

// isAnimating reports whether a script is animating a part of the page, which it mostly removes or adds at the end.
func isAnimating(e witness.Effects, now reading) bool {
	return len(e.Looks) > 0 && len(e.Page) == 0 &&
		slices.ContainsFunc(now.pending.Work, func(w check.Work) bool { return w.Kind == check.Frame })
}

// onlyMoved reports whether the address is all that has changed, as it is before a router has drawn the next view.
func onlyMoved(e witness.Effects) bool { return len(e.Page) == 1 && e.Page[0].Role == "address" }
