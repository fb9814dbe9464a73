package engine

import (
	"cmp"
	"context"
	"errors"

	"crosscheck/data/ledger"
	"crosscheck/runner/engine/wake"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

var errDraining = errors.New("the server is shutting down")

// Follow waits for this engine's entries after a sequence number. It reads the ledger, so a slow follower holds up nobody.
func (e *Engine) Follow(ctx context.Context, after int64) ([]record.Entry, error) {
	const batch = 500
	book := e.options.Ledger
	for {
		appended := book.Appended()
		var entries []record.Entry
		for entry, err := range book.Entries(ledger.Query{After: max(after, e.firstSeq()-1), Owner: book.Owner(), Limit: batch}) {
			if err != nil {
				return nil, err
			}
			entries = append(entries, entry)
		}
		if len(entries) > 0 {
			return entries, nil
		}
		select {
		case <-appended:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Waits reports whether a request still waits for an operator.
func (e *Engine) Waits(request witness.EvidenceID) bool {
	e.recording.Lock()
	defer e.recording.Unlock()
	return e.board.Request(request) != nil
}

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
		if c.intent.Actor == actor && (c.status() != witness.StatusRunning || c.session.active.Load() != c) {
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

// Health says how the ledger and the browser are failing, if they are.
func (e *Engine) Health() map[string]error {
	_, unreadable := e.options.Ledger.Head()
	e.recording.Lock()
	health := map[string]error{"ledger": cmp.Or(unreadable, e.writeErr, e.Room()), "browser": errors.New("it is not running")}
	e.recording.Unlock()
	// A launch holds the lock, and until it has ended there is no browser.
	if e.launching.TryLock() {
		defer e.launching.Unlock()
		if e.browser != nil && !wake.Closed(e.browser.Done()) {
			health["browser"] = nil
		}
	}
	return health
}
