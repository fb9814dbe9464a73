package console_test

import (
	"context"
	"testing"
	"time"

	"crosscheck/tui/console"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/incident/series"
	"crosscheck/witness/record"
)

// archive has one past incident, and the readings that a test sends it.
type archive chan board.Reading

func (a archive) Readings(ctx context.Context, after int64) ([]board.Reading, int64, error) {
	select {
	case reading := <-a:
		return []board.Reading{reading}, after + 1, nil
	case <-ctx.Done():
		return nil, after, ctx.Err()
	}
}

func (archive) Incidents(string) ([]record.Incident, error) {
	return []record.Incident{{ID: "inc-1", Title: "Last week's outage", Status: record.IncidentResolved}}, nil
}

func (archive) PostMortem(id record.IncidentID) (string, error) {
	return "# All about " + string(id), nil
}

func errorsAt(rate float64) record.Signals {
	return record.Signals{Now: siteNow,
		Metrics: series.Set{{Name: "errors", Unit: "%", Start: siteNow.Add(-time.Minute), StepSeconds: 60,
			Points: []*float64{new(0.1), &rate}}}}
}

func TestAWatchedSiteShowsItsHealthAndRingsForAnIncident(t *testing.T) {
	t.Parallel()
	s, fresh := newSite(t.Context()), make(archive, 1)
	s.add(witness.System, record.Playbook{Title: opened.Title, Recovered: opened.Policy.Checks})
	id := s.add(witness.System, errorsAt(0.25))
	stored, _ := s.Entry(id)
	u := sit(t, s, 120, 35, func(o *console.Options) { o.Archive = fresh })
	u.sees("HEALTHY", "0.25")
	fresh <- board.Reading{Run: stored.Run, Follows: id, Signals: errorsAt(0.75)}
	u.sees("0.75")
	u.press("I")
	u.sees("Last week's outage")
	u.press("\r")
	u.sees("All about inc-1")
	u.press("q")

	blind := errorsAt(0.75)
	blind.Stale = errorsAt(0.75).Metrics
	blind.Metrics[0].Points, blind.Metrics[0].Gap = make([]*float64, 2), "connection refused"
	s.add(witness.System, blind)
	u.sees("UNKNOWN", "STALE  errors: connection refused")
	u.seesNo("HEALTHY")

	raised, alerting := opened, errorsAt(30)
	raised.Cause = []string{"alert High"}
	alerting.Alerts = []record.Event{{Source: "High", Receivers: []string{"pager"}}}
	s.add(witness.System, raised)
	fire := func(receiver string) {
		alerting.TwinAlerts = []record.Event{{Source: "High", Receivers: []string{receiver}}}
		s.add(witness.System, alerting)
	}
	s.add(alice, record.ForkOpened{Name: "back", Mode: record.Twin})
	fire("pager")
	u.sees("OPEN", `! TWIN ALERT  High is firing on a twin, as expected. It went to the receiver "pager", the same as the live`)
	fire("nobody")
	u.sees("TWIN ALERT", `It went to the receiver "nobody", not the live site's`)
	s.add(alice, record.ForkClosed{Name: "back"})
	u.seesNo("TWIN ALERT")
	fire("pager")
	u.sees(`High fired on a twin, and has yet to clear. It went to the receiver "pager"`)
	u.isSent("\a", 1)
}
