package notify

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

func TestARestartSendsOnlyTheNoticesThatDidNotGetThrough(t *testing.T) {
	hook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer hook.Close()
	e, causes := enginetest.New(t, engine.Options{}), []string{"errors at most 1"}
	for event, state := range map[string]record.Incident{
		"opened":        {Status: record.IncidentOpen, Revision: 1},
		"failing_again": {Status: record.IncidentResolved, Revision: 2},
	} {
		state.Event, state.ID, state.Opened, state.Cause = record.EventResumed, "inc-1", time.Now(), causes
		restart := func() (notices []incidentNotice) {
			p := newPager(e.Ledger(), "ssh box")
			for i, payload := range []record.Payload{record.RunStarted{}, state, record.Signals{Failing: causes}} {
				entry, err := record.New(record.Scope{Session: "s", Run: "r"}, witness.System, payload)
				enginetest.Must(t, err)
				entry.Seq, entry.Time = int64(i+1), time.Now()
				if n, raised := p.notice(entry); raised {
					notices = append(notices, n)
				}
			}
			return notices
		}
		owed := restart()
		if len(owed) != 1 || owed[0].Event != event {
			t.Fatalf("%s: %+v", event, owed)
		}
		enginetest.Must(t, (&sender{engine: e.Engine, webhook: hook.URL}).deliver(t.Context(), nil, owed[0].key))
		if again := restart(); len(again) > 0 {
			t.Errorf("%s is sent again: %+v", event, again)
		}
	}
}
