// Package history reads runs back from the ledger.
package history

import (
	"fmt"

	"crosscheck/data/ledger"
	"crosscheck/witness/board"
	"crosscheck/witness/record"
)

// Run folds one run. If the process that owned it has died, its open calls are settled as unknown or never sent.
func Run(book *ledger.Ledger, id string) (*board.Run, error) {
	folded, err := fold(book, id)
	if err != nil {
		return nil, err
	}
	if run := folded.Run(id); run.IsOver() || book.Alive(run.Owner) {
		return run, nil
	}
	// Its owner may have finished and left since the first read.
	if folded, err = fold(book, id); err != nil {
		return nil, err
	}
	run := folded.Run(id)
	if !run.IsOver() {
		run.Abandon(folded.Time)
	}
	return run, nil
}

func fold(book ledger.Reader, id string) (*board.Board, error) {
	folded := board.New()
	for entry, err := range book.Entries(ledger.Query{Run: id}) {
		if err != nil {
			return nil, err
		}
		folded.Apply(entry)
	}
	if folded.Run(id) == nil {
		return nil, fmt.Errorf("run %s is not in the ledger", id)
	}
	return folded, nil
}

// Latest folds the latest runs, the newest first. It leaves out the runs of forks.
func Latest(book *ledger.Ledger, limit int) ([]*board.Run, error) {
	var runs []*board.Run
	for entry, err := range book.Entries(ledger.Query{Kinds: []record.Kind{record.KindRunStarted}, Newest: true, Live: true, Limit: limit}) {
		if err != nil {
			return nil, err
		}
		if entry.Payload == nil {
			continue
		}
		run, err := Run(book, entry.Run)
		if err != nil {
			return nil, err
		}
		runs = append(runs, run)
	}
	return runs, nil
}
