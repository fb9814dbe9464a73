package board_test

import (
	"slices"
	"strings"
	"testing"

	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

func ended(t *testing.T, grade witness.Grade, result record.CallEnded) (*board.Board, *board.Call) {
	t.Helper()
	b := board.NewLive()
	apply(t, b, record.RunStarted{})
	apply(t, b, record.Observed{State: witness.Observation{{Name: "s", Grade: grade, Value: value.Int(0)}}})
	apply(t, b, record.CallStarted{})
	result.CallID, result.Status = "e3", witness.StatusOK
	apply(t, b, result)
	return b, b.Run("r").Call("e3")
}

func TestOnlyABackendObserverBringsTheServerInSight(t *testing.T) {
	wrote := record.CallEnded{Effects: witness.Effects{Requests: []witness.Request{{Method: "POST",
		URL: "http://a.test/add", Status: 200}}}}
	for grade, want := range map[witness.Grade]string{
		witness.GradeBackend: "no change after POST /add (200)",
		witness.GradeBrowser: "POST /add (200); out of sight: the server, which has no observer",
	} {
		if _, call := ended(t, grade, wrote); call.Saw() != want {
			t.Errorf("with a %s observer it saw %q", grade, call.Saw())
		}
	}
}

func TestAnAbridgedCallKeepsItsWords(t *testing.T) {
	long := strings.Repeat("x", 40_000)
	_, call := ended(t, witness.GradeBrowser, record.CallEnded{
		Reply:   value.MustParse(`{"content": [{"type": "text", "text": "Saved ` + long + `"}], "isError": false}`),
		Effects: witness.Effects{Storage: slices.Repeat([]value.Change{{Path: "localStorage.a", After: value.Int(1)}}, 100)}})
	if !call.Abridged || !strings.HasPrefix(call.Said(), "Saved xx") || !strings.HasSuffix(call.Saw(), "added: 1, and 96 more") {
		t.Errorf("abridged: %t; it said %q and saw %q", call.Abridged, call.Said(), call.Saw())
	}
}

func TestLateEffectsJoinTheLineAndAreBounded(t *testing.T) {
	b, call := ended(t, witness.GradeBrowser, record.CallEnded{})
	late := slices.Repeat([]witness.PageChange{{Kind: witness.Added, Role: "row", After: "milk"}}, 1000)
	apply(t, b, record.CallAmended{CallID: "e3", Effects: witness.Effects{Page: late}})
	if !strings.HasPrefix(call.Saw(), `1000 rows added ("milk"`) || len(call.Effects.Page) != 20 || call.Amendment != "e5" {
		t.Errorf("it saw %q, and keeps %d changes of %s", call.Saw(), len(call.Effects.Page), call.Amendment)
	}
}

func TestACallOfAProcessThatDiedWasNotObserved(t *testing.T) {
	b := board.New()
	apply(t, b, record.RunStarted{})
	apply(t, b, record.CallStarted{})
	b.Run("r").Abandon(b.Time)
	if got := b.Run("r").Calls[0].Saw(); got != "could not be observed" {
		t.Errorf("it saw %q", got)
	}
}
