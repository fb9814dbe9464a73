package history_test

import (
	"strings"
	"testing"
	"time"

	"crosscheck/data/history"
	"crosscheck/data/ledger"
	"crosscheck/witness"
	"crosscheck/witness/incident/series"
	"crosscheck/witness/record"
)

func TestAProofHoldsOnlyTheReadingsThatItsIncidentNeeds(t *testing.T) {
	const healthy, failing, window, limit = 500, 1500, 30, "errors at most 1"
	store := must(ledger.Open(t.TempDir()))
	defer store.Close()
	var entries []record.Entry
	add := func(payload record.Payload) {
		entries = append(entries, must(record.New(record.Scope{Session: "s", Run: "r"}, witness.System, payload)))
	}
	add(record.RunStarted{})
	add(record.Playbook{Recovered: []string{limit}})
	for now := range healthy + failing + 100 {
		at := func(minute int) time.Time { return time.Date(2020, 3, 1, 0, minute, 0, 0, time.UTC) }
		rate := func(minute int) float64 {
			switch {
			case minute == healthy+1000:
				return 77
			case minute >= healthy && minute < healthy+failing:
				return 20
			default:
				return 0
			}
		}
		read := record.Signals{Now: at(now), Metrics: series.Set{{Name: "errors", Start: at(now - window), StepSeconds: 60}}}
		for minute := now - window; minute <= now; minute++ {
			read.Metrics[0].Points = append(read.Metrics[0].Points, new(rate(minute)))
		}
		if rate(now) > 1 {
			read.Failing = []string{limit}
		}
		if now == healthy {
			add(record.Incident{ID: "i1", Event: record.EventOpened, Status: record.IncidentOpen})
		}
		add(read)
	}
	must(store.Append(entries...))
	proof := must(history.Proof(store, "r", "", time.Now()))
	text, _ := proof.Attachment(history.PostMortem)
	if n := len(proof.Chain); n > 400 || !strings.Contains(text, "| Peak | 77 |") ||
		!strings.Contains(text, "| Time to recover | 1 d 1 h |") ||
		strings.Contains(text, "no readings") {
		t.Errorf("%d entries, and:\n%s", n, text)
	}
}
