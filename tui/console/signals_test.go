package console_test

import (
	"testing"
	"time"

	"crosscheck/tui/console"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

func TestChartsHaveARangeACursorAndTheLimit(t *testing.T) {
	t.Parallel()
	s := newOutage(t)
	s.add(witness.System, record.Playbook{Recovered: []string{"errors at most 5"}})
	u := onCall(t, s, 90, 30)
	u.sees("5┤╌╌╌", "╌ limit", "13:32")
	u.press("b", "B", "B", "b", "b", "b")
	u.sees("┊ 14:09:00  9.2%")
	u.press(escape)
	u.seesNo("┊")
	u.click("▲─")
	u.sees("┊ 14:05:00  0.4%")
	u.press(escape)
	u.seesNo("┊")
	u.press("W")
	u.sees("range 30 min")
	u.seesNo("13:32")

	// The window moves on, and widening brings back what it has left.
	later := signals(30)
	for i, metric := range later.Metrics {
		later.Metrics[i].Start, later.Metrics[i].Points = metric.Time(30), metric.Points[30:]
	}
	s.add(witness.System, later)
	u.sees("15:02:00")
	u.press("w", "w")
	u.sees("range 120 min", "13:32")
	s.add(witness.System, record.Forecast{Outcome: outcome(6)})
	u.press("f")
	u.sees("┊ 15:02:00  18%")
	u.press("B", "B", "b", "b", "b", "b")
	u.sees("┊ 14:38:00  18%  ○ 0.4%")
}

func TestAlertsOpenAndLogsFoldAndFilter(t *testing.T) {
	t.Parallel()
	s, read := newOutage(t), signals(0)
	read.Alerts[0].Labels, read.Alerts[0].Runbook = map[string]string{"team": "payments"}, "https://wiki.example/errors"
	read.Logs = []record.Event{{Time: siteNow.Add(-time.Hour), Level: "info", Text: "started"},
		{Time: siteNow.Add(-time.Hour), Level: "WARN", Text: "slow"}}
	for i := range 3 {
		read.Logs = append(read.Logs,
			record.Event{Time: siteNow.Add(time.Duration(i) * time.Second), Level: "error", Text: "timeout"})
	}
	s.add(witness.System, read)
	u := onCall(t, s, 100, 30)
	u.sees("14:32:02 ×3 error timeout", "started", "slow")
	u.press("L")
	u.seesNo("started")
	u.press("L")
	u.seesNo("slow")
	u.sees("errors only", "timeout", "HighErrors")
	u.press(enter)
	u.sees("Runbook   https://wiki.example/errors", "team=payments")
}

func TestAnEvidenceIDOpensItsEntry(t *testing.T) {
	t.Parallel()
	s := newOutage(t)
	reading := s.add(witness.System, signals(1))
	act := s.add(helper,
		record.AgentActed{ToolCall: witness.ToolCall{Tool: "signals_query", Arguments: json(`{"contains":"needle"}`)}})
	s.add(helper, record.ProposalStaged{Calls: rollback, Evidence: []witness.EvidenceID{reading, act}})
	u := sit(t, s, 100, 30, func(o *console.Options) { o.Controls = nil })
	u.click(string(reading) + ",")
	u.sees(string(reading)+": signals", "errors  0.4% → 18%", "HighErrors")
	u.press(escape)
	u.seesNo(": signals")
	u.press("e")
	u.sees("Open evidence")
	u.press(string(act), enter)
	u.sees(string(act)+": agent acted", "needle")
}

func TestAStaleLineIsKeptAndSaysSo(t *testing.T) {
	t.Parallel()
	s, down := newOutage(t), signals(5)
	down.Stale = signals(0).Metrics
	for i, metric := range down.Metrics {
		down.Metrics[i].Points, down.Metrics[i].Gap = make([]*float64, len(metric.Points)), "connection refused"
	}
	s.add(witness.System, down)
	u := onCall(t, s, 90, 30)
	u.sees("errors ? stale since 14:32:00: connection refused", "20┤", "░")
	u.seesNo("errors 18%")
	u.press("b")
	u.sees("┊ 14:37:00  no data")
	u.press("B")
	u.sees("┊ 14:27:00  18%")
}
