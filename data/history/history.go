// Package history reads runs back from the ledger. Start with Run for one, or with Latest. Proof exports one.
package history

import (
	"errors"
	"fmt"

	"crosscheck/data/ledger"
	"crosscheck/witness/board"
	"crosscheck/witness/record"
)

// Run folds one run. If the process that owned it has died, its open calls are settled as unknown or never sent.
// For a run that was pruned, the error is ledger.ErrPruned.
func Run(store *ledger.Ledger, id string) (*board.Run, error) {
	return settled(store, ledger.Query{Run: id})
}

func settled(store *ledger.Ledger, q ledger.Query) (*board.Run, error) {
	folded, err := fold(store, q)
	if err != nil {
		return nil, err
	}
	if run := folded.Run(q.Run); run.IsOver() || store.Alive(run.Owner) {
		return run, nil
	}
	// Its owner may have finished and left since the first read.
	if folded, err = fold(store, q); err != nil {
		return nil, err
	}
	run := folded.Run(q.Run)
	if !run.IsOver() {
		run.Abandon(folded.Time)
	}
	return run, nil
}

func fold(store *ledger.Ledger, q ledger.Query) (*board.Board, error) {
	folded := board.New()
	for entry, err := range store.Entries(q) {
		if err != nil {
			return nil, err
		}
		if entry.Payload == nil {
			return nil, store.Missing(entry)
		}
		folded.Apply(entry)
	}
	if folded.Run(q.Run) == nil {
		return nil, fmt.Errorf("run %s is not in the ledger", q.Run)
	}
	return folded, nil
}

// Latest folds the latest runs, the newest first. It leaves out the runs of forks, and pruned ones.
func Latest(store *ledger.Ledger, limit int) ([]*board.Run, error) {
	var runs []*board.Run
	for entry, err := range store.Entries(latestStarts(limit)) {
		if err != nil {
			return nil, err
		}
		run, err := Run(store, entry.Run)
		if errors.Is(err, ledger.ErrPruned) {
			continue
		}
		if err != nil {
			return nil, err
		}
		runs = append(runs, run)
	}
	return runs, nil
}

func latestStarts(limit int) ledger.Query {
	return ledger.Query{Kinds: []record.Kind{record.KindRunStarted}, Newest: true, Live: true, Limit: limit}
}
