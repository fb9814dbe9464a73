package postmortem_test

import (
	"strings"
	"testing"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/incident/postmortem"
	"crosscheck/witness/incident/series"
	"crosscheck/witness/record"
)

// shift is a box that reads a site each minute, with a window of ten. Minute 0 is at noon.
type shift struct {
	*story
	minute          int
	errors          func(minute int) float64
	alerts, deploys []record.Event
	failing         []string
	state           record.Incident
}

const limit = "errors at most 1"

func minute(n int) time.Time { return time.Date(2026, 3, 1, 12, n, 0, 0, time.UTC) }

// failingIn is a site that fails from each first minute up to each second, the worse the later.
func failingIn(spells ...[2]int) func(int) float64 {
	return func(minute int) float64 {
		for _, spell := range spells {
			if minute >= spell[0] && minute < spell[1] {
				return 10.123456 + float64(minute)/10
			}
		}
		return 0.0561234
	}
}

func newShift(t *testing.T, errors func(int) float64) *shift {
	s := &shift{story: &story{t: t}, errors: errors}
	s.start("r1")
	return s
}

func (s *shift) do(actor witness.Actor, payload record.Payload) witness.EvidenceID {
	id := s.add(actor, payload)
	s.entries[len(s.entries)-1].Time = minute(s.minute)
	return id
}

func (s *shift) start(run string) {
	s.run = run
	s.do(witness.Operator, record.RunStarted{Site: "https://shop.example"})
	s.do(witness.System, record.Playbook{Recovered: []string{limit, "service.up equals true"},
		RecoveredSeconds: 120, Actions: []record.Action{{Name: "rollback"}}})
	if s.state.ID != "" {
		s.state.Event = record.EventResumed
		s.do(witness.System, s.state)
	}
}

func (s *shift) readUntil(end int) {
	for s.minute < end {
		s.minute++
		window := series.Series{Name: "errors", Unit: "%", Start: minute(s.minute - 10), StepSeconds: 60}
		for at := s.minute - 10; at <= s.minute; at++ {
			window.Points = append(window.Points, new(s.errors(at)))
		}
		read := record.Signals{Now: minute(s.minute), Metrics: series.Set{window}, Alerts: s.alerts,
			Deploys: s.deploys, Failing: s.failing}
		if s.errors(s.minute) > 1 {
			read.Failing = []string{limit}
		}
		s.do(witness.System, read)
	}
}

func (s *shift) open(id record.IncidentID) {
	s.state = record.Incident{Event: record.EventOpened, ID: id, Key: "shop", Title: "Prices fail",
		Status: record.IncidentOpen, Revision: 1}
	s.do(witness.System, s.state)
}

func (s *shift) resolve() {
	receipt := s.do("operator:kim", record.Receipt{Incident: s.state.ID, Passed: true, To: minute(s.minute)})
	s.state.Event, s.state.Status, s.state.Revision = record.EventResolved, record.IncidentResolved, s.state.Revision+1
	s.state.Resolution = &record.Resolution{By: "operator:kim", Receipt: receipt}
	s.do("operator:kim", s.state)
}

func (s *shift) rollBackByHand() {
	call := s.do("operator:kim", record.CallStarted{ToolCall: witness.ToolCall{Tool: "rollback"}})
	s.do("operator:kim", record.CallEnded{CallID: call, Status: witness.StatusOK})
}

func (s *shift) deploy(text string) {
	s.deploys = append(s.deploys, record.Event{Time: minute(s.minute), Text: text})
}

func (s *shift) told(id record.IncidentID) string { return postmortem.Of(s.entries, s.run, id) }

func wantInOrder(t *testing.T, text string, wanted ...string) {
	t.Helper()
	rest := text
	for _, want := range wanted {
		_, after, found := strings.Cut(rest, want)
		if !found {
			t.Fatalf("%q is missing or out of order in:\n%s", want, text)
		}
		rest = after
	}
}

func wantNone(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, other := range unwanted {
		if strings.Contains(text, other) {
			t.Errorf("%q is in:\n%s", other, text)
		}
	}
}

func TestAnOutageLongerThanTheWindowIsToldAcrossARestart(t *testing.T) {
	s := newShift(t, failingIn([2]int{20, 65}))
	s.readUntil(18)
	s.deploy("v2")
	s.readUntil(23)
	s.alerts = []record.Event{{Time: minute(23), Source: "HighErrors", Text: "errors are high"}}
	s.readUntil(24)
	s.open("i1")
	s.readUntil(30)
	s.do("operator:kim", record.OperatorNote{Incident: "i1", Text: "asked the database team"})
	s.minute = 35
	s.start("r2")
	s.readUntil(62)
	s.rollBackByHand()
	s.deploy("v1")
	s.readUntil(66)
	s.alerts = nil
	s.readUntil(70)
	s.resolve()
	text := s.told("i1")
	t.Log(text)
	wantInOrder(t, text, "On 1 March 2026 the site was failing for 45 min, from 12:20:00 to 13:05:00.",
		"`errors` was 16.5%, against 0.056% before",
		"The failure began 2 min after the deploy `v2`", "The site recovered after `rollback`, called by hand by operator `kim`",
		"| Start | 2026-03-01 12:20:00 |", "| Peak | 16.5% | `errors` at 13:04:00",
		"| Time to detect | 3 min | the alert `HighErrors`",
		"| Time to mitigate | 42 min |", "| Time to recover | 45 min |", "```text", "16.5 │", "█", "D─", "A─", "F", "R", "```",
		"| 12:18:00 | **Deploy:** `v2` |", "| 12:20:00 | **The site began to fail**", "| 12:23:00 | **Alert:**",
		"| 12:24:00 | Crosscheck **opened**",
		"| 12:30:00 | **Note** by operator `kim`: asked the database team", "Crosscheck started again",
		"| 13:02:00 | **Fix:**", "`v1`, at the time of the fix",
		"| 13:05:00 | **The site recovered**", "no longer firing", "| 13:10:00 | operator `kim` **resolved**")
	wantNone(t, text, "123456", "561234", "outside Crosscheck", "no readings")
}

func TestIncidentsOnOneBoxAreKeptApart(t *testing.T) {
	s := newShift(t, failingIn([2]int{5, 10}, [2]int{17, 19}))
	s.readUntil(5)
	s.open("i1")
	s.do("operator:kim", record.OperatorNote{Incident: "i1", Text: "first note"})
	s.readUntil(9)
	s.deploy("hotfix")
	s.readUntil(13)
	s.resolve()
	first := s.told("i1")
	wantInOrder(t, first, "The site recovered after the deploy `hotfix`, made outside Crosscheck",
		"| Time to mitigate | 4 min |")
	s.readUntil(17)
	s.open("i2")
	s.do("operator:kim", record.OperatorNote{Incident: "i2", Text: "second note"})
	s.readUntil(25)
	second := s.told("i2")
	wantInOrder(t, second, "failing for 2 min, from 12:17:00", "no change that Crosscheck made or saw",
		"| Time to mitigate | not observed |", "second note")
	wantNone(t, second, "first note", "hotfix", "12:05", "12:09")
	if again := strings.Replace(s.told("i1"), "- Other incidents of this run: `i2`\n", "", 1); again != first {
		t.Errorf("the first account has become:\n%s", again)
	}
}

func TestAReopenedIncidentTellsBothFailures(t *testing.T) {
	s := newShift(t, failingIn([2]int{5, 10}, [2]int{30, 40}))
	s.readUntil(5)
	s.open("i1")
	s.readUntil(13)
	s.resolve()
	s.readUntil(32)
	s.state.Event, s.state.Status, s.state.Revision, s.state.Resolution = record.EventReopened, record.IncidentOpen, 3, nil
	s.do("operator:kim", s.state)
	wantInOrder(t, s.told("i1"), "has failed 2 times", "still **open**", "| 2 | 12:30:00 |", "not observed: the last reading")
	s.readUntil(38)
	s.rollBackByHand()
	s.readUntil(41)
	wantInOrder(t, s.told("i1"), "| not observed: the recovery checks have passed since 12:40:00, which is not yet long enough")
	s.readUntil(45)
	s.resolve()
	wantInOrder(t, s.told("i1"), "failed 2 times between 12:05:00 and 12:40:00, for 15 min in all",
		"reopened once", "| 2 min | 8 min | 10 min |",
		"**resolved** the incident", "**The site failed again**", "**reopened**", "**Fix:**", "**resolved** the incident")
}

func TestWhatWasNotObservedSaysSo(t *testing.T) {
	s := newShift(t, failingIn([2]int{-60, 30}))
	s.open("i1")
	s.readUntil(5)
	s.minute = 50
	s.start("r2")
	s.readUntil(55)
	wantInOrder(t, s.told("i1"), "11:51:00 or earlier", "the start was not observed", "| Time to detect | at least 9 min |",
		"| Time to mitigate | not observed |", "after a gap in the readings", "For 35 min there were no readings", "???")

	s = newShift(t, failingIn())
	s.open("i1")
	s.readUntil(5)
	wantInOrder(t, s.told("i1"), "No outage was observed: no reading failed a recovery check", "| Start | not observed |")
}

func TestAFailingObserverIsAnOutageToo(t *testing.T) {
	s := newShift(t, failingIn())
	s.readUntil(4)
	s.failing = []string{"service.up equals true"}
	s.readUntil(5)
	s.open("i1")
	s.readUntil(11)
	s.failing = nil
	s.readUntil(15)
	wantInOrder(t, s.told("i1"), "failing for 7 min, from 12:05:00 to 12:12:00",
		"**The site began to fail**: `service.up equals true`")
}
