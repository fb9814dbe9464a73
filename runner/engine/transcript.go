package engine

import (
	"context"
	"fmt"
	"slices"

	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/judge"
	"crosscheck/witness/problem"
)

// Transcript hands read the run's calls so far, unmasked, with a reading at rest. No call leaves until read returns.
func (s *Session) Transcript(ctx context.Context, read func(judge.Run, witness.Observation) error) error {
	return s.turn.run(ctx, func() error {
		// A toast must be gone by then, or it would be taken for an effect.
		rest := check.Rest{Within: forwardedTimers, Timeout: timeoutOf(s.Scenario), OfPage: true}
		now, _ := s.state.verify(ctx, nil, check.Evidence{}, func(now reading) bool {
			rest.See(now.elapsed, now.pending)
			return rest.Busy()
		})
		s.followUps.review(nil, false)
		run := s.history.run()
		if len(run.Calls) >= judgedCalls {
			return problem.New(fmt.Errorf("a recording takes fewer than %d calls", judgedCalls),
				"reset the session and make only the calls that matter")
		}
		run.Calls = slices.Clone(run.Calls)
		return read(run, now)
	})
}
