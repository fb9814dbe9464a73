package incident_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/incident"
	"crosscheck/runner/incident/fork"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

// service is a site with its own clock, which POST /add makes well.
type service struct {
	*enginetest.Site
	clock               atomic.Int64
	relapsed, noDeploys atomic.Bool
}

func newService(t *testing.T) *service {
	s := &service{}
	s.clock.Store(1_700_000_000)
	page := browsertest.Tool("fix", `async () => { await fetch('/add', {method: 'POST'}); return 'done' }`) +
		browsertest.Tool("halffail", `async () => { await fetch('/add', {method: 'POST'}); throw new Error('no') }`) +
		browsertest.Tool("noop", `() => 'done'`)
	s.Site = enginetest.NewSite(t, enginetest.Pages{"/": page}, enginetest.Routes{
		"/clock": func(w http.ResponseWriter, r *http.Request) {
			seconds, _ := strconv.Atoi(r.FormValue("seconds"))
			fmt.Fprint(w, s.clock.Add(int64(seconds)))
		},
		"/errors": func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, map[bool]int{true: 0, false: 50}[s.Writes() > 0 && !s.relapsed.Load()])
		},
		"/deploys": func(w http.ResponseWriter, _ *http.Request) {
			if s.noDeploys.Load() {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
			fmt.Fprint(w, "[]")
		},
	})
	return s
}

const playbook = `
incident:
  horizon: 3m
  clock: {http: /clock, advance: "/clock?seconds=${seconds}"}
  metrics: {errors: {http: /errors}}
  deploys: {http: /deploys}
  recovered: {for: 1m, checks: [{path: errors, at_most: 1}]}
  actions: {fix: {}, halffail: {}, noop: {}}
`

func open(t *testing.T, live *service, more string) (*enginetest.Live, *incident.Responder, incident.Controls) {
	t.Parallel()
	e := enginetest.New(t, engine.Options{Attended: true, AllowCommands: true})
	responders := incident.New(e.Engine, incident.Options{Hold: time.Minute})
	session := e.Open(t, live.Scenario(t, playbook+more))
	responder, err := responders.Of(session.ID)
	enginetest.Must(t, err)
	return session, responder, incident.Controls{Service: responders, Operator: witness.Operator}
}

func wantCode(t *testing.T, err error, code witness.Code) {
	t.Helper()
	if refusal, ok := errors.AsType[*engine.Refusal](err); !ok || refusal.Code != code {
		t.Fatalf("got %v, want %s", err, code)
	}
}

func TestAReceiptClosesOnlyWhileItIsTrue(t *testing.T) {
	live := newService(t)
	session, responder, controls := open(t, live, "")
	ctx := enginetest.Context(t)
	id, err := responder.Stage(witness.Agent,
		record.ProposalStaged{Calls: []witness.ToolCall{{Tool: "fix"}, {Tool: "halffail"}, {Tool: "fix"}}})
	enginetest.Must(t, err)
	session.Approve(session.Request())
	responder.AwaitProposal(ctx, id)
	if live.Writes() != 2 {
		t.Fatalf("%d writes: a proposal stops at its first failure", live.Writes())
	}
	enginetest.Must(t, controls.SetPolicy(session.ID,
		record.CompletionPolicy{Checks: []string{"errors at most 1"}, FreshSeconds: 60, SignOff: true}))
	enginetest.Must(t, controls.Verify(ctx, session.ID))
	for _, trouble := range []*atomic.Bool{&live.noDeploys, &live.relapsed} {
		trouble.Store(true)
		live.clock.Add(60)
		wantCode(t, controls.Resolve(ctx, session.ID, 1, "fixed"), witness.CodeVerificationRequired)
		trouble.Store(false)
	}
	for range 3 {
		live.clock.Add(30)
		_, _, err = responder.ReadSignals(ctx)
		enginetest.Must(t, err)
	}
	enginetest.Must(t, controls.Verify(ctx, session.ID))

	resolved := make(chan error)
	go func() { resolved <- controls.Resolve(ctx, session.ID, 1, "fixed") }()
	session.Approve(session.Request())
	enginetest.Must(t, <-resolved)
	if current, _ := responder.Current(); current.Revision != 2 || current.Resolution.SignedOff != witness.Operator {
		t.Fatalf("%+v", current)
	}
	enginetest.Must(t, controls.Reopen(session.ID, 2))
	wantCode(t, controls.Resolve(ctx, session.ID, 3, "still fixed"), witness.CodeVerificationRequired)
}

func TestAFixedTwinServesOneForkAndGivesNoFalseCredit(t *testing.T) {
	live, twin := newService(t), newService(t)
	session, responder, controls := open(t, live, "fork: "+twin.URL)
	ctx := enginetest.Context(t)
	enginetest.Must(t, controls.Fork(ctx, session.ID, "first", "", ""))
	wantCode(t, controls.Fork(ctx, session.ID, "second", "", ""), witness.CodeBusy)
	enginetest.Must(t, controls.Focus(session.ID, "first"))
	if tuned, err := responder.Tune(ctx, witness.Agent, witness.ToolCall{Tool: "halffail"}); err != nil ||
		tuned.Status != witness.StatusError {
		t.Fatalf("%+v, %v", tuned, err)
	}
	session.Until("the fork is marked diverged", func() bool {
		return len(session.Run().Forks) == 1 && len(session.Run().Forks[0].Diverged) == 1
	})
	enginetest.Must(t, controls.CloseFork(ctx, session.ID, "first"))

	enginetest.Must(t, controls.Fork(ctx, session.ID, "second", "", ""))
	idle, err := responder.Simulate(ctx, witness.Agent, "second", witness.ToolCall{Tool: "noop"})
	if err != nil || idle.Figures.Recovers || live.Writes() != 0 || twin.Writes() != 1 {
		t.Fatalf("%+v, %v, with %d live writes", idle.Figures, err, live.Writes())
	}
}

func TestATwinThatFailsToStartIsNotStopped(t *testing.T) {
	dir := t.TempDir()
	enginetest.Must(t, os.Mkdir(filepath.Join(dir, "db"), 0o700))
	_, responder, _ := open(t, newService(t),
		fmt.Sprintf(`fork: {url: "http://127.0.0.1:${fork.port}/", start: [mkdir, "%[1]s/${fork.id}"], stop: [rmdir, "%[1]s/${fork.id}"]}`, dir))
	if _, err := responder.Fork(enginetest.Context(t), witness.Agent, fork.Spec{Name: "db"}); err == nil {
		t.Fatal("the fork opened")
	}
	_, err := os.Stat(filepath.Join(dir, "db"))
	enginetest.Must(t, err)
}

func TestATwinOnTheLiveOriginIsRefused(t *testing.T) {
	live := newService(t)
	_, responder, _ := open(t, live, `fork: "`+strings.Replace(live.URL, "127.0.0.1", "localhost", 1)+`/${fork.id}/"`)
	if _, err := responder.Fork(enginetest.Context(t), witness.Agent, fork.Spec{Name: "a"}); err == nil {
		t.Fatal("the fork opened")
	}
}

func TestAResumedIncidentKnowsItsStepsAndSeesARelapse(t *testing.T) {
	live := newService(t)
	session, responder, controls := open(t, live, "")
	ctx := enginetest.Context(t)
	id, err := responder.Stage(witness.Agent, record.ProposalStaged{Calls: []witness.ToolCall{{Tool: "fix"}}})
	enginetest.Must(t, err)
	session.Approve(session.Request())
	responder.AwaitProposal(ctx, id)
	enginetest.Must(t, controls.Verify(ctx, session.ID))
	enginetest.Must(t, controls.Resolve(ctx, session.ID, 1, "fixed"))
	if failing := session.Run().Relapse(); len(failing) > 0 {
		t.Fatalf("a site that is well fails %v", failing)
	}
	live.relapsed.Store(true)
	enginetest.Must(t, responder.Live().Engine().Controls(witness.Operator).Reset(ctx, session.ID))
	session.Until("the new run sees the relapse", func() bool { return len(session.Run().Relapse()) == 1 })
	const want = "[{investigate false} {rehearse false} {compare false} {stage true} {apply true} {verify true} {resolve true}]"
	if run := session.Run(); run.Incident.Event != record.EventResumed || fmt.Sprint(run.Progress()) != want {
		t.Fatalf("%s, with the steps %v", run.Incident.Event, run.Progress())
	}
}
