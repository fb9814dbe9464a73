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
	// Writing, if set, is told of each write of the page, and of its first socket or shared worker. It must not wait.
	Writing func()
	// OnlyReads has the session stopped once Writing has been told, before anything leaves.
	OnlyReads bool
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

func (s *Session) watchWrites(ctx context.Context) error {
	if s.hooks.Writing == nil {
		return nil
	}
	if s.hooks.OnlyReads {
		if err := s.page.MuteSockets(ctx); err != nil {
			s.mayWrite() // an older browser cannot keep the session to reading
			return err
		}
	}
	_, err := s.page.Block(ctx, func(r browser.Outgoing) bool { return r.Writes && !s.mayWrite() })
	return err
}

// mayWrite announces a write. A session that only reads has its call cancelled before the page learns that its request
// has failed, so no tool is blamed for that.
func (s *Session) mayWrite() bool {
	if s.hooks.Writing != nil {
		s.hooks.Writing()
	}
	if s.hooks.OnlyReads {
		s.stop()
	}
	return !s.hooks.OnlyReads
}
