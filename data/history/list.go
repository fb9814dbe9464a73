package history

import (
	"errors"
	"time"

	"crosscheck/data/ledger"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/record"
)

// Pruned is the verdict that a list shows for a run that was pruned.
const Pruned witness.Verdict = "pruned"

// Outline is a run with only its start, its end and its findings, and with CallCount less the page's own calls.
type Outline struct{ *board.Run }

// Outlines lists the same runs as Latest, and the pruned ones too, without reading their calls.
func Outlines(store *ledger.Ledger, limit int) (outlines []Outline, err error) {
	kinds := []record.Kind{record.KindRunStarted, record.KindRunEnded, record.KindChecked, record.KindCallEnded}
	for start, err := range store.Entries(latestStarts(limit)) {
		if err != nil {
			return nil, err
		}
		run, err := settled(store, ledger.Query{Run: start.Run, Kinds: kinds, Eventful: true})
		if errors.Is(err, ledger.ErrPruned) {
			run, err = prunedRun(start.Scope, start.Time), nil
		} else if err == nil {
			run.CallCount, err = store.CountCalls(start.Run)
		}
		if err != nil {
			return nil, err
		}
		outlines = append(outlines, Outline{run})
	}
	return outlines, nil
}

func prunedRun(scope record.Scope, started time.Time) *board.Run {
	return &board.Run{Scope: scope, RunStarted: record.RunStarted{Name: "(name pruned too)"},
		Started: started, Ended: started, RunEnded: record.RunEnded{Verdict: Pruned}}
}
