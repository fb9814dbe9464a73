package probe

import (
	"context"
	"net/url"
	"slices"
	"time"

	"crosscheck/runner/browser"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/wake"
	"crosscheck/runner/network"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/judge"
	"crosscheck/witness/origin"
	"crosscheck/witness/probe"
)

// Backends send no event when a write is applied.
const reread = 100 * time.Millisecond

// baseline is what a step does without faults.
type baseline struct {
	result   judge.Call
	requests []network.Outgoing
	// others are the write requests that the page and the observers sent meanwhile.
	others          []network.Outgoing
	writesElsewhere bool
	// bySocket says that it writes by a socket message, which no fault can reach.
	bySocket bool
	// prompt says that all it changes was there as it ended.
	prompt bool
	// pushed says that a server sent the page a message meanwhile, which a slow response would come after.
	pushed     bool
	transition probe.Transition
	effect     probe.Effect
}

// writes is false for a step that is meant to fail, and for a read-only tool that merely asks by POST.
func (k baseline) writes() bool {
	beacon := slices.ContainsFunc(k.result.Effects.Requests, func(r witness.Request) bool { return r.Beacon && !r.ThirdParty })
	// Any answer may renew a cookie.
	stored := k.result.Effects.StorageIn(witness.LocalStorage, witness.SessionStorage, witness.IndexedDB)
	traces := len(k.requests) > 0 || len(stored) > 0 || beacon || k.bySocket
	return k.result.Status == witness.StatusOK && (k.transition.Changed() || k.result.Wrote() && traces)
}

// leavesBrowser reports whether the step's write reached a backend, or may have.
func (k baseline) leavesBrowser() bool {
	return k.effect.Backend || k.bySocket || k.result.Wrote() && slices.ContainsFunc(k.result.Effects.Requests,
		func(r witness.Request) bool { return !r.ThirdParty })
}

// watch makes a step of the first run.
func (p *prober) watch(ctx context.Context, s *engine.Session, step int, call engine.Intent) (result judge.Call, err error) {
	k := &p.baselines[step]
	if k.transition.Before, err = read(ctx, s); err != nil {
		return result, err
	}
	if p.first == nil {
		p.first = &k.transition.Before
	}
	injection, err := s.Tab().Faults().Arm(ctx, browser.Fault{Tool: call.Tool, APIs: p.observedURLs()})
	if err != nil {
		return result, err
	}
	defer injection.Disarm()
	pace, began := pace{injection: injection}, time.Now()
	call.OnReading = pace.see
	if k.result, err = s.Make(ctx, call); err != nil {
		return k.result, err
	}
	if k.result.Wrote() && !k.result.Stops {
		// Nothing is known yet of what to wait for, and a late write must not be put down to the next step.
		if err := pace.waitOut(ctx, s, p.within(step)); err != nil {
			return k.result, err
		}
	}
	k.requests, k.others = injection.Writes(), injection.Others()
	k.bySocket = k.result.Wrote() && (probe.WritesBySocket(k.result.Effects) || probe.WritesBySocket(injection.Effects()))
	k.writesElsewhere = slices.ContainsFunc(k.requests, func(r network.Outgoing) bool {
		return origin.Of(r.URL) != origin.Of(s.URL())
	})
	k.transition.After, err = read(ctx, s)
	k.effect, k.prompt = probe.Learn(k.transition, k.transition), pace.wasPrompt(s, k)
	k.pushed = s.Tab().Faults().LastPush().After(began)
	if step == len(p.baselines)-1 {
		_, final, unread := s.Contract().Glance(ctx)
		p.finalHeldAtOnce = unread == nil && !slices.ContainsFunc(final, func(r witness.CheckResult) bool {
			return r.Outcome != witness.Held
		})
	}
	return k.result, err
}

// rerun is a run after the first.
type rerun struct {
	*prober
	start *probe.Start
	// second says that the effects are still the first run's, ids and times included.
	second bool
}

// begin reads the state before a step.
func (r *rerun) begin(ctx context.Context, s *engine.Session) (probe.Transition, error) {
	state, err := read(ctx, s)
	if r.start == nil {
		r.start = &probe.Start{First: *r.first, This: state}
	}
	return probe.Transition{Start: *r.start, Before: state}, err
}

// confirm makes a step of the second run, which tells a step's effect from the ids and times of one run.
func (r *rerun) confirm(ctx context.Context, s *engine.Session, step int, call engine.Intent) (judge.Call, error) {
	result, transition, err := r.repeat(ctx, s, step, call)
	r.baselines[step].effect = probe.Learn(r.baselines[step].transition, transition)
	return result, err
}

// repeat makes a step without a fault, and waits for its write.
func (r *rerun) repeat(ctx context.Context, s *engine.Session, step int,
	call engine.Intent) (result judge.Call, t probe.Transition, err error) {
	if t, err = r.begin(ctx, s); err != nil {
		return result, t, err
	}
	if result, err = s.Make(ctx, call); err != nil || result.Stops {
		return result, t, err
	}
	return result, t, r.awaitEffect(ctx, s, step, r.baselines[step].effect, &t)
}

// awaitEffect reads the state into t.After until it shows a step's effect, for as long as a write may be late.
func (r *rerun) awaitEffect(ctx context.Context, s *engine.Session, step int, effect probe.Effect,
	t *probe.Transition) (err error) {
	k := r.baselines[step]
	for began := time.Now(); ; wake.Sleep(ctx, reread) {
		late := time.Since(began) >= r.within(step)
		if t.After, err = read(ctx, s); err != nil || late {
			return err
		}
		extent := effect.In(*t).Extent
		if extent == probe.Once || extent == probe.Invisible || r.second && k.prompt && t.Covers(k.transition) {
			return nil
		}
	}
}

// within is the longest that the contract lets a step's write take.
func (p *prober) within(step int) time.Duration {
	s := p.scenario.Steps[step]
	checks := slices.Concat(s.Expect, policyOf(p.scenario, s.Call).Expect, p.scenario.Expect)
	if len(checks) == 0 {
		return check.DefaultWithin
	}
	var longest time.Duration
	for _, c := range checks {
		longest = max(longest, c.Within)
	}
	return longest
}

func policyOf(scenario *scenarios.Scenario, tool string) scenarios.ToolPolicy {
	if policy, ok := scenario.Tools[tool]; ok {
		return policy
	}
	return scenario.Tools[witness.BaseName(tool)]
}

func read(ctx context.Context, s *engine.Session) (probe.State, error) {
	seen, err := s.State().Observe(ctx)
	if err != nil {
		return probe.State{}, err
	}
	return stateOf(s, seen)
}

func stateOf(s *engine.Session, seen witness.Observation) (probe.State, error) {
	site, err := url.Parse(s.URL())
	if err != nil {
		return probe.State{}, err
	}
	return probe.StateOf(seen, site.Host), nil
}
