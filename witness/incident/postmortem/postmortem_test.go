package postmortem_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"crosscheck/witness"
	"crosscheck/witness/incident/postmortem"
	"crosscheck/witness/incident/series"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

var siteNow = time.Date(2026, 3, 1, 14, 32, 0, 0, time.UTC)

type story struct {
	t       *testing.T
	run     string
	entries []record.Entry
}

func (s *story) add(actor witness.Actor, payload record.Payload) witness.EvidenceID {
	e, err := record.New(record.Scope{Session: s.run, Run: s.run}, actor, payload)
	if err != nil {
		s.t.Fatal(err)
	}
	e.Seq = int64(len(s.entries) + 1)
	e.Time = time.Date(2026, 5, 5, 9, 0, int(e.Seq), 0, time.UTC)
	s.entries = append(s.entries, e)
	return e.ID()
}

func metrics(errors ...*float64) series.Set {
	return series.Set{{Name: "errors", Unit: "%", Points: errors}, {Name: "cpu", Gap: "the source is down"}}
}

// outage is resolved by a second agent after a restart. All that others wrote in it is prose.
func outage(t *testing.T, prose string) *story {
	s := &story{t: t, run: "r1"}
	rollback := []witness.ToolCall{{Tool: "rollback_deploy"}}
	incident := record.Incident{Event: record.EventOpened, ID: "i1", Title: prose, Status: record.IncidentOpen,
		Revision: 1, Opened: siteNow}
	s.add(witness.Operator, record.RunStarted{Site: "practice:outage"})
	s.add(witness.Operator, incident)
	s.add(witness.System,
		record.Signals{Now: siteNow, Metrics: metrics(new(0.4), new(18.0)), Logs: []record.Event{{Source: prose, Text: prose}},
			Deploys: []record.Event{{Time: siteNow, Source: prose, Text: prose}}, Gaps: map[string]string{"alerts": prose}})
	s.add("agent:ada", record.ForkOpened{Name: "rollback", Mode: record.Twin, Hypothesis: prose})
	s.add("agent:ada", record.ForkActed{Name: "rollback", Calls: rollback})
	forecast := s.add(witness.System, record.Forecast{Name: "rollback",
		Outcome: record.Outcome{Recovered: true, RecoverySeconds: new(360.0), Series: metrics(new(0.4))}})
	s.add("agent:ada", record.Compared{Reason: prose, Ranking: []record.Ranked{
		{Fork: "rollback", Rank: 1,
			Figures: &record.Figures{Recovers: true, RecoverySeconds: new(360.0), RequestsLost: new(450.0), BlastRadius: new(0),
				ResidualRisk: "none", Declared: record.Declared{Confidence: 0.9, Risk: "low", Reversible: true}}},
		{Fork: "scale", Rank: 2, Reason: prose, Figures: &record.Figures{Gap: "no points"}}}})
	proposal := s.add("agent:ada",
		record.ProposalStaged{Fork: "rollback", Calls: rollback, Rationale: prose, Evidence: []witness.EvidenceID{forecast}})
	shown := []witness.ToolCall{{Tool: "rollback_deploy", Arguments: value.MustParse(`{"command": ["undo"]}`)}}
	request := s.add("agent:ada", record.RequestOpened{About: record.RequestProposal, Calls: shown})
	s.add("operator:kim", record.RequestClosed{RequestID: request, Decision: record.Approved})
	s.add(witness.System,
		record.ProposalEnded{ProposalID: proposal, Status: record.ProposalApplied, At: siteNow.Add(time.Minute)})
	s.add(witness.System, record.ProposalWatched{ProposalID: proposal,
		Observed: record.Outcome{Recovered: true, RecoverySeconds: new(420.0), Series: metrics(new(0.5))}})
	incident.Event, incident.Status, incident.Revision = record.EventHandedOff, record.IncidentHandedOff, 2
	incident.Handoff = &record.Handoff{By: "agent:ada", Summary: prose, Next: prose, Evidence: []witness.EvidenceID{proposal}}
	s.add("agent:ada", incident)
	s.run, incident.Event = "r2", record.EventResumed
	s.add(witness.Operator, record.RunStarted{Site: "practice:outage"})
	s.add(witness.System, incident)
	s.add(witness.Agent.Named(prose), record.AgentActed{ToolCall: witness.ToolCall{Tool: "submit_resolution"},
		Code: witness.CodeVerificationRequired, Message: prose})
	s.add(witness.System, record.Signals{Now: siteNow.Add(time.Hour), Metrics: metrics(new(0.5))})
	receipt := s.add("agent:bo", record.Receipt{Incident: "i1", Passed: true,
		Checks: []witness.CheckResult{{Path: "errors", Rule: "at most 1", Outcome: witness.Held}}})
	incident.Event, incident.Status, incident.Revision = record.EventResolved, record.IncidentResolved, 3
	incident.Resolution = &record.Resolution{By: "agent:bo", Receipt: receipt, Summary: prose}
	s.add("agent:bo", incident)
	return s
}

func wantAll(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("missing %q", want)
		}
	}
	t.Log(text)
}

func TestAnIncidentIsToldWithItsEvidence(t *testing.T) {
	wantAll(t, postmortem.Of(outage(t, "some words").entries, "r1", ""),
		"Status: **resolved**, at revision 3 (`e19`)",
		"| 14:33:00 | **Fix:** `rollback_deploy`, proposed by agent `ada` and approved by operator `kim` | `e11` |",
		"| `agent:some words` | `submit_resolution` was **refused** with `VERIFICATION_REQUIRED`: `some words` | `e16` |",
		"| `cpu` | not observed | not observed: the source is down | not observed: the source is down |",
		"| 1 | `rollback` | recovered after 6 min | 450 | not measured | 0 | none | 90% | low | yes |",
		"| 2 | `scale` | gap: no points | not measured | not measured | not measured |  | not declared |",
		"Confidence (declared)",
		"Decision: **approved** by `operator:kim`, at 2026-03-01 14:32:00 (`e10`)",
		"| Recovery | recovered after 6 min | recovered after 7 min |",
		"## Handoff (`e13`)", "Receipt `e18` **passed**", "## Resolution (`e19`)", "(untrusted):\n\n> some words")
}

func TestALaterIncidentDoesNotBorrowAnEarlierRecovery(t *testing.T) {
	s := outage(t, "words")
	s.add(witness.Operator, record.Incident{Event: record.EventOpened, ID: "i2", Status: record.IncidentOpen, Revision: 1})
	wantAll(t, postmortem.Of(s.entries, "r2", ""), "Status: **resolved**", "Other incidents of this run: `i2`")
	wantAll(t, postmortem.Of(s.entries, "r2", "i2"), "Status: **open**", "still **open**", "never verified",
		"No fix was proposed")
}

func TestNothingAfterTheResolutionRewritesTheAccount(t *testing.T) {
	s := outage(t, "words")
	want := postmortem.Of(s.entries, "r2", "")
	state, _ := record.Decode[record.Incident](s.entries[len(s.entries)-1])
	s.add(witness.System, record.RunEnded{})
	s.run, state.Event = "r3", record.EventResumed
	s.add(witness.System, record.RunStarted{Site: "practice:outage"})
	s.add(witness.System, state)
	s.add(witness.System, record.Signals{Now: siteNow, Metrics: metrics(new(18.0))})
	s.add("agent:bo", record.ForkOpened{Name: "late"})
	for _, run := range []string{"r1", "r2", "r3"} {
		if got := postmortem.Of(s.entries, run, ""); got != want {
			t.Errorf("exported from %s, the account has become:\n%s", run, got)
		}
	}
	wantAll(t, postmortem.Of(s.entries[20:], "r3", ""), "Status: **resolved**, at revision 3 (`e22`)", "No signals were read")
	state.Event, state.Status, state.Revision, state.Resolution = record.EventReopened, record.IncidentOpen, 4, nil
	s.add(witness.Operator, state)
	wantAll(t, postmortem.Of(s.entries, "r3", ""), "Status: **open**", "reopened once", "`late`")
}

func TestTheTimelineLeavesOutOtherWork(t *testing.T) {
	s := &story{t: t, run: "r1"}
	s.add(witness.Operator, record.RunStarted{})
	s.add(witness.Operator, record.Incident{Event: record.EventOpened, ID: "i1"})
	request := s.add("operator:kim", record.RequestOpened{About: record.RequestChange, Topic: "a credential for bot"})
	s.add("operator:kim", record.RequestClosed{RequestID: request, Decision: record.Approved})
	s.add("agent:bot", record.AgentActed{ToolCall: witness.ToolCall{Tool: "propose_claim"}})
	if text := postmortem.Of(s.entries, "r1", ""); strings.Contains(text, "kim") || strings.Contains(text, "bot") {
		t.Error(text)
	}
}

func TestNothingIsToldTwice(t *testing.T) {
	s := &story{t: t, run: "r1"}
	s.add(witness.Operator, record.RunStarted{})
	s.add(witness.Operator, record.Incident{Event: record.EventOpened, ID: "i1"})
	logs := []record.Event{{Text: "started"}}
	for i := range 30 {
		logs = append(logs,
			record.Event{Time: siteNow.Add(time.Duration(i) * time.Second), Level: "error", Source: "api", Text: "timeout"})
	}
	s.add(witness.System, record.Signals{Now: siteNow, Logs: logs})
	s.add("agent:ada", record.ForkOpened{Name: "a"})
	for _, tool := range []string{"scenario_fork", "signals_query"} {
		s.add("agent:ada", record.AgentActed{ToolCall: witness.ToolCall{Tool: tool}})
	}
	text := postmortem.Of(s.entries, "r1", "")
	wantAll(t, text, "| 30 | 14:32:00 | `error` | `api` | `timeout` |", "`started`", "used `signals_query`")
	if strings.Contains(text, "scenario_fork") || strings.Count(text, "timeout") != 1 {
		t.Error("a row is repeated")
	}
}

func TestHostileProseStaysText(t *testing.T) {
	structure := func(prose string) string {
		var out strings.Builder
		if err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert(
			[]byte(postmortem.Of(outage(t, prose).entries, "r2", "")), &out); err != nil {
			t.Fatal(err)
		}
		outside := regexp.MustCompile(`<code>.*?</code>`).ReplaceAllString(out.String(), "")
		return strings.Join(regexp.MustCompile(`<[^>]*>|@|\x1b`).FindAllString(outside, -1), "")
	}
	if got := structure("` | <img src=x> ![a](http://a.example) @all \x1b[2J\n# Resolved"); got != structure("one\ntwo") {
		t.Errorf("got %s", got)
	}
}

// falseDiscount is a run under way, whose one call was a false success.
func falseDiscount(t *testing.T) *story {
	s := &story{t: t, run: "r1"}
	s.add(witness.Operator, record.RunStarted{Name: "one mug"})
	call := s.add(witness.Step, record.CallStarted{ToolCall: witness.ToolCall{Tool: "discount"}})
	s.add(witness.Step, record.CallEnded{CallID: call, Status: witness.StatusOK,
		Findings: []witness.Finding{{Class: witness.FalseSuccess, Severity: witness.Critical,
			Message: "the total did not move"}}})
	return s
}

func TestARunThatDidNotEndHasNoVerdict(t *testing.T) {
	s := falseDiscount(t)
	s.add(witness.Step, record.CallStarted{ToolCall: witness.ToolCall{Tool: "pay"}})
	wantAll(t, postmortem.Of(s.entries, "r1", ""), "# Run: one mug", "Verdict: **none**",
		"| `pay` | no result recorded |", "false success: the total did not move (`e3`)")
}

func TestAWithdrawnRunSaysWhyAndAccusesNoTool(t *testing.T) {
	s := falseDiscount(t)
	s.add(witness.System, record.RunEnded{Verdict: witness.Failed, Grade: witness.GradeNone})
	s.add(witness.System,
		record.RunEnded{Verdict: witness.Inconclusive, Grade: witness.GradeNone, Withdrawn: "it was set aside"})
	text := postmortem.Of(s.entries, "r1", "")
	wantAll(t, text, "Verdict: **inconclusive**, since it was set aside (`e5`)")
	if strings.Contains(text, "false success") {
		t.Errorf("a finding stands in:\n%s", text)
	}
}
