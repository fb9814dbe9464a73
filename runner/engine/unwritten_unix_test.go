//go:build unix

package engine_test

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"syscall"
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

// The tests here lower a limit of the whole process, so none of them is parallel.

// limitLog lets the ledger's log grow by room bytes only, until the test calls free or ends.
func limitLog(t *testing.T, e *enginetest.Engine, room int64) (free func()) {
	var usual syscall.Rlimit
	log, err := os.Stat(filepath.Join(e.Home, ledger.DatabaseFile+"-wal"))
	if err = errors.Join(err, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual)); err == nil {
		err = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: uint64(log.Size() + room), Max: usual.Max})
	}
	if err != nil {
		t.Error(err)
	}
	free = func() { _ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual) }
	t.Cleanup(free)
	return free
}

// fillingSite has a tool that writes, calls fill, and then gives a reply of that many characters.
func fillingSite(t *testing.T, characters string, fill func()) *enginetest.Site {
	return enginetest.NewSite(t, enginetest.Pages{"/": browsertest.Tool("add", enginetest.Add) + browsertest.Tool("go",
		`async () => { await fetch('/add', {method: 'POST'}); await fetch('/fill'); return {text: Array.from({length: `+
			characters+` / 3}, (_, i) => i.toString(36)).join('').slice(0, `+characters+`)} }`)},
		enginetest.Routes{"/fill": func(http.ResponseWriter, *http.Request) { fill() }})
}

const allowBoth = "observe: {it: {http: /state}}\ntools: {go: {access: allow}, add: {access: allow}}\n"

func TestAResultIsWrittenOnceTheDiskHasRoom(t *testing.T) {
	e := enginetest.New(t, engine.Options{Attended: true})
	frees := make(chan func(), 1)
	site := fillingSite(t, "3", func() { frees <- limitLog(t, e, 0) })
	live := e.Open(t, site.Scenario(t, allowBoth))
	call := live.Start("go", "{}")
	if _, err := call.Final(enginetest.Context(t)); !errors.Is(err, ledger.ErrFull) {
		t.Fatalf("its caller is told %v", err)
	}
	if _, err := live.Session().Start(engine.Intent{Actor: witness.Agent, ToolCall: witness.ToolCall{Tool: "add"}}); err == nil {
		t.Error("another call started")
	}
	(<-frees)()
	live.Until("the result is written", func() bool { return live.Run().Call(call.ID).IsOver() })
	if stored := live.Run().Call(call.ID); stored.Status != witness.StatusOK || len(stored.Changes) != 1 {
		t.Errorf("the stored call is %+v", stored.CallEnded)
	}
	if next := live.Result(live.Start("add", "{}")); next.Status != witness.StatusOK || site.Writes() != 2 {
		t.Errorf("the next call is %s, after %d writes", next.Status, site.Writes())
	}
}

func TestARunGoesOnAfterTheDiskWasBrieflyFull(t *testing.T) {
	e := enginetest.New(t, engine.Options{})
	site := fillingSite(t, "3", func() { time.AfterFunc(500*time.Millisecond, limitLog(t, e, 0)) })
	run := e.Run(t, site.Scenario(t, allowBoth+"steps: [{call: go, expect: {path: it.n, equals: 1}}, {call: add}]"),
		steps.Options{Actor: witness.System})
	if run.Verdict != witness.Passed || run.Calls[0].Status != witness.StatusOK || site.Writes() != 2 {
		t.Errorf("the run is %s, with %+v", run.Verdict, run.Findings)
	}
}

func TestAResultThatNeverFitsLeavesItsCallUnknownAndItsRunInconclusive(t *testing.T) {
	for name, check := range map[string]string{"passing": "equals: 1", "failing": "equals: 2, within: 0s"} {
		t.Run(name, func(t *testing.T) {
			e := enginetest.New(t, engine.Options{})
			site := fillingSite(t, "3000000", func() { limitLog(t, e, 1<<20) })
			scenario := site.Scenario(t, allowBoth+"steps: [{call: go, expect: {path: it.n, "+check+"}}]")
			id, err := steps.Run(enginetest.Context(t), e.Engine, scenario, steps.Options{Actor: witness.System})
			enginetest.Must(t, err)
			run, err := history.Run(e.Store, id)
			enginetest.Must(t, err)
			if run.Verdict != witness.Inconclusive || run.Calls[0].Status != witness.StatusUnknown || len(run.Findings) == 0 {
				t.Errorf("the run is %q, its call %s, with %+v", run.Verdict, run.Calls[0].Status, run.Findings)
			}
		})
	}
}
