package engine

import (
	"context"

	"crosscheck/runner/browser"
	"crosscheck/scenarios"
	"crosscheck/witness"
)

// Hooks let a driver guard a session from its first request to its last. They use its page and observers, and make no calls.
type Hooks struct {
	// Blank is called before the site is opened, and Loaded between that and the setup. An error ends the run as inconclusive.
	Blank, Loaded func(context.Context, *Session) error
	// Closing is called after the teardown and before the verdict, however the run ended, if it had a page.
	Closing func(*Session)
	// WouldWrite, if set, keeps the session to reading: it is stopped at the page's first write, which does not leave,
	// or first socket. WouldWrite is told first, perhaps more than once, and must not wait.
	WouldWrite func()
}

// OpenWith is Open with hooks.
func (e *Engine) OpenWith(ctx context.Context, actor witness.Actor, scenario *scenarios.Scenario, hooks Hooks) (*Session, error) {
	s := e.newSession(scenario, newID())
	s.hooks = hooks
	return s.open(ctx, actor)
}

func (s *Session) hook(ctx context.Context, call func(context.Context, *Session) error) error {
	if call == nil {
		return nil
	}
	return call(ctx, s)
}

func (s *Session) blockWrites(ctx context.Context) error {
	if s.hooks.WouldWrite == nil {
		return nil
	}
	_, err := s.page.Block(ctx, func(r browser.Outgoing) bool {
		if r.Writes {
			s.stopWriter()
		}
		return r.Writes
	})
	return err
}

// stopWriter cancels the call under way before the page learns that its request has failed, so no tool is blamed for that.
func (s *Session) stopWriter() {
	if s.hooks.WouldWrite != nil {
		s.hooks.WouldWrite()
		s.stop()
	}
}
