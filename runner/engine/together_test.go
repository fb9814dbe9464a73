package engine_test

import (
	"testing"
	"time"

	"crosscheck/data/ledger"
	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/witness/record"
)

// The entries of one commit have one time.
func TestAResultIsCommittedWithTheStateThatItWasJudgedOn(t *testing.T) {
	t.Parallel()
	e := enginetest.New(t, engine.Options{})
	site := enginetest.NewSite(t, enginetest.Pages{"/": browsertest.Tool("add", enginetest.Add)}, nil)
	live := e.Open(t, site.Scenario(t, "observe: {state: {http: /state}}\ntools: {add: {access: allow}}"))
	live.Result(live.Start("add", "{}"))
	last := map[record.Kind]time.Time{}
	for entry, err := range e.Ledger().Entries(ledger.Query{Kinds: []record.Kind{record.KindObserved, record.KindCallEnded}}) {
		enginetest.Must(t, err)
		last[entry.Kind] = entry.Time
	}
	if len(last) != 2 || !last[record.KindObserved].Equal(last[record.KindCallEnded]) {
		t.Errorf("they were committed at %v", last)
	}
}
