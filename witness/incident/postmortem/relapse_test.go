package postmortem_test

import (
	"strings"
	"testing"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/incident/series"
	"crosscheck/witness/record"
)

func (s *shift) reopen() {
	s.state.Event, s.state.Status, s.state.Revision, s.state.Resolution = record.EventReopened,
		record.IncidentOpen, s.state.Revision+1, nil
	s.do("operator:kim", s.state)
}

func (s *shift) declareLoss(loss string) {
	s.do(witness.System, record.Contract{Document: record.Document(`{"incident": {"loss": ` + loss + `}}`)})
}

// tenIn is a site that loses ten a minute in its spells.
func tenIn(spells ...[2]int) func(int) float64 {
	return func(minute int) float64 {
		if failingIn(spells...)(minute) > 1 {
			return 10
		}
		return 0
	}
}

func TestEachFailureHasItsOwnFigures(t *testing.T) {
	s := newShift(t, tenIn([2]int{5, 10}, [2]int{30, 40}, [2]int{45, 47}))
	s.declareLoss(`{"metric": "errors"}`)
	s.readUntil(4)
	s.deploy("v2")
	s.readUntil(6)
	s.open("i1")
	s.readUntil(9)
	s.rollBackByHand()
	s.readUntil(13)
	s.resolve()
	s.readUntil(28)
	s.deploy("v3")
	s.readUntil(32)
	s.alerts = []record.Event{{Time: minute(32), Source: "HighErrors"}}
	s.readUntil(34)
	s.reopen()
	s.readUntil(38)
	s.deploy("v4")
	s.readUntil(40)
	s.alerts = nil
	s.readUntil(50)
	wantInOrder(t, s.told("i1"), "failed 3 times", "The loss, counted in `errors`, came to 170.",
		"**Failure 1** began at 12:05:00, 1 min after the deploy `v2`; the incident was opened at 12:06:00. "+
			"The site recovered after `rollback`",
		"That change was at 12:09:00, and the checks passed from 12:10:00.",
		"**Failure 2** began at 12:30:00, 2 min after the deploy `v3`; the alert `HighErrors` fired at 12:32:00. "+
			"The site recovered after the deploy `v4`",
		"**Failure 3** began at 12:45:00. The site recovered with no change",
		"| 1 | 12:05:00 | `errors` 10% | 1 min | 4 min | 5 min | 50 |",
		"| 2 | 12:30:00 | `errors` 10% | 2 min | 8 min | 10 min | 100 |",
		"| 3 | 12:45:00 | `errors` 10% | not observed: no new alert fired", "| 2 min | 20 |")
}

func TestTheLossIsALowerBoundWherePointsAreMissing(t *testing.T) {
	s := newShift(t, tenIn([2]int{5, 40}))
	s.readUntil(5)
	s.open("i1")
	s.readUntil(9)
	wantInOrder(t, s.told("i1"), "| Lost | not counted |")
	s.declareLoss(`{"metric": "errors", "per": "30s"}`)
	wantInOrder(t, s.told("i1"), "| Lost | at least 100 |")
	s.minute = 39
	s.readUntil(45)
	wantInOrder(t, s.told("i1"), "came to at least 300.", "| Lost | at least 300 |")
}

func TestTheCheckThatOpensAnIncidentDoesNotComeAfterIt(t *testing.T) {
	s := newShift(t, failingIn([2]int{5, 10}))
	s.readUntil(4)
	s.minute = 5
	s.state = record.Incident{Event: record.EventOpened, ID: "i1", Cause: []string{limit},
		Policy: record.CompletionPolicy{Checks: []string{limit}}}
	s.do(witness.System, s.state)
	s.minute = 4
	s.readUntil(6)
	// This reading's points lie later in their steps.
	late := series.Series{Name: "errors", Unit: "%", Start: minute(4).Add(20 * time.Second),
		StepSeconds: 60, Points: []*float64{new(0.0), new(9.0), new(9.0)}}
	s.do(witness.System, record.Signals{Now: late.Time(2), Metrics: series.Set{late}, Failing: []string{limit}})
	text := s.told("i1")
	wantInOrder(t, text, "| Start | 2026-03-01 12:05:00 |",
		"| Time to detect | 0 s | a failing recovery check opened the incident at 12:05:00 |",
		"**The site began to fail**", "**opened** the incident")
	wantNone(t, text, "before a recovery check failed")

	s = newShift(t, failingIn([2]int{5, 10}))
	s.readUntil(2)
	s.open("i1")
	s.readUntil(6)
	wantInOrder(t, s.told("i1"),
		"| Time to detect | 0 s | the incident was opened at 12:02:00, before a recovery check failed |")
}

func TestTheTimelineSaysWhenASourceCouldNotBeRead(t *testing.T) {
	s := newShift(t, failingIn([2]int{5, 99}))
	s.readUntil(5)
	s.open("i1")
	down := func(minutes int, read record.Signals) {
		for range minutes {
			s.minute++
			read.Now = minute(s.minute)
			s.do(witness.System, read)
		}
	}
	down(3, record.Signals{Metrics: series.Set{{Name: "errors", Gap: "refused"}, {Name: "served", Gap: "refused"}}})
	s.do("operator:kim", record.Receipt{Checks: []witness.CheckResult{{Path: "errors", Outcome: witness.Unobserved}}})
	s.readUntil(12)
	logs := record.Signals{Gaps: map[string]string{"logs": "timed out"}}
	down(2, logs)
	wantInOrder(t, s.told("i1"), "| 12:06:00 | **Could not read** `errors`, `served` for 3 min, until 12:09:00: refused |",
		"**did not pass**, since a check could not be made",
		"| 12:13:00 | **Could not read** the logs from here to the last reading: timed out |")
	for range 12 {
		s.readUntil(s.minute + 1)
		down(1, logs)
	}
	text := s.told("i1")
	wantInOrder(t, text, "`served` for 3 min", "could not be read, all in the bundle: 4.")
	if n := strings.Count(text, "**Could not read**"); n != 10 {
		t.Errorf("%d stretches are told", n)
	}
}

func TestForksThatShareANameAreToldApart(t *testing.T) {
	s := newShift(t, failingIn([2]int{5, 10}))
	s.readUntil(5)
	s.open("i1")
	try := func(tool string, recovers bool) {
		calls := []witness.ToolCall{{Tool: tool}}
		s.do("agent:ada", record.ForkOpened{Name: "fix", Mode: record.Twin})
		s.do("agent:ada", record.ForkActed{Name: "fix", Calls: calls})
		s.do(witness.System, record.Forecast{Name: "fix", Outcome: record.Outcome{Recovered: recovers}})
		for range 2 {
			s.do("agent:ada",
				record.Compared{Ranking: []record.Ranked{{Fork: "fix", Rank: 1, Figures: &record.Figures{Recovers: recovers}}}})
		}
		s.do("agent:ada", record.ProposalStaged{Fork: "fix", Calls: calls})
		s.do(witness.System, record.ForkClosed{Name: "fix"})
	}
	try("rollback", true)
	s.resolve()
	s.reopen()
	try("scale", false)
	text := s.told("i1")
	wantInOrder(t, text, "`rollback`, after trying it in the fork `fix` (use 1 of 2)",
		"`scale`, after trying it in the fork `fix` (use 2 of 2)",
		"| `fix` (use 1 of 2) | twin, from the live site |  | `rollback` | recovered |",
		"| `fix` (use 2 of 2) | twin, from the live site |  | `scale` | did not recover |",
		"| 1 | `fix` (use 1 of 2) | recovered |", "| 1 | `fix` (use 2 of 2) | did not recover |",
		"Rehearsed in `fix` (use 1 of 2)", "Rehearsed in `fix` (use 2 of 2)")
	if n := strings.Count(text, "### Comparison"); n != 2 {
		t.Errorf("%d comparisons are told", n)
	}
}
