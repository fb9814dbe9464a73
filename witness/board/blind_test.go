package board_test

import (
	"strings"
	"testing"
	"time"

	"crosscheck/witness/board"
	"crosscheck/witness/record"
)

var (
	seenWell    = record.Signals{Now: time.Unix(1, 0)}
	seenFailing = record.Signals{Now: time.Unix(1, 0), Failing: []string{"errors at most 1"}}
	unseen      = record.Signals{Now: time.Unix(1, 0), Unchecked: map[string]string{"errors": "Prometheus: refused"}}
)

func TestAFixFromBeforeAResolutionSaysNothingOfTheReopenedIncident(t *testing.T) {
	b := board.NewLive()
	for _, step := range []struct {
		payload record.Payload
		want    string
	}{
		{record.RunStarted{}, ""},
		{record.Playbook{Twin: true}, ""},
		{record.Incident{Event: record.EventOpened, Status: record.IncidentOpen}, ""},
		{record.ForkOpened{Name: "fix"}, ""},
		{record.ProposalStaged{}, ""},
		{record.ProposalEnded{ProposalID: "e5", Status: record.ProposalApplied}, ""},
		{record.ProposalWatched{ProposalID: "e5", Observed: record.Outcome{Recovered: true}}, "press v"},
		{record.Incident{Event: record.EventResolved, Status: record.IncidentResolved}, "resolved"},
		{record.ForkClosed{Name: "fix"}, "resolved"},
		{unseen, "mend the source of errors"},
		{seenFailing, "press o"},
		{record.Incident{Event: record.EventReopened, Status: record.IncidentOpen, ReopenedAfter: 8}, "press n"},
		{unseen, "mend the source of errors"},
		{record.Receipt{}, "mend the source of errors"},
		{seenFailing, "press n"},
	} {
		apply(t, b, step.payload)
		if got := b.Next("s").Do; !strings.Contains(got, step.want) {
			t.Errorf("after entry %d comes %q, want %q", b.Seq, got, step.want)
		}
	}
	for _, stage := range b.Run("r").Progress()[1:] {
		if stage.Done {
			t.Errorf("%s counts as done", stage.Name)
		}
	}
}

func TestLostSignalsRaiseOneAlarm(t *testing.T) {
	b, down := board.NewLive(), unseen
	down.Down = "refused"
	apply(t, b, record.RunStarted{})
	b.Time = time.Unix(1_700_000_000, 0)
	for _, step := range []struct {
		why   string
		after time.Duration
		read  record.Signals
		rings bool
	}{
		{"a blip", 0, unseen, false},
		{"it is back", time.Second, seenWell, false},
		{"it is lost", time.Minute, unseen, false},
		{"it stays lost", board.BlindFor, unseen, true},
		{"it was told", time.Minute, unseen, false},
		{"it is back again", time.Second, seenWell, false},
		{"it flaps", time.Second, unseen, false},
		{"too soon after the last", time.Minute, unseen, false},
		{"the second loss lasts", board.SameOutage, unseen, true},
		{"that was told too", time.Hour, unseen, false},
		{"the site is down", time.Hour, down, false},
		{"it stays down", time.Hour, down, false},
	} {
		b.Time = b.Time.Add(step.after)
		apply(t, b, step.read)
		if run := b.Run("r"); (run.Blindness != nil && run.Blindness.ID == run.SignalsID) != step.rings {
			t.Errorf("%s: the alarm is %+v", step.why, run.Blindness)
		}
	}
}
