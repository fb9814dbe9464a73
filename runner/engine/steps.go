package engine

import (
	"context"

	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/judge"
	"crosscheck/witness/record"
)

// Drive says that steps drive the session, so that it cannot pass before the last of them is made.
func (s *Session) Drive() { s.history.drive(len(s.Scenario.Steps)) }

// StepMade counts a step as made, so that an abort knows which checks are left.
func (s *Session) StepMade() { s.history.stepMade() }

// LeaveOut records that a step's checks did not run. They decide no verdict, as the run may do without the step.
func (s *Session) LeaveOut(step scenarios.Step, why string) error {
	results := notRun(step.Expect, why)
	if len(results) == 0 {
		return nil
	}
	for i := range results {
		if results[i].Severity == witness.Critical {
			results[i].Severity = witness.Warning
		}
	}
	s.history.checkedStep()
	_, err := s.log.Record(witness.System, record.Checked{Phase: record.PhaseStep, Checks: results})
	return err
}

// Perform makes a step that is no call, and its checks. Only what an operator wrote comes here.
func (s *Session) Perform(ctx context.Context, step scenarios.Step) error {
	return s.turn.run(ctx, func() error {
		if !s.contract.awaitLateEffects(ctx) {
			return ctx.Err()
		}
		s.followUps.awaitRest(ctx, step.Expect)
		before := s.state.readBefore(ctx, step.Expect)
		s.followUps.review(before, false)
		s.history.begin(before)
		s.history.interrupt(judge.Moment{State: before, Surface: s.tools.settleSurface(ctx)})
		act := s.tab.page.FollowAct(ctx)
		defer act.Release()
		if err := s.acts.makeOne(ctx, step); err != nil {
			return err
		}
		act.Settle(ctx)
		s.writes.count.Add(1)
		s.variables.awaitSaves(ctx, step, judge.Call{})
		state, results := s.state.verify(ctx, s.variables.resolve(step.Expect), check.Evidence{Before: before}, nil)
		s.state.see(state)
		s.variables.save(step, judge.Call{After: state})
		if len(results) == 0 {
			return nil
		}
		findings := s.reporter.complete(judge.Unblamed(results))
		s.history.add(results, findings)
		s.history.checkedStep()
		s.screenshots.takeIfFailed(findings)
		_, err := s.log.Record(witness.System, record.Checked{Phase: record.PhaseStep, Checks: results, Findings: findings})
		return err
	})
}
