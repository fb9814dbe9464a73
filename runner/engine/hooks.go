package engine

import (
	"context"

	"crosscheck/runner/browser"
	"crosscheck/runner/network"
	"crosscheck/runner/observe"
)

// Hooks let a driver guard a session from its first request to its last. They make no calls.
type Hooks struct {
	// Bounds say where the session may go. Add to them with And.
	Bounds network.Bounds
	// Allow adds to the engine's Allow, for this session alone.
	Allow []string
	// Pace, if set, spaces out the observers' requests.
	Pace *observe.Pace
	// Page is handed the session's page before Blank. Only whoever opens a session can script its page.
	Page func(*browser.Context)
	// Blank is called before the site is opened, and Loaded between that and the setup. An error ends the run as inconclusive.
	Blank, Loaded func(context.Context, *Session) error
	// Closing is called after the teardown and before the verdict, however the run ended, if it had a page.
	Closing func(*Session)
}

func (s *Session) hook(ctx context.Context, call func(context.Context, *Session) error) error {
	if call == nil {
		return nil
	}
	return call(ctx, s)
}
