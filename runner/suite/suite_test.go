package suite_test

import (
	"context"
	"net/http"
	"slices"
	"testing"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/suite"
	"crosscheck/witness"
	"crosscheck/witness/report"
)

func TestSuites(t *testing.T) {
	e := enginetest.New(t, engine.Options{})
	pages := enginetest.Pages{"/": browsertest.Tool("add", enginetest.Add) + browsertest.Tool("wait", `async () => (await fetch('/wait')).status`)}
	items := func(t *testing.T, site *enginetest.Site, texts ...string) (items []suite.Item) {
		for _, text := range texts {
			items = append(items, suite.Item{Scenario: site.Scenario(t, text)})
		}
		return items
	}
	expect := func(t *testing.T, runs []report.Run, want ...witness.Verdict) {
		t.Helper()
		if !slices.EqualFunc(runs, want, func(r report.Run, v witness.Verdict) bool { return r.Verdict == v }) {
			t.Errorf("want %v, got %+v", want, runs)
		}
	}

	t.Run("runs overlap, and keep their order", func(t *testing.T) {
		t.Parallel()
		secondEnded := make(chan struct{})
		site := enginetest.NewSite(t, pages, enginetest.Routes{"/wait": func(_ http.ResponseWriter, r *http.Request) {
			select {
			case <-secondEnded:
			case <-r.Context().Done():
			}
		}})
		runs := suite.Run(enginetest.Context(t), e.Engine, e.Book, items(t, site, "name: slow\nserial: true\nsteps: [{call: wait}]", "name: quick\nsteps: [{call: add}]"),
			suite.Options{Jobs: 2, Progress: func(p suite.Progress) {
				if p.Ended != nil && p.Ended.Name == "quick" {
					close(secondEnded)
				}
			}})
		expect(t, runs, witness.Passed, witness.Passed)
		if runs[0].Name != "slow" {
			t.Errorf("%s came first", runs[0].Name)
		}
	})

	const counted = "observe: {s: {http: /state}}\nsteps: [{call: add, expect: [{path: s.n, changed_by: 1}]}]"
	for name, c := range map[string]struct {
		jobs int
		text string
	}{"one server by default": {0, counted}, "serial whatever the jobs": {2, "serial: true\n" + counted}} {
		t.Run("turns are taken on "+name, func(t *testing.T) {
			t.Parallel()
			runs := suite.Run(enginetest.Context(t), e.Engine, e.Book, items(t, enginetest.NewSite(t, pages, nil), c.text, c.text),
				suite.Options{Jobs: c.jobs, Progress: func(p suite.Progress) {
					if p.Running > 1 {
						t.Error("two ran at once")
					}
				}})
			expect(t, runs, witness.Passed, witness.Passed)
		})
	}

	t.Run("runs that only call share a server, but not with one that observes", func(t *testing.T) {
		t.Parallel()
		const blind = "steps: [{call: add}]"
		var running []int
		runs := suite.Run(enginetest.Context(t), e.Engine, e.Book, items(t, enginetest.NewSite(t, pages, nil), blind, counted, blind),
			suite.Options{Progress: func(p suite.Progress) { running = append(running, p.Running) }})
		expect(t, runs, witness.Passed, witness.Passed, witness.Passed)
		if want := []int{1, 2, 1, 0, 1, 0}; !slices.Equal(running, want) {
			t.Errorf("%v ran at once, want %v", running, want)
		}
	})

	t.Run("an interrupt keeps what there is", func(t *testing.T) {
		t.Parallel()
		ctx, interrupt := context.WithCancel(enginetest.Context(t))
		defer interrupt()
		site := enginetest.NewSite(t, pages, enginetest.Routes{"/wait": func(_ http.ResponseWriter, r *http.Request) {
			interrupt()
			<-r.Context().Done()
		}})
		runs := suite.Run(ctx, e.Engine, e.Book, items(t, site, counted, "steps: [{call: wait}]", counted), suite.Options{})
		expect(t, runs, witness.Passed, witness.Inconclusive, witness.Inconclusive)
		if site.Writes() != 1 {
			t.Errorf("%d writes, want only the first run's", site.Writes())
		}
	})
}
