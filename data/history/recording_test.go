package history_test

import (
	"slices"
	"testing"

	"crosscheck/data/history"
	"crosscheck/data/ledger"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

func TestAReplayHasTheClaimsOfItsTimeButOnlyADemosProofHasAny(t *testing.T) {
	store := must(ledger.Open(t.TempDir()))
	defer store.Close()
	add := func(run string, payload record.Payload) int64 {
		return must(store.Append(must(record.New(record.Scope{Session: run, Run: run}, witness.Agent, payload))))[0].Seq
	}
	earlier := add("", record.Claim{})
	add("work", record.RunStarted{})
	during := add("", record.Claim{})
	add("work", record.RunEnded{})
	trial := add("", record.TrialEnded{RunID: "work"})
	add("demo", record.RunStarted{})
	add("demo", record.Caption{Text: "watch"})
	shown, explored := add("", record.Claim{}), add("explored", record.RunStarted{})
	add("demo", record.RunEnded{})
	later := add("", record.Claim{})

	want := func(what string, entries []record.Entry, seqs ...int64) {
		t.Helper()
		for _, seq := range []int64{earlier, during, trial, shown, explored, later} {
			if has := slices.ContainsFunc(entries, func(e record.Entry) bool {
				return e.Seq == seq
			}); has != slices.Contains(seqs, seq) {
				t.Errorf("%s has entry %d: %t", what, seq, has)
			}
		}
	}
	want("a run's proof", must(history.Related(store, "work")))
	want("a run's replay", must(history.Recording(store, "work")), earlier, during, trial)
	want("a demo's proof", must(history.Related(store, "demo")), shown, explored)
}
