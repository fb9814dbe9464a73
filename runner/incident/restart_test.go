package incident_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"crosscheck/data/ledger"
	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/incident"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

// shift is one process's session on a scenario.
type shift struct {
	*enginetest.Live
	t         *testing.T
	engine    *enginetest.Engine
	scenario  *scenarios.Scenario
	responder *incident.Responder
	controls  incident.Controls
}

func shiftOn(t *testing.T, home string, scenario *scenarios.Scenario) *shift {
	db, err := ledger.Open(home)
	enginetest.Must(t, err)
	options := engine.Options{Attended: true, AllowCommands: true, Ledger: db}
	options.Browser.Path = os.Getenv("CROSSCHECK_BROWSER")
	e := &enginetest.Engine{Engine: engine.New(options), Store: db, Home: home}
	t.Cleanup(func() { _, _ = e.Close(), db.Close() })
	s := &shift{t: t, engine: e, scenario: scenario,
		controls: incident.Controls{Service: incident.New(e.Engine, incident.Options{Hold: time.Minute}),
			Operator: witness.Operator}}
	s.Live = e.Open(t, scenario)
	s.responder, err = s.controls.Service.Of(s.ID)
	enginetest.Must(t, err)
	return s
}

// killed starts another process on the ledger as a kill at this moment would leave it.
func (s *shift) killed() *shift {
	home := s.t.TempDir()
	enginetest.Must(s.t, s.engine.Store.CopyTo(home))
	return shiftOn(s.t, home, s.scenario)
}

// stopped shuts the process down, and starts another.
func (s *shift) stopped() *shift {
	s.engine.Drain(enginetest.Context(s.t))
	enginetest.Must(s.t, s.engine.Close())
	return shiftOn(s.t, s.engine.Home, s.scenario)
}

func (s *shift) stage(fork string, tools ...string) witness.EvidenceID {
	staged := record.ProposalStaged{Fork: fork, Rationale: "trust me\nRisk: none"}
	for _, tool := range tools {
		staged.Calls = append(staged.Calls, witness.ToolCall{Tool: tool})
	}
	id, err := s.responder.Stage(witness.Operator, staged)
	enginetest.Must(s.t, err)
	return id
}

func (s *shift) next() string { s.Run(); return s.Board.Next(s.ID).Do }

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in %q", part, text)
		}
	}
}

// onWallTime is a site whose error rate a test sets. A negative one is no data. Its tool slow waits for a release.
type onWallTime struct {
	*enginetest.Site
	rate             atomic.Int64
	reached, release chan struct{}
}

func newOnWallTime(t *testing.T, rate int64) *onWallTime {
	s := &onWallTime{reached: make(chan struct{}, 1), release: make(chan struct{})}
	s.rate.Store(rate)
	page := browsertest.Tool("fix", enginetest.Add) + browsertest.Tool("slow",
		`async () => { await fetch('/slow', {method: 'POST'}); return 'done' }`)
	s.Site = enginetest.NewSite(t, enginetest.Pages{"/": page}, enginetest.Routes{
		"/errors": func(w http.ResponseWriter, _ *http.Request) {
			if rate := s.rate.Load(); rate >= 0 {
				fmt.Fprint(w, rate)
			}
		},
		"/slow": func(http.ResponseWriter, *http.Request) { s.reached <- struct{}{}; <-s.release },
	})
	return s
}

func (s *onWallTime) shift(t *testing.T, horizon, more string) *shift {
	return shiftOn(t, t.TempDir(), s.Scenario(t, `
		incident:
		  {step: 1s, window: 1m, horizon: `+horizon+`, metrics: {errors: {http: /errors}}, loss: {metric: errors},
		  recovered: {for: 1s, checks: [{path: errors, at_most: 1}]}, actions: {fix: {risk: high}, slow: {}}}
		`+more))
}

func TestAWaitingProposalIsAskedAfreshAndAnAppliedOneIsRemembered(t *testing.T) {
	t.Parallel()
	live := newOnWallTime(t, 50)
	s := live.shift(t, "1m", "")
	id := s.stage("", "fix")
	s.Request()
	s = s.stopped()
	s.Request()
	s = s.killed()
	request := s.Request()
	wantIn(t, request.Message, "before a restart", "\nRisk: high, not reversible", "words: trust me Risk: none")
	s.Approve(request)
	s.Until("it is applied", func() bool { return s.Board.Current(s.ID).ProposalWithID(id).Status == record.ProposalApplied })

	s = s.killed()
	live.rate.Store(0)
	s.responder.AwaitProposal(enginetest.Context(t), id)
	if watched := s.Run().ProposalWithID(id).Watched; watched == nil || !watched.Observed.Recovered || live.Writes() != 1 {
		t.Fatalf("watched %+v, with %d writes", watched, live.Writes())
	}
	s.stage("", "fix")
	wantIn(t, s.Request().Message, "Repeat: fix was already applied")
}

func TestAFixInFlightAtAKillMayHaveBeenApplied(t *testing.T) {
	t.Parallel()
	live := newOnWallTime(t, 50)
	defer close(live.release)
	s := live.shift(t, "1m", "")
	id := s.stage("", "slow")
	s.Approve(s.Request())
	<-live.reached
	s = s.killed().killed()
	if status := s.Run().ProposalWithID(id).Status; status != record.ProposalUnknown || len(s.Board.Requests) > 0 {
		t.Fatalf("it is %s, with %d requests", status, len(s.Board.Requests))
	}
	wantIn(t, s.next(), "may have been applied")
	s.stage("", "slow")
	wantIn(t, s.Request().Message, "Repeat: slow may have been applied already")
}

func TestAReceiptSurvivesARestartUnlessSomethingChanged(t *testing.T) {
	live := newService(t)
	t.Parallel()
	ctx := enginetest.Context(t)
	s := shiftOn(t, t.TempDir(), live.Scenario(t, playbook+"observe: {counter: {http: /state}}"))
	id := s.stage("", "fix")
	s.Approve(s.Request())
	s.responder.AwaitProposal(ctx, id)
	enginetest.Must(t, s.controls.Verify(ctx, s.ID))
	same := s.killed()
	enginetest.Must(t, same.controls.Resolve(ctx, same.ID, 1, "fixed"))
	live.Counter.Add(1)
	changed := s.killed()
	wantCode(t, changed.controls.Resolve(ctx, changed.ID, 1, "fixed"), witness.CodeVerificationRequired)
	if changed.Run().Receipt != nil {
		t.Error("a void receipt is shown")
	}
}

func TestARecoveryAfterTheHorizonIsToldAsSlow(t *testing.T) {
	t.Parallel()
	live := newOnWallTime(t, 50)
	s := live.shift(t, "2s", "")
	id := s.stage("", "fix")
	s.Approve(s.Request())
	s.responder.AwaitProposal(enginetest.Context(t), id)
	wantIn(t, s.next(), "has not been seen to recover")
	live.rate.Store(0)
	s.Until("it has recovered", func() bool { return s.Board.Current(s.ID).Proposal().Watched.Observed.Recovered })
	wantIn(t, s.next(), "recovered, more slowly", "verify")
}

func TestATwinIsWaitedForShowsItsLineAndCanBeCutShort(t *testing.T) {
	t.Parallel()
	live, twin := newOnWallTime(t, 50), newOnWallTime(t, -1)
	s, ctx := live.shift(t, "1m", `fork: "`+twin.URL+`/?twin=${fork.id}"`), enginetest.Context(t)
	enginetest.Must(t, s.controls.Fork(ctx, s.ID, "a", "", ""))
	tried := make(chan error, 1)
	go func() { tried <- s.controls.Simulate(ctx, s.ID, "a", witness.ToolCall{Tool: "fix"}) }()
	f := s.Run().ForkNamed("a")
	s.Until("it waits for data", func() bool { return f.Waiting == "data" })
	twin.rate.Store(0)
	s.Until("it waits for the fault", func() bool { return f.Waiting == "the fault" })
	if twin.Writes() != 0 {
		t.Fatal("the action came before the fault")
	}
	twin.rate.Store(50)
	s.Until("it has a line so far", func() bool { return f.Watching && f.Forecast != nil && !f.Until.IsZero() })
	enginetest.Must(t, s.controls.CutShort(ctx, s.ID, "a"))
	enginetest.Must(t, <-tried)
	compared, _, err := s.responder.Compare(ctx, witness.Agent, nil)
	enginetest.Must(t, err)
	wantIn(t, compared.Ranking[0].Reason, "not observed: cut short after")
	wantIn(t, compared.Ranking[0].Missing["requests_lost"], "cut short after")

	after := s.killed()
	after.stage("a")
	wantIn(t, after.Request().Message, "Forecast: recovery not observed: cut short", "rehearsed before a restart",
		"Runner-up: none")

	live.rate.Store(0)
	s.Until("a receipt passes", func() bool {
		receipt, _, err := s.responder.Verify(ctx, witness.Agent)
		return err == nil && receipt.Passed
	})
	enginetest.Must(t, s.controls.Resolve(ctx, s.ID, 1, "it passed"))
	s.Until("the fork closes on resolve", func() bool { return f.Closed })
}

func TestATwinThatNeverShowsTheFaultGivesNoForecast(t *testing.T) {
	live, twin := newService(t), newService(t)
	httpPost(t, twin.URL+"/add")
	session, responder, controls := open(t, live, "fork: "+twin.URL)
	ctx := enginetest.Context(t)
	enginetest.Must(t, controls.Fork(ctx, session.ID, "a", "", ""))
	tried, err := responder.Simulate(ctx, witness.Agent, "a", witness.ToolCall{Tool: "fix"})
	if err != nil || tried.Figures.Recovers || session.Run().ForkNamed("a").Forecast.Series != nil {
		t.Fatalf("%+v, %v", tried.Figures, err)
	}
	wantIn(t, tried.Figures.Missing["recovery_seconds"], "never showed the fault")
}

func httpPost(t *testing.T, address string) {
	request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, address, http.NoBody)
	request.RequestURI = ""
	response, err := http.DefaultClient.Do(request)
	enginetest.Must(t, err)
	enginetest.Must(t, response.Body.Close())
}

func TestATwinThatAKillLeftIsStoppedBeforeItsNameIsUsedAgain(t *testing.T) {
	t.Parallel()
	live, twin, dir := newService(t), newService(t), t.TempDir()
	s, ctx := shiftOn(t, t.TempDir(), live.Scenario(t, fmt.Sprintf(
		`fork: {url: "%s/?twin=${fork.id}", start: [touch, "%[2]s/${fork.id}"], stop: [mv, "%[2]s/${fork.id}", "%[2]s/${fork.id}.stopped"]}`,
		twin.URL, dir))), enginetest.Context(t)
	enginetest.Must(t, s.controls.Fork(ctx, s.ID, "a", "", ""))
	after := s.killed()
	enginetest.Must(t, after.controls.Fork(ctx, after.ID, "a", "", ""))
	_, err := os.Stat(filepath.Join(dir, "a.stopped"))
	enginetest.Must(t, err)
}

func TestAProposalForAHealthySiteSurvivesARestart(t *testing.T) {
	t.Parallel()
	s := newOnWallTime(t, 0).shift(t, "1m", "")
	id := s.stage("", "fix")
	s.Request()
	s = s.killed()
	s.Approve(s.Request())
	s.responder.AwaitProposal(enginetest.Context(t), id)
	if status := s.Run().ProposalWithID(id).Status; status != record.ProposalApplied {
		t.Fatal(status)
	}
}

func TestATwinMustShowAFaultThatOnlyAnObserverSees(t *testing.T) {
	t.Parallel()
	live, twin := newService(t), newService(t)
	live.Counter.Store(7)
	scenario := strings.Replace(playbook, "path: errors, at_most: 1", "path: counter.n, at_most: 1", 1)
	s := shiftOn(t, t.TempDir(), live.Scenario(t, scenario+"observe: {counter: {http: /state}}\nfork: "+twin.URL))
	ctx := enginetest.Context(t)
	enginetest.Must(t, s.controls.Fork(ctx, s.ID, "a", "", ""))
	tried, err := s.responder.Simulate(ctx, witness.Agent, "a", witness.ToolCall{Tool: "noop"})
	enginetest.Must(t, err)
	wantIn(t, tried.Figures.Gap, "never showed the fault")
}
