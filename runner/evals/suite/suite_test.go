package suite_test

import (
	"context"
	"net/http"
	"slices"
	"testing"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals/suite"
	"crosscheck/witness"
	"crosscheck/witness/report"
)

func TestSuites(t *testing.T) {
	e := enginetest.New(t, engine.Options{})
	pages := enginetest.Pages{"/": browsertest.Tool("add", enginetest.Add) + browsertest.Tool("wait",
		`async () => (await fetch('/wait')).status`) +
		browsertest.Tool("lie", enginetest.Lie) + browsertest.Tool("peek", `async () => (await fetch('/state')).json()`) +
		browsertest.Tool("take",
			`async () => { if (!(await (await fetch('/state')).json()).n) throw new Error('empty'); await fetch('/undo', {method: 'POST'}) }`)}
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
		runs := suite.Run(enginetest.Context(t), e.Engine, e.Store,
			items(t, site, "name: slow\nserial: true\nsteps: [{call: wait}]", "name: quick\nsteps: [{call: add}]"),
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
			runs := suite.Run(enginetest.Context(t), e.Engine, e.Store,
				items(t, enginetest.NewSite(t, pages, nil), c.text, c.text),
				suite.Options{Jobs: c.jobs, Progress: func(p suite.Progress) {
					if p.Running > 1 {
						t.Error("two ran at once")
					}
				}})
			expect(t, runs, witness.Passed, witness.Passed)
		})
	}

	t.Run("runs on two servers overlap", func(t *testing.T) {
		t.Parallel()
		const reads = "steps: [{call: peek}]"
		var started []int
		most := 0
		runs := suite.Run(enginetest.Context(t), e.Engine, e.Store, slices.Concat(
			items(t, enginetest.NewSite(t, pages, nil), reads, reads), items(t, enginetest.NewSite(t, pages, nil), counted)),
			suite.Options{Progress: func(p suite.Progress) {
				if most = max(most, p.Running); p.Ended == nil {
					started = append(started, p.Item)
				}
			}})
		expect(t, runs, witness.Passed, witness.Passed, witness.Passed)
		if most != 2 || !slices.Equal(started, []int{0, 2, 1}) {
			t.Errorf("%d ran at once, and they started as %v", most, started)
		}
	})

	const buys, pretends, takes = "steps: [{call: add}, {call: take}]", "steps: [{call: lie}, {call: take}]", "steps: [{call: take}]"
	for name, c := range map[string]struct {
		texts  []string
		want   []witness.Verdict
		writes int
	}{
		"a broken tool gets no credit for another run's write": {[]string{buys, pretends, buys},
			[]witness.Verdict{witness.Passed, witness.Failed, witness.Passed}, 2},
		"a run builds on an earlier one's write": {[]string{"steps: [{call: peek}]",
			"steps: [{call: add}]", takes}, []witness.Verdict{witness.Passed, witness.Passed, witness.Passed}, 1},
		"and on the first one's": {[]string{"steps: [{call: add}]", takes},
			[]witness.Verdict{witness.Passed, witness.Passed}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := enginetest.NewSite(t, pages, nil)
			expect(t, suite.Run(enginetest.Context(t), e.Engine, e.Store, items(t, site, c.texts...),
				suite.Options{}), c.want...)
			if site.Writes() != c.writes {
				t.Errorf("%d writes arrived, want %d", site.Writes(), c.writes)
			}
		})
	}

	t.Run("an interrupt keeps what there is", func(t *testing.T) {
		t.Parallel()
		ctx, interrupt := context.WithCancel(enginetest.Context(t))
		defer interrupt()
		site := enginetest.NewSite(t, pages, enginetest.Routes{"/wait": func(_ http.ResponseWriter, r *http.Request) {
			interrupt()
			<-r.Context().Done()
		}})
		runs := suite.Run(ctx, e.Engine, e.Store, items(t, site, counted, "steps: [{call: wait}]", counted), suite.Options{})
		expect(t, runs, witness.Passed, witness.Inconclusive, witness.Inconclusive)
		if site.Writes() != 1 {
			t.Errorf("%d writes, want only the first run's", site.Writes())
		}
	})
}
