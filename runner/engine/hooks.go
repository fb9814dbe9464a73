package engine

import (
	"context"

	"crosscheck/runner/network"
)

// Hooks let a driver guard a session from its first request to its last. They use its page and observers, and make no calls.
type Hooks struct {
	// Bounds say where the session may go. Add to them with And.
	Bounds network.Bounds
	// Allow adds to the engine's Allow, for this session alone.
	Allow []string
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
