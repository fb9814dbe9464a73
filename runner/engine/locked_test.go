package engine_test

import (
	"errors"
	"testing"

	"crosscheck/data/ledger"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

func TestARunsEndIsWrittenOnceTheLedgerIsUnlocked(t *testing.T) {
	t.Parallel()
	e := enginetest.New(t, engine.Options{})
	other, err := ledger.Open(e.Home)
	enginetest.Must(t, err)
	defer other.Close()
	appended := e.Store.Appended()
	// A guard runs under the other writer's lock.
	_, err = other.AppendIf(func(ledger.Reader) error {
		_, err := e.Record(record.Scope{Session: "s", Run: "r"}, witness.System, record.RunEnded{Verdict: witness.Passed})
		return err
	})
	if !errors.Is(err, ledger.ErrLocked) {
		t.Fatalf("under the lock: %v", err)
	}
	select {
	case <-appended:
	case <-enginetest.Context(t).Done():
		t.Fatal("the run's end was never written")
	}
	if entry, err := e.Store.Entry(1); err != nil || entry.Kind != record.KindRunEnded {
		t.Errorf("the ledger has %s: %v", entry.Kind, err)
	}
}
