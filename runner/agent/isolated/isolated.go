// Package isolated opens a copy of a session that cannot reach the site, in which any tool may be tried without
// approval. Users know it as a sealed fork. Call Open, and stop the session that it returns when you are done.
package isolated

import (
	"context"
	"fmt"
	"slices"

	"crosscheck/runner/engine"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/incident/recovery"
	"crosscheck/witness/judge"
)

// Open opens a fork of live in the state of original, and lists where its state differs from that.
// The fork takes the original's cookies and storage, and is served the page that the original received, so only the
// writes that were kept in the page's memory are repeated.
func Open(ctx context.Context, actor witness.Actor, live *engine.Session, name string,
	original engine.Copy) (*engine.Session, []string, error) {
	scenario := live.Scenario.InSealedFork()
	scenario.Site = scenarios.Site{Label: scenario.Site.Label, URL: original.Browser.URL}
	session, err := live.OpenFork(ctx, actor, engine.Fork{Name: name, Scenario: scenario, Sealed: &original.Browser})
	if err != nil {
		return nil, nil, err
	}
	var state witness.Observation
	results, err := session.Repeat(ctx, original.InPage)
	if err == nil {
		state, err = session.State().Observe(ctx)
	}
	if err != nil {
		_ = session.Stop(nil) // a ledger that fails here fails the next entry too
		return nil, nil, err
	}
	diverged := recovery.Diverged(original.State, state, false)
	return session, slices.Concat(original.Browser.Uncopied, FailedReplays(results), diverged), nil
}

// FailedReplays names the calls that did not work when they were made again.
func FailedReplays(replayed []judge.Call) (failed []string) {
	for _, result := range replayed {
		if result.Status != witness.StatusOK {
			failed = append(failed, fmt.Sprintf("%s (replayed: %s)", result.Tool, result.Status))
		}
	}
	return failed
}
