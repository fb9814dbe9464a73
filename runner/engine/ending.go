package engine

import (
	"cmp"
	"context"
	"errors"

	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/judge"
	"crosscheck/witness/record"
)

// ErrInterrupted ends a run whose steps were cut short.
var ErrInterrupted = errors.New("the run was interrupted")

// Finish makes the contract's final checks, ends the run and closes the session. Only the first ending counts.
func (s *Session) Finish(ctx context.Context) error {
	return s.end(func() record.Checked {
		// An engine that closes finishes the sessions that steps still drive.
		if s.history.stepsLeft() {
			return s.contract.aborted(ErrInterrupted)
		}
		checked := s.contract.finalChecks(ctx, record.PhaseEnd)
		s.screenshots.takeIfFailed(checked.Findings)
		if s.mode == stepsMode && len(s.followUps.followed) > 0 {
			s.state.runTimersForward(ctx)
		}
		return checked
	})
}

// Stop ends the run without its remaining checks, which are recorded as not run.
func (s *Session) Stop(stepsLeft []scenarios.Step) error {
	return s.end(func() record.Checked { return s.contract.skippedChecks(stepsLeft) })
}

// Abort ends the run as inconclusive, for a reason that is not the site's tools.
func (s *Session) Abort(reason error) error {
	return s.end(func() record.Checked { return s.contract.aborted(reason) })
}

// end waits for the calls, records lastChecks, runs the teardown and records the verdict.
func (s *Session) end(lastChecks func() record.Checked) (err error) {
	s.ending.Do(func() {
		<-s.tab.ready
		s.life.close()
		defer s.release()

		checked := lastChecks()
		checked.Findings = append(checked.Findings, s.serverFindings()...)
		s.followUps.review(nil, true)
		s.tools.recordList()
		s.history.add(checked.Checks, checked.Findings)
		s.screenshots.takeIfFailed(checked.Findings)
		_, unrecorded := s.log.Record(witness.System, checked)
		s.acts.tearDown()
		if s.mode == stepsMode {
			s.stored.record(false)
		}
		if s.hooks.Closing != nil && s.tab.page != nil {
			s.hooks.Closing(s)
		}
		verdict, results := s.history.conclusion()
		_, err = s.log.Record(witness.System, record.RunEnded{Verdict: verdict, Grade: judge.Grade(results)})
		err = cmp.Or(unrecorded, err)
	})
	return err
}

func (s *Session) release() {
	s.life.stop()
	if s.handover.keepsPage {
		return
	}
	// Closing fails only where the browser has gone already.
	if s.tab.page != nil {
		_ = s.tab.page.Close()
	}
	if s.tab.served != nil {
		s.tab.served.Close()
	}
	if !s.attended || s.mode != liveMode {
		s.engine.unregister(s.Scope.Session)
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
