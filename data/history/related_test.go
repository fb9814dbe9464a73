package history_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"crosscheck/data/history"
	"crosscheck/data/ledger"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestAnIncidentIsFollowedAcrossARestart(t *testing.T) {
	home := t.TempDir()
	first, second := must(ledger.Open(home)), must(ledger.Open(home))
	defer first.Close()
	defer second.Close()
	var want []witness.EvidenceID
	add := func(store *ledger.Ledger, related bool, scope record.Scope, payload record.Payload) witness.EvidenceID {
		id := must(store.Append(must(record.New(scope, witness.Agent, payload))))[0].ID()
		if related {
			want = append(want, id)
		}
		return id
	}
	other, before, after := record.Scope{Session: "s0", Run: "other"}, record.Scope{Session: "s1",
		Run: "before"}, record.Scope{Session: "s2", Run: "after"}
	fork := record.Scope{Session: "f1", Run: "fork", Fork: "a"}
	add(first, false, other, record.RunStarted{})
	add(first, false, other, record.Incident{ID: "i0"})
	cited := add(first, true, other, record.CallStarted{})
	add(first, true, other, record.CallEnded{CallID: cited})
	add(first, true, before, record.RunStarted{})
	add(first, true, before, record.Incident{ID: "i1", Event: record.EventOpened})
	add(first, true, record.Scope{}, record.Present{Here: true})
	add(second, false, record.Scope{}, record.Present{Here: true})
	add(first, true, record.Scope{Session: "s1"}, record.Caption{Text: "ours"})
	add(first, false, record.Scope{Session: "s0"}, record.Caption{Text: "theirs"})
	add(first, true, fork, record.RunStarted{Parent: "s1"})
	add(first, true, fork, record.Noted{})
	add(first, true, before, record.RunEnded{})
	add(first, false, record.Scope{Session: "s1", Run: "reset"}, record.RunStarted{})
	add(second, true, after, record.RunStarted{})
	add(second, true, after,
		record.Incident{ID: "i1", Handoff: &record.Handoff{Evidence: []witness.EvidenceID{cited, "e999", "x"}}})
	add(first, false, record.Scope{Session: "f2", Run: "late", Fork: "a"}, record.RunStarted{Parent: "s1"})

	for _, run := range []string{"before", "after"} {
		proof := must(history.Proof(first, run, "", time.Now()))
		var got []witness.EvidenceID
		for _, e := range proof.Entries() {
			got = append(got, e.ID())
		}
		if text, _ := proof.Attachment(history.PostMortem); !slices.Equal(got, want) ||
			!strings.Contains(text, "Run: `before`") {
			t.Errorf("%s: got %v, want %v, with:\n%s", run, got, want, text)
		}
	}
	if latest := must(history.Latest(first, 1)); latest[0].Run != "after" || must(first.FindRun("last")) != "after" ||
		must(first.FindRun("lat")) != "late" {
		t.Error("a fork's run must be found only by its id")
	}
}
