//go:build unix

package engine_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"crosscheck/data/history"
	"crosscheck/data/ledger"
	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals/steps"
	"crosscheck/witness"
)

func TestOnlyACallThatMayWriteWaitsForTheDisk(t *testing.T) {
	t.Parallel()
	site := enginetest.NewSite(t, enginetest.Pages{"/": browsertest.Tool("add", enginetest.Add) +
		browsertest.Tool("look", enginetest.Lie, enginetest.ReadOnly) + browsertest.Tool("search",
		enginetest.Add, enginetest.ReadOnly)}, nil)
	e := enginetest.New(t, engine.Options{Allow: []string{"add", "search"}})
	live := e.Open(t, site.Scenario(t, ""))
	if call := live.Result(live.Start("add", `{}`)); call.Status != witness.StatusOK {
		t.Fatalf("add is %s: %s", call.Status, call.Message)
	}

	// SQLite goes on writing to the log that it has open, but nothing can flush it by its name.
	log := filepath.Join(e.Home, ledger.DatabaseFile+"-wal")
	enginetest.Must(t, os.Rename(log, log+".aside"))
	defer func() { enginetest.Must(t, os.Rename(log+".aside", log)) }()
	for tool, want := range map[string]witness.Code{"look": "", "add": witness.CodeUnavailable,
		"search": witness.CodeUnavailable} {
		if call := live.Result(live.Start(tool, `{}`)); call.Code != want {
			t.Errorf("%s is %s with the code %q, want %q", tool, call.Status, call.Code, want)
		}
	}
	if site.Writes() != 1 {
		t.Errorf("%d writes arrived, of which only the first was on the disk", site.Writes())
	}
}

func TestTheScenarioIsStoredBeforeTheFirstStep(t *testing.T) {
	t.Parallel()
	site := enginetest.NewSite(t, enginetest.Pages{"/": browsertest.Tool("add", enginetest.Add)}, nil)
	e := enginetest.New(t, engine.Options{})
	scenario := site.Scenario(t, `observe: {vault: {storage: vault, secret: true}, echo: {storage: echo}}
		steps: [{call: add, args: {note: in sight}}, {call: later, optional: true, args: {word: hush-argument}}]
		teardown: [{fill: {"#later": hush-filled}}]
		timeout: 1s
		expect:
		  - {path: vault, not_equals: hush-observed, within: 0s}
		  - {path: echo.api_key, not_equals: hush-named, within: 0s}
		  - {path: echo, not_equals: hush-filled, within: 0s}`)
	var early string
	run := e.Run(t, scenario, steps.Options{Started: func(_ context.Context, s *engine.Session) error {
		stored, err := history.Run(e.Store, s.Scope.Run)
		if err == nil {
			early = string(stored.Contract.Document)
		}
		return err
	}})
	if !strings.Contains(early, "in sight") || !strings.Contains(early, `"call":"later"`) || strings.Contains(early, "hush") {
		t.Errorf("a run that was killed at its first step would have %q", early)
	}
	if !strings.Contains(string(run.Contract.Document), "hush-argument") {
		t.Errorf("at its end the run has %s", run.Contract.Document)
	}
}

// BenchmarkFlush makes the same empty call with and without leave to write. The difference is the flush.
func BenchmarkFlush(b *testing.B) {
	site := enginetest.NewSite(b, enginetest.Pages{"/": browsertest.Tool("write", enginetest.Lie) +
		browsertest.Tool("read", enginetest.Lie, enginetest.ReadOnly)}, nil)
	session := enginetest.New(b, engine.Options{}).Open(b, site.Scenario(b, "")).Session()
	times := map[string][]time.Duration{}
	for b.Loop() {
		for _, tool := range []string{"read", "write"} {
			began := time.Now()
			call, err := session.Make(b.Context(), engine.Intent{Actor: witness.Step, ToolCall: witness.ToolCall{Tool: tool}})
			if times[tool] = append(times[tool], time.Since(began)); err != nil || call.Status != witness.StatusOK {
				b.Fatalf("%s is %s: %v", tool, call.Status, err)
			}
		}
	}
	for tool, all := range times {
		slices.Sort(all)
		b.ReportMetric(all[len(all)/2].Seconds()*1000, "ms/"+tool)
	}
}
