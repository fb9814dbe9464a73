// Package enginetest gives tests a real engine on a ledger of its own, a small site, and an operator to play.
package enginetest

import (
	"cmp"
	"context"
	"os"
	"testing"
	"time"

	"crosscheck/data/history"
	"crosscheck/data/ledger"
	"crosscheck/runner/engine"
	"crosscheck/runner/evals/steps"
	"crosscheck/scenarios"
	"crosscheck/witness/board"
	"crosscheck/witness/problem"
)

// patience only turns a hang into a failure.
const patience = 45 * time.Second

// Engine is an engine with its ledger. It has a browser of its own, so let parallel subtests share one.
type Engine struct {
	*engine.Engine
	// Store is the ledger, which a test may write to or close.
	Store *ledger.Ledger
	Home  string
}

// New starts an engine that ends with the test. It fills in the options' ledger and browser.
func New(t testing.TB, options engine.Options) *Engine {
	t.Helper()
	home := t.TempDir()
	store, err := ledger.Open(home)
	Must(t, err)
	options.Ledger = store
	options.Browser.Path = cmp.Or(options.Browser.Path, os.Getenv("CROSSCHECK_BROWSER"))
	e := &Engine{engine.New(options), store, home}
	t.Cleanup(func() {
		// A test may have closed the ledger on purpose.
		_ = e.Close()
		_ = store.Close()
	})
	return e
}

// Run runs a scenario's steps and reads the run back from the ledger.
func (e *Engine) Run(t testing.TB, scenario *scenarios.Scenario, options steps.Options) *board.Run {
	t.Helper()
	id, err := steps.Run(Context(t), e.Engine, scenario, options)
	Must(t, err)
	run, err := history.Run(e.Store, id)
	Must(t, err)
	return run
}

// Context ends with the test, or once the test can only be hanging.
func Context(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx
}

// Must ends the test at an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(problem.Sentence(err))
	}
}
