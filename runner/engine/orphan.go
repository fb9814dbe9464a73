package engine

import (
	"time"

	"crosscheck/data/ledger"
	"crosscheck/witness/board"
	"crosscheck/witness/record"
)

// Orphaned settles a call that has no result because its process died: it is unknown if it may have left,
// and else denied. It reports false while that process lives. start is the call's first entry.
func (e *Engine) Orphaned(start record.Entry) (record.CallEnded, bool, error) {
	store := e.options.Ledger
	if store.Alive(start.Owner) {
		return record.CallEnded{}, false, nil
	}
	opening, err := record.New(start.Scope, start.Actor, record.RunStarted{})
	if err != nil {
		return record.CallEnded{}, false, err
	}
	// Only this call is folded, as its run may be very long.
	folded := board.New()
	folded.Apply(opening)
	folded.Apply(start)
	kinds := []record.Kind{record.KindRequestOpened, record.KindCallSent, record.KindCallEnded}
	for entry, err := range store.Entries(ledger.Query{After: start.Seq, Run: start.Run, Kinds: kinds}) {
		if err != nil {
			return record.CallEnded{}, false, err
		}
		folded.Apply(entry)
	}
	run := folded.Run(start.Run)
	run.Abandon(time.Now())
	if call := run.Call(start.ID()); call != nil {
		return call.CallEnded, true, nil
	}
	return record.CallEnded{}, false, nil
}

// Alive reports whether the process that wrote an entry still has the ledger open.
func (e *Engine) Alive(owner string) bool { return e.options.Ledger.Alive(owner) }
