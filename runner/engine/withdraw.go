package engine

import (
	"context"
	"errors"

	"crosscheck/witness"
)

var errDraining = errors.New("the server is shutting down")

// UntilWithdrawn returns a context for work that an actor has started, which Withdraw ends.
func (e *Engine) UntilWithdrawn(ctx context.Context, actor witness.Actor) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.started[&cancel] = actor
	return ctx, func() {
		cancel()
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.started, &cancel)
	}
}

// Withdraw ends the work that an actor has started, and cancels its calls that wait for an operator or for their turn.
func (e *Engine) Withdraw(actor witness.Actor) {
	e.mu.Lock()
	for cancel, by := range e.started {
		if by == actor {
			(*cancel)()
		}
	}
	e.mu.Unlock()
	for _, c := range e.calls.all() {
		if c.intent.Actor == actor && (c.status() != witness.StatusRunning || c.session.turn.active.Load() != c) {
			c.Cancel()
		}
	}
}

// Drain refuses new calls, voids the requests that wait, and waits for the calls in flight until ctx ends.
func (e *Engine) Drain(ctx context.Context) {
	e.calls.starting.Lock()
	e.draining = true
	e.calls.starting.Unlock()
	e.gate.Close()
	for _, c := range e.calls.all() {
		select {
		case <-c.done:
		case <-ctx.Done():
		}
	}
}
