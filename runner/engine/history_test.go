package engine

import (
	"reflect"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/judge"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

func TestAHistoryLeavesWhatItHasLentUnchanged(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var h history
		made := 0
		state := func() witness.Observation {
			made++
			return witness.Observation{{Name: strconv.Itoa(made)}}
		}
		add := func(id int, sent bool) {
			call := judge.Call{CallEnded: record.CallEnded{CallID: witness.EvidenceID(strconv.Itoa(id))}}
			if sent {
				call.Before, call.After = state(), state()
			}
			h.addCall(call)
		}
		for id := range rapid.SampledFrom([]int{0, judgedCalls - 1}).Draw(t, "earlier") {
			add(100+id, true)
		}
		anyID := rapid.IntRange(0, 5)
		t.Repeat(map[string]func(*rapid.T){"anything": func(t *rapid.T) {
			lent := h.run().Calls
			was := append([]judge.Call{}, lent...)
			switch rapid.IntRange(0, 3).Draw(t, "act") {
			case 0:
				add(anyID.Draw(t, "call"), rapid.Bool().Draw(t, "sent"))
			case 1:
				h.begin(state())
			case 2:
				h.interrupt(judge.Moment{State: state()})
			default:
				h.amend(record.CallAmended{CallID: witness.EvidenceID(strconv.Itoa(anyID.Draw(t, "call"))),
					Effects: witness.Effects{Looks: []string{state()[0].Name}}})
			}
			if len(lent) > 0 && !reflect.DeepEqual(lent, was) {
				t.Fatal("the calls that a reader holds have changed")
			}
			if len(h.held) != len(h.calls) || len(h.calls) > judgedCalls {
				t.Fatalf("%d calls and %d ids", len(h.calls), len(h.held))
			}
		}})
	})
}

func TestALongRunStillKnowsWhatWasThereOnce(t *testing.T) {
	const steps, shownAt = 2 * judgedCalls, judgedCalls + 20
	state := func(n int) witness.Observation {
		banner := witness.Reading{Name: "banner", Miss: witness.NoMatch, Meant: ".baner"}
		if n == shownAt {
			banner = witness.Reading{Name: "banner", Value: value.Text("saved")}
		}
		return witness.Observation{{Name: "n", Value: value.Int(n)}, banner}
	}
	gone := check.Check{Path: value.MustPath("banner"), Operator: check.Absent}
	var h history
	h.begin(state(0))
	for n := range steps {
		h.addCall(judge.Call{FromStep: true, Before: state(n), After: state(n + 1),
			CallEnded: record.CallEnded{CallID: witness.EvidenceID(strconv.Itoa(n))}})
		// Until it has been seen, its selector may be misspelt.
		want := witness.Unobserved
		if n+1 >= shownAt {
			want = witness.Held
		}
		earlier := h.readings([]check.Check{{Path: value.MustPath("absent_root")}, gone})
		if got := gone.Evaluate(check.Evidence{After: state(-1), Earlier: earlier}); got.Outcome != want {
			t.Fatalf("after %d steps the check is %s, want %s", n+1, got.Outcome, want)
		}
	}
	if read := h.readings([]check.Check{gone, gone}); len(read) != 3 {
		t.Errorf("%d readings of a root that changed twice", len(read))
	}
}

func TestTheFirstBulkyRepliesStayWhole(t *testing.T) {
	var h history
	rows := value.MustParse(`{"rows": [` + strings.Repeat(`"a row", `, 200_000) + `"the new one"]}`)
	for n := range 4 {
		h.addCall(judge.Call{CallEnded: record.CallEnded{CallID: witness.EvidenceID(strconv.Itoa(n)), Reply: rows}})
	}
	if calls := h.run().Calls; !value.Equal(calls[1].Reply, rows) || calls[3].Reply.Get("rows").Len() > 0 {
		t.Errorf("the second reply has %d bytes, and the fourth %d", calls[1].Reply.Size(), calls[3].Reply.Size())
	}
}
