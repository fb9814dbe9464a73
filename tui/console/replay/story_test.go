package replay_test

import (
	"testing"

	"crosscheck/tui/console/replay"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

func TestAReplayEndsWhereTheStoryDoes(t *testing.T) {
	var entries []record.Entry
	for _, run := range []struct {
		id    string
		state record.Incident
	}{
		{"opens", record.Incident{Event: record.EventOpened, Status: record.IncidentOpen}},
		{"resolves", record.Incident{Event: record.EventResolved, Status: record.IncidentResolved}},
		{"idles", record.Incident{Event: record.EventResumed, Status: record.IncidentResolved}},
	} {
		for _, payload := range []record.Payload{record.RunStarted{}, run.state, record.RunEnded{}} {
			entry, err := record.New(record.Scope{Session: "s", Run: run.id}, witness.System, payload)
			if err != nil {
				t.Fatal(err)
			}
			entries = append(entries, entry)
		}
	}
	for run, want := range map[string]int{"opens": 6, "resolves": 6, "idles": 9} {
		if got := len(replay.Story(entries, run)); got != want {
			t.Errorf("the replay of %q has %d entries, not %d", run, got, want)
		}
	}
}
