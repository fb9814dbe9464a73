package engine

import (
	"cmp"
	"context"
	"slices"
	"time"

	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/judge"
	"crosscheck/witness/record"
)

// see records a reading if it shows anything new.
func (s *Session) see(state witness.Observation) { s.tellAll(s.stateNews(state)) }

// stateNews keeps a reading, and returns the entry that is owed for it if it shows anything new.
func (s *Session) stateNews(state witness.Observation) []record.Payload {
	if !s.history.see(state) {
		return nil
	}
	s.learnPage()
	return []record.Payload{record.Observed{State: state}}
}

// tellAll records what has been seen.
func (s *Session) tellAll(seen []record.Payload) {
	for _, payload := range seen {
		s.tell(witness.System, payload)
	}
	if len(seen) > 0 {
		s.stateChanged.Fire()
	}
}

// readBefore reads the state that checks will compare with, and waits for the roots that they need.
func (s *Session) readBefore(ctx context.Context, checks []check.Check) witness.Observation {
	s.noteTools() // the call may take them away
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
		given[i].Brief = given[i].HoldsFor == 0
	}
	s.observers.LearnCookies(ctx)
	state, results := s.verify(ctx, given, check.Evidence{}, nil)
	s.history.begin(state)
	s.see(state)
	s.tellAll(s.pageNews(ctx))
	if s.mode == stepsMode {
		s.recordContract(true)
	}
	if len(given) == 0 {
		return true, nil
	}
	findings := s.weighed(judge.Given(results))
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
		state, run.Results = s.verify(ctx, run.Checks, check.Evidence{Before: run.Start}, nil)
		s.see(state)
	}
	checked := record.Checked{Phase: phase, Checks: run.Results, Findings: run.Findings()}
	results, findings := s.judgePolicies(ctx, run)
	checked.Checks, checked.Findings = append(checked.Checks, results...), append(checked.Findings, findings...)
	if phase == record.PhaseEnd {
		checked.Findings = append(checked.Findings, s.unusedRules()...)
		if s.mode == stepsMode {
			checked.Findings = append(checked.Findings, judge.LegacyTools(s.pastTools())...)
		}
	}
	checked.Findings = s.weighed(checked.Findings)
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
