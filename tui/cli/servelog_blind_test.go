package cli

import (
	"testing"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/record"
)

func TestLostSignalsAreLoggedOnce(t *testing.T) {
	b, log := board.NewLive(), ""
	blind := record.Signals{Gaps: map[string]string{"alerts": "Alertmanager: refused"}}
	for i, payload := range []record.Payload{record.RunStarted{}, blind, blind, blind} {
		entry, err := record.New(record.Scope{Session: "s", Run: "r"}, witness.System, payload)
		if err != nil {
			t.Fatal(err)
		}
		entry.Seq, entry.Time = int64(i+1), time.Now().Add(time.Duration(i)*board.BlindFor)
		log += foldForLog(b, entry)
	}
	if log != "session s: the signals cannot be read: alerts: Alertmanager: refused" {
		t.Error(log)
	}
}
