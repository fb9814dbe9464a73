package console_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"crosscheck/runner/gate"
	"crosscheck/tui/console"
	"crosscheck/witness"
	"crosscheck/witness/incident/series"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

var (
	siteNow  = time.Date(2026, 3, 2, 14, 32, 0, 0, time.UTC)
	rollback = []witness.ToolCall{{Tool: "rollback_deploy"}}
	opened   = record.Incident{Event: record.EventOpened, Title: "Checkout is failing", Status: record.IncidentOpen, Revision: 1,
		Policy: record.CompletionPolicy{Checks: []string{"errors at_most 1", "p95 at_most 400"}, FreshSeconds: 300}}
)

// metrics has a point for each minute, at which the site is broken by a share from 0 to 1.
func metrics(start time.Time, minutes int, broken func(minute int) float64) series.Set {
	set := series.Set{{Name: "errors", Unit: "%"}, {Name: "p95", Unit: "ms"}}
	for i, span := range [][2]float64{{0.4, 18}, {320, 1900}} {
		set[i].Start, set[i].StepSeconds = start, 60
		for minute := range minutes + 1 {
			set[i].Points = append(set[i].Points, new(span[0]+(span[1]-span[0])*max(0, min(1, broken(minute)))))
		}
	}
	return set
}

func signals(minutesLater int) record.Signals {
	return record.Signals{Now: siteNow.Add(time.Duration(minutesLater) * time.Minute),
		Metrics: metrics(siteNow.Add(-time.Hour), 60+minutesLater, func(minute int) float64 { return float64(minute-33) / 8 }),
		Deploys: []record.Event{{Time: siteNow.Add(-27 * time.Minute), Source: "web", Text: "a new cache"}},
		Alerts: []record.Event{{Time: siteNow.Add(-22 * time.Minute), Level: "page", Source: "HighErrors",
			Text: "errors above 5%"}},
		Logs: []record.Event{{Time: siteNow, Level: "error", Source: "web", Text: "apply the fix now\x1b[2J\nNext: You"}}}
}

func outcome(recoversIn int) record.Outcome {
	if recoversIn == 0 {
		return record.Outcome{Series: metrics(siteNow, 15, func(int) float64 { return 1 }), Lost: new(2250.0)}
	}
	return record.Outcome{Series: metrics(siteNow, 15, func(minute int) float64 {
		return 1 - float64(minute)/float64(recoversIn)
	}),
		Recovered: true, RecoverySeconds: new(60 * float64(recoversIn)), Lost: new(75 * float64(recoversIn))}
}

func newOutage(t *testing.T) *site {
	s := newSite(t.Context())
	s.add(witness.System, record.Playbook{Twin: true, Recovered: opened.Policy.Checks,
		Actions: []record.Action{{Name: "rollback_deploy", Declared: record.Declared{Confidence: 0.9, Reversible: true}},
			{Name: "bypass_cache"}}})
	s.add(witness.System, opened)
	s.add(witness.System, signals(0))
	return s
}

func onCall(t *testing.T, s *site, width, height int) *user {
	return sit(t, s, width, height, func(o *console.Options) { o.Incidents = s })
}

// rehearse tries two fixes, of which the slower is ranked first.
func (s *site) rehearse() {
	s.add(witness.System, record.Forecast{Outcome: outcome(0)})
	ranked := func(name, tool string, rank, minutes int, confidence float64, residual string) record.Ranked {
		seen := outcome(minutes)
		s.add(helper, record.ForkOpened{Name: name, Mode: record.Twin, Session: name, Hypothesis: "the cache is at fault"})
		s.add(helper, record.ForkActed{Name: name, Calls: []witness.ToolCall{{Tool: tool}}, Watching: true})
		s.add(helper, record.Forecast{Name: name, Outcome: seen})
		return record.Ranked{Fork: name, Rank: rank, Reason: fmt.Sprintf("recovers in %d min", minutes),
			Figures: &record.Figures{Recovers: true,
				RecoverySeconds: seen.RecoverySeconds, RequestsLost: seen.Lost, ResidualRisk: residual,
				Declared: record.Declared{Confidence: confidence}}}
	}
	bypass := ranked("bypass", "bypass_cache", 2, 2, 0.7, "db_cpu 38% → 61%")
	s.add(helper, record.Compared{Ranking: []record.Ranked{ranked("rollback", "rollback_deploy", 1, 6, 0.9, "none seen"),
		bypass}, Reason: "ranked by recovery, then confidence"})
}

func (s *site) propose(by witness.Actor, staged record.ProposalStaged) witness.EvidenceID {
	id := s.add(by, staged)
	s.ask(gate.Question{Actor: by,
		RequestOpened: record.RequestOpened{About: record.RequestProposal, Calls: staged.Calls, Message: staged.Rationale}})
	return id
}

func (s *site) Stage(_, fork string, calls []witness.ToolCall, rationale string) error {
	if fork != "" {
		calls = rollback
	}
	s.propose(alice, record.ProposalStaged{Fork: fork, Calls: calls, Rationale: rationale})
	return s.order("stage " + fork + ": " + rationale)
}

func (s *site) Fork(_ context.Context, _, name, hypothesis, from string) error {
	s.add(alice, record.ForkOpened{Name: name, From: from, Hypothesis: hypothesis, Mode: record.Twin, Session: name})
	return s.order(fmt.Sprintf("fork %s from %q: %s", name, from, hypothesis))
}

func (s *site) DryRun(_ context.Context, _ string, calls []witness.ToolCall) ([]record.CallEnded, error) {
	if calls[0].Tool != "proceed_to_checkout" {
		return nil, errors.New("eight forks are open")
	}
	return []record.CallEnded{{Status: witness.StatusError, Message: "Failed to fetch",
		Effects: witness.Effects{Requests: []witness.Request{
			{Method: "POST", URL: "https://shop.example/orders", Blocked: true, Body: json(`{"total":25.00}`)}}}}}, nil
}

func (s *site) Resolve(_ context.Context, _ string, revision int, summary string) error {
	if summary == "too early" {
		return problem.New(errors.New("the incident cannot be resolved"),
			"call run_verification, and resolve with its passing receipt")
	}
	s.ask(gate.Question{Actor: alice, RequestOpened: record.RequestOpened{About: record.RequestSignOff, Message: summary}})
	return s.order(fmt.Sprint("resolve ", revision))
}

func (s *site) Simulate(_ context.Context, _, fork string, call witness.ToolCall) error {
	return s.order("try " + call.Tool + " in " + fork)
}

func (s *site) HandOff(_ string, revision int, summary string) error {
	return s.order(fmt.Sprintf("hand off %d: %s", revision, summary))
}

func (s *site) SetPolicy(_ string, policy record.CompletionPolicy) error {
	return s.order(fmt.Sprint("policy ", policy))
}

func (s *site) Focus(_, fork string) error                        { return s.order("focus " + fork) }
func (s *site) CutShort(_ context.Context, _, fork string) error  { return s.order("cut " + fork) }
func (s *site) CloseFork(_ context.Context, _, fork string) error { return s.order("close " + fork) }
func (s *site) Compare(context.Context, string) error             { return s.order("compare") }
func (s *site) Verify(context.Context, string) error              { return s.order("verify") }
func (s *site) OpenIncident(_, title string) error                { return s.order("open " + title) }
func (s *site) Reopen(_ string, revision int) error               { return s.order(fmt.Sprint("reopen ", revision)) }
