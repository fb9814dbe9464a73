package board_test

import (
	"testing"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/record"
)

func TestAlarmsComeOnceForEachOutage(t *testing.T) {
	now := time.Unix(1_700_000_000, 0)
	well, failing := record.Signals{Now: now}, record.Signals{Now: now, Failing: []string{"errors at most 1"}}
	alerting := record.Signals{Now: now, Alerts: []record.Event{{Source: "HighErrors"}}}
	blind := record.Signals{Now: now, Gaps: map[string]string{"alerts": "refused"}}
	b := board.NewLive()
	for i, step := range []struct {
		why     string
		after   time.Duration
		payload record.Payload
		rings   bool
	}{
		{"the run starts", 0, record.RunStarted{}, false},
		{"it opens", 0, record.Incident{Event: record.EventOpened, Status: record.IncidentOpen, Cause: failing.Failing}, true},
		{"its first reading", 0, failing, false},
		{"it calms down", time.Minute, well, false},
		{"it flaps", time.Minute, failing, false},
		{"it calms down again", time.Minute, well, false},
		{"nobody resolved it, and it fails next day", 24 * time.Hour, alerting, true},
		{"it is resolved", time.Minute, record.Incident{Event: record.EventResolved, Status: record.IncidentResolved}, false},
		{"the alerts cannot be read", time.Second, blind, false},
		{"the alert is slow to clear", time.Second, alerting, false},
		{"it clears", time.Second, well, false},
		{"it fires anew", time.Second, alerting, true},
		{"it clears again", time.Second, well, false},
		{"the relapse flaps", time.Second, failing, false},
	} {
		entry, err := record.New(record.Scope{Session: "s", Run: "r"}, witness.System, step.payload)
		if err != nil {
			t.Fatal(err)
		}
		now = now.Add(step.after)
		entry.Seq, entry.Time = int64(i+1), now
		b.Apply(entry)
		if alarm := b.Run("r").Alarm; (alarm != nil && alarm.ID == entry.ID()) != step.rings {
			t.Errorf("%s: the alarm is %+v", step.why, alarm)
		}
	}
}
