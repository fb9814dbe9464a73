package engine_test

import (
	"slices"
	"testing"
	"time"

	"crosscheck/data/history"
	"crosscheck/data/ledger"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/gate"
	"crosscheck/witness"
	"crosscheck/witness/board"
)

// inFlight returns a call that has written and will never answer.
func (s shop) inFlight() *engine.Call {
	s.t.Helper()
	call := s.Start("hang", "{}")
	s.Until("the tool has written", func() bool {
		return slices.ContainsFunc(s.Board.Notes, func(n board.Note) bool { return n.Session == s.ID })
	})
	return call
}

func TestExpirySendsNothing(t *testing.T) {
	t.Parallel()
	s := openShop(t, enginetest.New(t, engine.Options{Attended: true, RequestLifetime: time.Millisecond}), shopContract)
	s.ends(s.Start("pay", "{}"), "denied EXPIRED", 0)

	call := s.inFlight()
	call.Cancel()
	s.ends(call, "unknown", 1)
}

func TestAClosedLedgerSendsNothing(t *testing.T) {
	t.Parallel()
	s := openShop(t, enginetest.New(t, engine.Options{Attended: true}), shopContract)
	waiting, request := s.Start("pay", "{}"), s.Request()
	prompt, err := s.Controls.Open(request.ID)
	s.must(err)
	s.must(s.engine.Store.Close())
	if _, err := s.Session().Start(engine.Intent{Actor: witness.Operator, ToolCall: witness.ToolCall{Tool: "add"}}); err == nil {
		t.Error("a call started without its record")
	}
	if s.Controls.Approve(request.ID, gate.Approval{Code: prompt.Code}) == nil {
		t.Error("an approval counted without its record")
	}
	s.ends(waiting, "denied CANCELED", 0)
	if _, err := waiting.Final(t.Context()); err == nil {
		t.Error("the caller is not told that the result was not recorded")
	}
}

func TestAnAbandonedRunReadsUnknown(t *testing.T) {
	t.Parallel()
	s := openShop(t, enginetest.New(t, engine.Options{Attended: true}), shopContract)
	s.Start("pay", "{}")
	s.Request()
	s.inFlight()
	reader, err := ledger.OpenExisting(s.engine.Home)
	s.must(err)
	defer reader.Close()
	reads := func(verdict witness.Verdict, waiting, flying witness.Status) {
		t.Helper()
		runs, err := history.Latest(reader, 1)
		s.must(err)
		if run := runs[0]; run.Verdict != verdict || run.Calls[0].Status != waiting || run.Calls[1].Status != flying {
			t.Errorf("the run is %q with calls %s and %s", run.Verdict, run.Calls[0].Status, run.Calls[1].Status)
		}
	}
	reads("", witness.StatusPending, witness.StatusRunning)
	s.must(s.engine.Store.Close())
	reads(witness.Inconclusive, witness.StatusDenied, witness.StatusUnknown)
}
