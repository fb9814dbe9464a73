package engine

import (
	"context"
	"fmt"
	"slices"

	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/judge"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

// Transcript hands read the run's calls so far, unmasked, with a reading at rest. No call leaves until read returns.
func (s *Session) Transcript(ctx context.Context, read func(judge.Run, witness.Observation) error) error {
	return s.inTurn(ctx, func() error {
		// A toast must be gone by then, or it would be taken for an effect.
		rest := check.Rest{Within: forwardedTimers, Timeout: s.timeout(), OfPage: true}
		now, _ := s.verify(ctx, nil, check.Evidence{}, func(now reading) bool {
			rest.See(now.elapsed, now.pending)
			return rest.Busy()
		})
		s.reviewCalls(nil, false)
		run := s.history.run()
		if len(run.Calls) >= judgedCalls {
			return problem.New(fmt.Errorf("a recording takes fewer than %d calls", judgedCalls),
				"reset the session and make only the calls that matter")
		}
		run.Calls = slices.Clone(run.Calls)
		return read(run, now)
	})
}

const footprintScript = `({
	requests: performance.getEntriesByType('resource').filter((r) => ['fetch', 'xmlhttprequest'].includes(r.initiatorType)).map((r) => r.name),
	local: Object.keys(localStorage).sort(),
	session: Object.keys(sessionStorage).sort(),
})`

// Footprint is what the page says that it has used. The requests are URLs, of any method and once for each request.
type Footprint struct{ Requests, LocalKeys, SessionKeys []string }

// Footprint asks the page what it has fetched since it loaded, and which keys it has stored.
func (s *Session) Footprint(ctx context.Context) (Footprint, error) {
	said, err := s.page.Eval(ctx, footprintScript)
	texts := func(list value.Value) (all []string) {
		for _, item := range list.Items() {
			all = append(all, item.Str())
		}
		return all
	}
	return Footprint{texts(said.Get("requests")), texts(said.Get("local")), texts(said.Get("session"))}, err
}
