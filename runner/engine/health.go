package engine

import (
	"cmp"
	"errors"

	"crosscheck/data/ledger"
	"crosscheck/runner/engine/wake"
	"crosscheck/witness"
)

// Health says how the ledger and the browser are failing, if they are.
func (e *Engine) Health() map[string]error {
	_, unreadable := e.options.Ledger.Head()
	e.journal.mu.Lock()
	health := map[string]error{"ledger": cmp.Or(unreadable, e.journal.writeErr, e.Room()),
		"browser": errors.New("it is not running")}
	e.journal.mu.Unlock()
	// A launch holds the lock, and until it has ended there is no browser.
	if e.launching.TryLock() {
		defer e.launching.Unlock()
		if e.browser != nil && !wake.Closed(e.browser.Done()) {
			health["browser"] = nil
		}
	}
	return health
}

// Disk measures the ledger and the room that it has left.
func (e *Engine) Disk() (ledger.Disk, error) { return e.options.Ledger.Disk() }

// Room says why new work is refused, if the disk is nearly full.
func (e *Engine) Room() error { return e.options.Ledger.Room() }

// RoomFor is Room, and also refuses an agent that has used up its share of it.
func (e *Engine) RoomFor(actor witness.Actor) error {
	return cmp.Or(e.Room(), e.options.Ledger.ShareLeft(actor))
}
