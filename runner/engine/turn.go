package engine

import (
	"context"
	"sync/atomic"
)

// turn is held from a call's first observation to its last, so that changes have one author.
type turn struct {
	tab *Tab

	held chan struct{}
	// taken wakes the watch for a script that spins.
	taken chan struct{}
	// active is the call that holds the turn.
	active atomic.Pointer[Call]
}

// take waits for the turn. Unless it fails, the caller must yield.
func (t *turn) take(ctx context.Context) error {
	select {
	case t.held <- struct{}{}:
		if ctx.Err() == nil {
			t.announce()
			return nil
		}
		t.yield()
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (t *turn) yield() { <-t.held }

func (t *turn) isHeld() bool { return len(t.held) > 0 }

// run runs work with the turn, if the session still takes calls.
func (t *turn) run(ctx context.Context, work func() error) error {
	if err := t.tab.usable(); err != nil {
		return err
	}
	if err := t.take(ctx); err != nil {
		return err
	}
	defer t.yield()
	return work()
}

// runIfFree runs work with the turn, unless someone has it: they then read the state themselves.
func (t *turn) runIfFree(work func()) {
	select {
	case t.held <- struct{}{}:
		defer t.yield()
		t.announce()
		work()
	default:
	}
}

// announce says that the page is about to be used.
func (t *turn) announce() {
	select {
	case t.taken <- struct{}{}:
	default:
	}
}
