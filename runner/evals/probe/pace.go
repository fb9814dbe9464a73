package probe

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"time"

	"crosscheck/runner/browser"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/wake"
	"crosscheck/runner/network"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/probe"
)

// The first run waits out all that the contract allows, and so learns which steps are prompt: all that they change is
// there as they end. Later runs wait for such a step's effect only until they see it.

const (
	// promptness is how long after the first reading a prompt step's effect may show, as a page needs a frame or two.
	promptness = 70 * time.Millisecond
	// briefWithin is how long a final check that fails is read again, where every effect has already been waited for.
	briefWithin = 300 * time.Millisecond
)

// pace follows the readings that are taken after a call of the first run.
type pace struct {
	injection *browser.Injection
	// began is when the first was taken, and busy the last one by which the call may have reached a server.
	began, busy time.Time
	// sent counts the call's requests and socket messages.
	sent  int
	early witness.Observation
}

func (p *pace) see(state witness.Observation, pending check.Pending) {
	now := time.Now()
	if p.began.IsZero() {
		p.began, p.busy = now, now
	}
	effects := p.injection.Effects()
	underWay := slices.ContainsFunc(pending.Work, func(w check.Work) bool {
		return w.Kind == check.OpenWrite || w.Kind == check.Task || w.Kind == check.SlowRead
	})
	if sent := len(effects.Requests) + len(effects.Messages); underWay || sent != p.sent {
		p.busy, p.sent = now, sent
	}
	if now.Sub(p.began) <= promptness {
		p.early = state
	}
}

// waitOut waits for as long as the call's write may be late. The time that its checks have already waited counts.
func (p *pace) waitOut(ctx context.Context, s *engine.Session, within time.Duration) (err error) {
	if p.began.IsZero() {
		p.began, p.busy = time.Now(), time.Now()
	}
	if left := min(promptness, within) - time.Since(p.began); left > 0 && wake.Sleep(ctx, left) {
		p.early, err = s.State().Observe(ctx)
	}
	wake.Sleep(ctx, within-time.Since(p.busy))
	return err
}

// wasPrompt is false for a write that no observer shows, since nothing tells when it has been applied.
func (p *pace) wasPrompt(s *engine.Session, k *baseline) bool {
	early, err := stateOf(s, p.early)
	queued := slices.ContainsFunc(k.result.Effects.Requests, func(r witness.Request) bool {
		return r.Status == http.StatusAccepted
	})
	return err == nil && !queued && early.Same(k.transition.After) && (k.transition.Changed() || !k.result.Wrote())
}

// allPrompt reports whether nothing that the final checks read came late in the first run. A click or another act is
// not watched, so its effect may have.
func (p *prober) allPrompt() bool {
	return p.finalHeldAtOnce && !slices.ContainsFunc(p.baselines, func(k baseline) bool { return !k.prompt })
}

// withoutHold returns checks that pass once the page is at rest, and do not go on watching for a late write.
func withoutHold(checks []check.Check) []check.Check {
	checks = slices.Clone(checks)
	for i, c := range checks {
		if c.HoldsFor == 0 {
			checks[i].HoldsFor = time.Nanosecond // zero stands for the default
		}
	}
	return checks
}

// withoutLateWatch returns the scenario with no wait for late writes in its first steps, where the first run showed
// that they are prompt.
func (p *prober) withoutLateWatch(scenario scenarios.Scenario, steps int) *scenarios.Scenario {
	scenario.Steps = slices.Clone(scenario.Steps)
	for step := range steps {
		if p.baselines[step].prompt {
			scenario.Steps[step].Expect = withoutHold(scenario.Steps[step].Expect)
		}
	}
	if steps == len(scenario.Steps) && p.allPrompt() {
		scenario.Expect, scenario.Tools = withoutHold(scenario.Expect), maps.Clone(scenario.Tools)
		for name, policy := range scenario.Tools {
			policy.Expect = withoutHold(policy.Expect)
			scenario.Tools[name] = policy
		}
	}
	return &scenario
}

// withShortWait returns final checks that soon give up.
func withShortWait(checks []check.Check) []check.Check {
	checks = slices.Clone(checks)
	for i, c := range checks {
		checks[i].Within = min(c.Within, briefWithin)
	}
	return checks
}

// awaitOutcome waits for the effect of the step with the fault, and then as long again in case it is applied twice.
// It skips the second wait if the effect is there and the page is idle and has sent nothing again.
func (a *attempt) awaitOutcome(ctx context.Context, s *engine.Session, injection *browser.Injection, t *probe.Transition) error {
	k, within := a.baselines[a.step], a.within(a.step)
	sentOnce := func() bool {
		return k.prompt && !k.bySocket && a.seen.Fault != probe.RequestFails && !a.seen.MadeAgain && !k.sentAgain(injection)
	}
	awaited, end := k.effect, time.Now().Add(2*within)
	if a.seen.Fault == probe.ResponseLost && sentOnce() {
		// A page that got no answer has nothing to show.
		awaited = awaited.Without(a.showsOnlyThePage)
	}
	if err := a.awaitEffect(ctx, s, a.step, awaited, t); err != nil {
		return err
	}
	whole := k.effect.In(*t).Extent
	if whole == probe.Once || whole == probe.Invisible || time.Until(end) < within {
		end = time.Now().Add(within)
	}
	if extent := awaited.In(*t).Extent; sentOnce() && whole != probe.Invisible &&
		(extent == probe.Once || extent == probe.Invisible) {
		if s.Tab().Faults().SleepUnlessIdle(ctx, time.Until(end)); sentOnce() {
			return nil
		}
	}
	wake.Sleep(ctx, time.Until(end))
	return nil
}

// sentAgain reports whether the page has sent a write that it did not send in the first run, or may have.
func (k baseline) sentAgain(injection *browser.Injection) bool {
	among := func(requests []network.Outgoing, request network.Outgoing) bool {
		return slices.ContainsFunc(requests, func(r network.Outgoing) bool { return describe(r) == describe(request) })
	}
	writes := injection.Writes()
	return len(writes) > len(k.requests) ||
		slices.ContainsFunc(injection.Others(), func(r network.Outgoing) bool { return among(writes, r) || !among(k.others, r) })
}

// showsOnlyThePage is false for an observer that may ask a server.
func (p *prober) showsOnlyThePage(name string) bool {
	return slices.ContainsFunc(p.scenario.Observe, func(o scenarios.Observer) bool {
		return o.Name == name && !o.Kind.Backend() && o.Kind != scenarios.ObserveTool && o.Kind != scenarios.ObserveJS
	})
}
