package engine

import (
	"cmp"
	"context"
	"errors"

	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/judge"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

// ErrInterrupted ends a run whose steps were cut short.
var ErrInterrupted = errors.New("the run was interrupted")

// Finish makes the contract's final checks, ends the run and closes the session. Only the first ending counts.
func (s *Session) Finish(ctx context.Context) error {
	return s.end(func() record.Checked {
		// An engine that closes finishes the sessions that steps still drive.
		if s.history.stepsLeft() {
			return s.aborted(ErrInterrupted)
		}
		checked := s.finalChecks(ctx, record.PhaseEnd)
		s.shootIfFailed(checked.Findings)
		if s.mode == stepsMode && len(s.followed) > 0 {
			s.runTimersForward(ctx)
		}
		return checked
	})
}

// Stop ends the run without its remaining checks, which are recorded as not run.
func (s *Session) Stop(stepsLeft []scenarios.Step) error {
	return s.end(func() record.Checked { return s.skippedChecks(stepsLeft) })
}

// Abort ends the run as inconclusive, for a reason that is not the site's tools.
func (s *Session) Abort(reason error) error {
	return s.end(func() record.Checked { return s.aborted(reason) })
}

func (s *Session) aborted(reason error) record.Checked {
	class := witness.HarnessError
	if errors.Is(reason, errNoCommands) {
		class = witness.ObservationUnavailable
	}
	checked := s.skippedChecks(s.history.stepsUnchecked(s.Scenario.Steps))
	checked.Findings = append(checked.Findings,
		witness.Finding{Class: class, Severity: witness.Critical, Message: reason.Error(), Hint: problem.Hint(reason),
			Location: witness.LocationOf(reason)})
	return checked
}

func (s *Session) end(lastChecks func() record.Checked) (err error) {
	s.ending.Do(func() {
		<-s.ready
		s.mu.Lock()
		s.closing = true
		s.mu.Unlock()
		s.stop()
		s.work.Wait()
		defer s.release()

		checked := lastChecks()
		checked.Findings = append(checked.Findings, s.serverFindings()...)
		s.reviewCalls(nil, true)
		s.listTools()
		s.history.add(checked.Checks, checked.Findings)
		s.shootIfFailed(checked.Findings)
		_, unrecorded := s.Record(witness.System, checked)
		s.tearDown()
		if s.mode == stepsMode {
			s.recordContract(false)
		}
		if s.hooks.Closing != nil && s.page != nil {
			s.hooks.Closing(s)
		}
		verdict, results := s.history.conclusion()
		_, err = s.Record(witness.System, record.RunEnded{Verdict: verdict, Grade: judge.Grade(results)})
		err = cmp.Or(unrecorded, err)
	})
	return err
}

func (s *Session) release() {
	s.stop()
	if s.handover.keepsPage {
		return
	}
	// Closing fails only where the browser has gone already.
	if s.page != nil {
		_ = s.page.Close()
	}
	if s.served != nil {
		s.served.Close()
	}
	if !s.attended || s.mode != liveMode {
		s.engine.mu.Lock()
		defer s.engine.mu.Unlock()
		delete(s.engine.sessions, s.Scope.Session)
	}
}

// Reset finishes the session and opens a fresh one on the same scenario, under the same id.
func (s *Session) Reset(ctx context.Context, actor witness.Actor) error {
	if err := s.Finish(ctx); err != nil {
		return err
	}
	_, err := s.engine.OpenLiveAs(ctx, actor, s.Scenario, s.Scope.Session)
	return err
}

// Drive says that steps drive the session, so that it cannot pass before the last of them is made.
func (s *Session) Drive() { s.history.drive(len(s.Scenario.Steps)) }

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
	_, err := s.Record(witness.System, record.Checked{Phase: record.PhaseStep, Checks: results})
	return err
}

// StepMade counts a step as made, so that an abort knows which checks are left.
func (s *Session) StepMade() { s.history.stepMade() }
