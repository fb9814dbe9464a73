package board_test

import (
	"strings"
	"testing"

	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

func apply(t *testing.T, b *board.Board, payload record.Payload) {
	t.Helper()
	entry, err := record.New(record.Scope{Session: "s", Run: "r"}, witness.Agent, payload)
	if err != nil {
		t.Fatal(err)
	}
	entry.Seq, entry.Time = b.Seq+1, b.Time.Add(1)
	b.Apply(entry)
}

func TestGuidanceFollowsACall(t *testing.T) {
	pay := witness.ToolCall{Tool: "pay"}
	lie := witness.Finding{Class: witness.FalseSuccess, Path: "total", Said: value.Int(20), Seen: value.Int(25)}
	b := board.New()
	for _, step := range []struct {
		payload record.Payload
		want    string
	}{
		{record.RunStarted{Attended: true}, "crosscheck: opening"},
		{record.ToolsListed{Tools: make([]record.ListedTool, 1)}, "operator: attach an agent"},
		{record.Present{Here: true}, "agent: call one"},
		{record.CallStarted{ToolCall: pay, Held: true}, "crosscheck: watching pay"},
		{record.RequestOpened{About: record.RequestCall, CallID: "e4", Calls: []witness.ToolCall{pay}}, "operator: press a"},
		{record.RequestClosed{RequestID: "e5", Decision: record.Approved}, "crosscheck: watching pay"},
		{record.CallEnded{CallID: "e4", Status: witness.StatusOK, Findings: []witness.Finding{lie}}, "agent: do not trust pay"},
		{record.RunEnded{Verdict: witness.Failed}, "operator: the run has ended (failed)"},
	} {
		apply(t, b, step.payload)
		if got := b.Next("s").String(); !strings.HasPrefix(got, step.want) {
			t.Errorf("after %s comes %q, want %q", step.payload.Kind(), got, step.want)
		}
	}
	if call := b.Run("r").Call("e4"); call.Said() != "total = 20" || call.Saw() != "total = 25" {
		t.Errorf("it said %q and saw %q", call.Said(), call.Saw())
	}
}

func TestACheckNowReplacesTheLast(t *testing.T) {
	b := board.New()
	apply(t, b, record.RunStarted{})
	apply(t, b, record.Checked{Phase: record.PhaseNow, Findings: []witness.Finding{{Message: "old"}}})
	apply(t, b, record.Checked{Phase: record.PhaseNow, Findings: []witness.Finding{{Message: "new"}}})
	if findings := b.Run("r").Findings; len(findings) != 1 || findings[0].Message != "new" {
		t.Errorf("the findings are %+v", findings)
	}
}

func TestALiveBoardDropsOnlyEndedCalls(t *testing.T) {
	b := board.NewLive()
	apply(t, b, record.RunStarted{})
	apply(t, b, record.CallStarted{})
	for range 1500 {
		apply(t, b, record.CallStarted{})
		apply(t, b, record.CallEnded{CallID: record.Entry{Seq: b.Seq}.ID()})
	}
	if run := b.Run("r"); len(run.Calls) != 1000 || run.CallCount != 1501 || run.Call("e2") == nil {
		t.Errorf("it keeps %d of %d calls, and the open one is %v", len(run.Calls), run.CallCount, run.Call("e2"))
	}
}

func TestARunThatAnEarlierReleaseWithdrewIsInconclusive(t *testing.T) {
	b := board.New()
	apply(t, b, record.RunStarted{})
	apply(t, b, record.Checked{Phase: record.PhaseEnd, Findings: []witness.Finding{{Class: witness.FalseSuccess}}})
	apply(t, b, record.RunEnded{Verdict: witness.Failed})
	apply(t, b, record.RunEnded{Verdict: witness.Inconclusive, Withdrawn: "it was set aside"})
	run := b.Run("r")
	if run.Verdict != witness.Inconclusive || len(run.Findings) != 1 || run.Findings[0].Message != "it was set aside" {
		t.Errorf("the run is %s, with %+v", run.Verdict, run.Findings)
	}
}
