package engine

import (
	"reflect"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"crosscheck/witness"
	"crosscheck/witness/judge"
	"crosscheck/witness/record"
)

func TestAHistoryKeepsItsReadingsCurrentAndWhatItHasLentUnchanged(t *testing.T) {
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
				h.amend(record.CallAmended{CallID: witness.EvidenceID(strconv.Itoa(anyID.Draw(t, "call"))), Effects: witness.Effects{Looks: []string{state()[0].Name}}})
			}
			if len(lent) > 0 && !reflect.DeepEqual(lent, was) {
				t.Fatal("the calls that a reader holds have changed")
			}
			if !reflect.DeepEqual(h.readings(), h.run().Readings()) || len(h.held) != len(h.calls) || len(h.calls) > judgedCalls {
				t.Fatalf("%d readings, %d calls and %d ids", len(h.readings()), len(h.calls), len(h.held))
			}
		}})
	})
}
