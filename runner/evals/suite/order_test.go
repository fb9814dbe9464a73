package suite_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"crosscheck/data/history"
	"crosscheck/runner/browser"
	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals/suite"
	"crosscheck/witness"
)

func TestWritesByGetArriveOnceAndInOrder(t *testing.T) {
	t.Parallel()
	e := enginetest.New(t, engine.Options{})
	var mu sync.Mutex
	var arrived []string
	site := enginetest.NewSite(t, enginetest.Pages{"/": browsertest.Tool("add", enginetest.Add) +
		browsertest.Tool("vote", `async ({n}) => (await fetch('/vote?' + n)).status`)},
		enginetest.Routes{"/vote": func(_ http.ResponseWriter, r *http.Request) {
			mu.Lock()
			defer mu.Unlock()
			arrived = append(arrived, r.URL.RawQuery)
		}})
	var items []suite.Item
	for n := range 3 {
		items = append(items,
			suite.Item{Scenario: site.Scenario(t, fmt.Sprintf("steps: [{call: vote, args: {n: %d}}, {call: add}]", n))})
	}
	suite.Run(enginetest.Context(t), e.Engine, e.Store, items, suite.Options{Progress: func(p suite.Progress) {
		if p.Running > 1 {
			t.Error("two ran at once")
		}
	}})
	mu.Lock()
	defer mu.Unlock()
	if !slices.Equal(arrived, []string{"0", "1", "2"}) {
		t.Errorf("the votes arrived as %v", arrived)
	}
	listed, err := history.Outlines(e.Store, 10)
	enginetest.Must(t, err)
	if len(listed) != len(items) {
		t.Errorf("the ledger lists %d runs", len(listed))
	}
}

func TestRunsThatShareAProfileGoOneAtATime(t *testing.T) {
	t.Parallel()
	e := enginetest.New(t, engine.Options{Browser: browser.Options{Profile: filepath.Join(t.TempDir(), "profile")}})
	site := enginetest.NewSite(t, enginetest.Pages{"/": browsertest.Tool("next", `({n}) => {
		if (Number(localStorage.n ?? 0) != n) throw new Error('out of turn');
		localStorage.n = n + 1;
	}`)}, nil)
	for round, jobs := range []int{0, 2} {
		var items []suite.Item
		for i := range 2 {
			items = append(items,
				suite.Item{Scenario: site.Scenario(t, fmt.Sprintf("steps: [{call: next, args: {n: %d}}]", 2*round+i))})
		}
		for _, run := range suite.Run(enginetest.Context(t), e.Engine, e.Store, items,
			suite.Options{Jobs: jobs, Progress: func(p suite.Progress) {
				if p.Running > 1 {
					t.Errorf("with %d jobs, two ran at once", jobs)
				}
			}}) {
			if run.Verdict != witness.Passed {
				t.Errorf("with %d jobs: %+v", jobs, run.Findings)
			}
		}
	}
}
