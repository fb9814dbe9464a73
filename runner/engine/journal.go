package engine

import (
	"cmp"
	"sync"

	"crosscheck/data/ledger"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/mask"
	"crosscheck/witness/record"
)

// journal writes an engine's entries to the ledger, masked and in order, and folds them into its board.
type journal struct {
	ledger *ledger.Ledger
	masker *mask.Masker

	// mu keeps the board in ledger order.
	mu    sync.Mutex
	board *board.Board
	first int64
	// writeErr is how the last write failed, if it did.
	writeErr error
	backlog  backlog
}

func newJournal(store *ledger.Ledger, masker *mask.Masker) *journal {
	return &journal{ledger: store, masker: masker, board: board.NewLive(), backlog: backlog{incomplete: map[string]bool{}}}
}

// Record masks a payload and commits it to the ledger. A result that cannot be written is kept until it can.
func (j *journal) Record(scope record.Scope, actor witness.Actor, payload record.Payload) (record.Entry, error) {
	entry, err := record.New(scope, actor, mask.Deep(j.masker, payload))
	if err != nil {
		return entry, err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if entry, err = j.commitInOrder(entry, always); err != nil {
		if standIn, isResult := standInFor(payload); isResult {
			return j.keep(entry, standIn, err)
		}
	}
	return entry, err
}

// recordTogether masks what Crosscheck has seen, and an actor's result that follows from it, and commits all or none.
func (j *journal) recordTogether(scope record.Scope, seen []record.Payload, actor witness.Actor, result record.Payload) error {
	entries := make([]record.Entry, len(seen)+1)
	for i, payload := range append(seen, result) {
		var err error
		if entries[i], err = record.New(scope, witness.System, mask.Deep(j.masker, payload)); err != nil {
			return err
		}
	}
	entries[len(seen)].Actor = actor
	j.mu.Lock()
	defer j.mu.Unlock()
	if err := j.writeBacklog(scope.Run); err != nil {
		return err
	}
	_, err := j.commitAll(entries, always)
	return err
}

func always(ledger.Reader) error { return nil }

// RecordIf is Record, unless guard refuses. No process can write between the two.
func (j *journal) RecordIf(scope record.Scope, actor witness.Actor, payload record.Payload,
	guard func(ledger.Reader) error) (record.Entry, error) {
	entry, err := record.New(scope, actor, mask.Deep(j.masker, payload))
	if err != nil {
		return entry, err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.commitInOrder(entry, guard)
}

// commitInOrder is commit, after the results that the entry's run has yet to write.
func (j *journal) commitInOrder(entry record.Entry, guard func(ledger.Reader) error) (record.Entry, error) {
	if err := j.writeBacklog(entry.Run); err != nil {
		return entry, err
	}
	return j.commit(entry, guard)
}

// commit appends an entry and folds it into the board. j.mu is held.
func (j *journal) commit(entry record.Entry, guard func(ledger.Reader) error) (record.Entry, error) {
	entry, err := j.asStored(entry)
	if err != nil {
		return entry, err
	}
	stored, err := j.commitAll([]record.Entry{entry}, guard)
	if err != nil {
		return entry, err
	}
	return stored[0], nil
}

func (j *journal) commitAll(entries []record.Entry, guard func(ledger.Reader) error) ([]record.Entry, error) {
	var refusal error
	stored, err := j.ledger.AppendIf(func(r ledger.Reader) error { refusal = guard(r); return refusal }, entries...)
	if refusal == nil {
		j.writeErr = err
	}
	for _, entry := range stored {
		j.first = cmp.Or(j.first, entry.Seq)
		j.board.Apply(entry)
	}
	return stored, err
}

// firstSeq is the sequence number of this engine's first entry.
func (j *journal) firstSeq() int64 {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.first
}
