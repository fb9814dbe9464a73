package regress_test

import (
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals/regress"
	"crosscheck/runner/evals/steps"
)

func TestOnlyWhatAnAgentSentIsAllowed(t *testing.T) {
	t.Parallel()
	site := enginetest.NewSite(t, enginetest.Pages{"/": browsertest.Tool("lie",
		enginetest.Lie) + browsertest.Tool("add", enginetest.Add) + browsertest.Tool("wipe", enginetest.Add)}, nil)
	e := enginetest.New(t, engine.Options{Allow: []string{"lie", "add"}})
	// The run gets no further than wipe, which nobody can approve, and so never makes the second add.
	scenario := site.Scenario(t, `observe: {state: {http: /state}}
		steps: [{call: add}, {call: lie, expect: {path: state.n, changed_by: 1, within: 0s}}, {call: wipe}, {call: add}]`)
	made, err := regress.Make(e.Store, e.Run(t, scenario, steps.Options{Caller: "agent:ann"}).Run)
	must(t, err)
	if allowed := made.Allowance(regress.RunOptions{}); !slices.Equal(allowed, []string{"lie"}) || site.Writes() != 1 {
		t.Errorf("after %d writes the case allows %v, want only lie", site.Writes(), allowed)
	}
}

func TestACaseFromElsewhereStaysOnItsOrigin(t *testing.T) {
	t.Parallel()
	var asked atomic.Int64
	other := enginetest.NewSite(t, enginetest.Pages{"/": browsertest.Tool("add", enginetest.Add)},
		enginetest.Routes{"/x": func(http.ResponseWriter, *http.Request) { asked.Add(1) }})
	site := enginetest.NewSite(t, enginetest.Pages{
		"/":       browsertest.Tool("go", `() => { location = '/away'; return {success: true} }`),
		"/framed": `<iframe allow="tools" src="` + other.URL + `/"></iframe>` + browsertest.Tool("own", enginetest.Add),
	}, enginetest.Routes{"/away": enginetest.Answer(http.StatusFound, "", "Location", other.URL+"/x")})
	e := enginetest.New(t, engine.Options{Allow: []string{"go", "add", "own"}})
	run := func(t *testing.T, path, scenario string) (regress.Result, error) {
		c, err := sealedBy(t, e.Store, regress.ByImport, site.URL+path, scenario)
		must(t, err)
		return regress.Run(enginetest.Context(t), e.Engine, e.Store, c, regress.RunOptions{})
	}
	for name, c := range map[string][2]string{
		"the site":       {"/away", `{"expect":{"path":"page.url","exists":true}}`},
		"an observer":    {"/", `{"observe":{"x":{"http":"/away"}},"expect":{"path":"x","exists":true,"within":"0s"}}`},
		"a tool":         {"/", `{"steps":[{"call":"go"}]}`},
		"a frame's tool": {"/framed", `{"steps":[{"call":"add"}]}`},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := run(t, c[0], c[1]); err == nil || !strings.Contains(err.Error(), "was led to "+other.URL) ||
				asked.Load() > 0 || other.Writes() > 0 {
				t.Errorf("got %v, with %d reads and %d writes of the other origin", err, asked.Load(), other.Writes())
			}
		})
	}
	if result, err := run(t, "/framed", `{"steps":[{"call":"own"}]}`); err != nil || result.Status != regress.Matched {
		t.Errorf("a page with another origin's frame: %s, %v", result.Status, err)
	}
}
