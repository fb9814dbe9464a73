package engine

import (
	"cmp"
	"context"
	"slices"
	"time"

	"crosscheck/runner/wake"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/judge"
	"crosscheck/witness/record"
	"crosscheck/witness/reply"
)

// rereads spaces the readings of something pending at growing intervals, since backends send no event when a write lands.
type rereads struct{ pause time.Duration }

// wait returns when the next reading is due. It reports false if ctx ended first.
func (r *rereads) wait(ctx context.Context) bool {
	const shortest, longest = 20 * time.Millisecond, 250 * time.Millisecond
	r.pause = min(max(2*r.pause, shortest), longest)
	return wake.Sleep(ctx, r.pause)
}

// see records a reading if it shows anything new.
func (s *Session) see(state witness.Observation) {
	if s.history.see(state) {
		s.tell(witness.System, record.Observed{State: state})
		s.stateChanged.Fire()
	}
}

// verify reads the state until every check has its result, and returns the last reading with them.
// The first reading is taken even if ctx has ended: a call that was cancelled may still have had an effect.
func (s *Session) verify(ctx context.Context, checks []check.Check, before witness.Observation, said reply.Reply) (witness.Observation, []witness.CheckResult) {
	watches, began := make([]*check.Watch, len(checks)), time.Now()
	var next rereads
	for {
		elapsed := time.Since(began)
		state := s.observers.Read(context.WithoutCancel(ctx))
		evidence, done, results := check.Evidence{Before: before, After: state, Reply: said}, true, []witness.CheckResult{}
		for i := range checks {
			if s.screen(&checks[i], evidence) || watches[i] == nil {
				watches[i] = check.NewWatch(checks[i])
			}
			done = watches[i].See(elapsed, evidence) && done
			results = append(results, watches[i].Result())
		}
		if done || !next.wait(ctx) {
			return state, results
		}
	}
}

// readBefore reads the state that checks will compare with, and waits for the roots that they need.
func (s *Session) readBefore(ctx context.Context, checks []check.Check) witness.Observation {
	var needed []check.Check
	for _, c := range checks {
		if c.Relative() {
			needed = append(needed, c)
		}
	}
	next, began := rereads{}, time.Now()
	for {
		state := s.observers.Read(ctx)
		lacking := slices.ContainsFunc(needed, func(c check.Check) bool {
			return state.Reading(c.Path.Root()).Unavailable != "" && time.Since(began) < c.Within
		})
		if !lacking || !next.wait(ctx) {
			return state
		}
	}
}

// Begin takes the first reading, and reports whether all that the scenario gives as its start holds.
func (s *Session) Begin(ctx context.Context) (bool, error) {
	if err := s.takeTurn(ctx); err != nil {
		return false, err
	}
	defer s.yieldTurn()
	s.settleSurface(ctx)
	given := s.resolve(s.Scenario.Given)
	for i := range given {
		// No call has been made whose late write could break it.
		given[i].HoldsFor = max(given[i].HoldsFor, time.Nanosecond)
	}
	s.observers.LearnCookies(ctx)
	state, results := s.verify(ctx, given, nil, reply.Reply{})
	s.history.begin(state)
	s.see(state)
	if len(given) == 0 {
		return true, nil
	}
	findings := judge.Given(results)
	s.history.add(nil, findings)
	s.shootIfFailed(findings)
	_, err := s.Record(witness.System, record.Checked{Phase: record.PhaseGiven, Checks: results, Findings: findings})
	return witness.VerdictOf(findings) == witness.Passed, err
}

// CheckNow holds a live session to the contract's final checks, without ending it.
func (s *Session) CheckNow(ctx context.Context, actor witness.Actor) (record.Checked, error) {
	if err := s.usable(); err != nil {
		return record.Checked{}, err
	}
	if err := s.takeTurn(ctx); err != nil {
		return record.Checked{}, err
	}
	defer s.yieldTurn()
	checked := s.finalChecks(ctx, record.PhaseNow)
	_, err := s.Record(actor, checked)
	return checked, err
}

func (s *Session) finalChecks(ctx context.Context, phase record.Phase) record.Checked {
	run := s.history.run()
	run.Checks = s.resolve(s.Scenario.Expect)
	// Blame makes the final checks on every call's readings too.
	for i := range run.Checks {
		for _, call := range run.Calls {
			s.screen(&run.Checks[i], check.Evidence{Before: call.Before, After: call.After})
		}
	}
	if s.mode == liveMode {
		// Late writes have had the time since the last call to land.
		for i := range run.Checks {
			run.Checks[i].Within = max(0, run.Checks[i].Within-s.history.idleFor())
		}
	}
	if len(run.Checks) > 0 || phase == record.PhaseNow {
		var state witness.Observation
		state, run.Results = s.verify(ctx, run.Checks, run.Start, reply.Reply{})
		s.see(state)
	}
	checked := record.Checked{Phase: phase, Checks: run.Results, Findings: run.Findings()}
	results, findings := s.judgePolicies(ctx, run)
	checked.Checks, checked.Findings = append(checked.Checks, results...), append(checked.Findings, findings...)
	if s.mode == liveMode && phase == record.PhaseEnd {
		for _, step := range s.Scenario.Steps[s.history.stepsFollowed():] {
			checked.Checks = append(checked.Checks, notRun(step.Expect, "nobody made the step that calls "+step.Call)...)
		}
	}
	return checked
}

func (s *Session) skippedChecks(stepsLeft []scenarios.Step) record.Checked {
	checked := record.Checked{Phase: record.PhaseEnd}
	for _, step := range stepsLeft {
		checked.Checks = append(checked.Checks, notRun(step.Expect, "the run stopped before "+cmp.Or(step.Call, string(step.Act)))...)
	}
	checked.Checks = append(checked.Checks, notRun(s.Scenario.Expect, "the run stopped early")...)
	_, findings := s.history.soFar()
	checked.Checks = append(checked.Checks, s.Scenario.Policies.NotRun(findings, "the run stopped early")...)
	return checked
}

func notRun(checks []check.Check, why string) []witness.CheckResult {
	var results []witness.CheckResult
	for _, c := range checks {
		results = append(results, c.NotRun(why))
	}
	return results
}
