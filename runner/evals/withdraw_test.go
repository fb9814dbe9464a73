package evals_test

import (
	"net/http"
	"testing"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals"
	"crosscheck/witness"
)

func TestAWithdrawnAgentsRunMakesNoFurtherCall(t *testing.T) {
	t.Parallel()
	e, night := enginetest.New(t, engine.Options{Attended: true}), witness.Agent.Named("night")
	site := enginetest.NewSite(t, enginetest.Pages{
		"/": browsertest.Tool("first", `() => fetch('/revoke').then(() => 'ok')`) + browsertest.Tool("second",
			`() => fetch('/write', {method: 'POST'}).then(() => 'ok')`),
	}, enginetest.Routes{"/revoke": func(http.ResponseWriter, *http.Request) { e.Withdraw(night) }})
	target := site.Scenario(t,
		"tools: {first: {access: allow}, second: {access: allow}}\nsteps: [{call: first}, {call: second}]")
	service := evals.New(evals.Options{Engine: e.Engine, Ledger: e.Store, Target: target, Folder: t.TempDir()})
	t.Cleanup(service.Close)

	run, err := evals.Agent{Service: service, Actor: night, Session: e.Open(t, target).ID}.Run(enginetest.Context(t),
		evals.TargetID)
	enginetest.Must(t, err)
	if run.CallCount != 1 || site.Writes() != 0 {
		t.Errorf("%d calls made %d writes", run.CallCount, site.Writes())
	}
}
