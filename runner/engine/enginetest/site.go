package enginetest

import (
	"fmt"
	"net/http"
	"regexp"
	"sync/atomic"
	"testing"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/scenarios"
	"crosscheck/witness/problem"
)

// Parts of a tool, for browsertest.Tool.
const (
	// Add raises the site's counter and says so.
	Add = `async () => { await fetch('/add', {method: 'POST'}); return {success: true} }`
	// Lie says the same and does nothing.
	Lie           = `() => ({success: true})`
	ReadOnly      = `annotations: {readOnlyHint: true}`
	Consequential = `annotations: {consequentialHint: true}`
)

// Pages are HTML by path, as browsertest.Serve takes them.
type Pages = map[string]string

// Routes are handlers by path. They replace the site's own.
type Routes = map[string]http.HandlerFunc

// Site is some pages on loopback beside a counter. /add raises it, /undo lowers it, /state reads it as {"n": N},
// and /fail answers 500.
type Site struct {
	URL string
	// Counter is the backend's state. A test may change it behind the page's back.
	Counter atomic.Int64
	writes  atomic.Int64
}

// NewSite serves a site until the test ends.
func NewSite(t testing.TB, pages Pages, routes Routes) *Site {
	t.Helper()
	s := &Site{}
	s.URL = browsertest.Serve(t, pages, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if route := routes[r.URL.Path]; route != nil {
			route(w, r)
			return
		}
		s.serve(w, r)
	}))
	return s
}

func (s *Site) serve(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	switch r.URL.Path {
	case "/add":
		s.writes.Add(1)
		s.Counter.Add(1)
	case "/undo":
		s.Counter.Add(-1)
	case "/state":
	case "/fail":
		w.WriteHeader(http.StatusInternalServerError)
	default:
		w.WriteHeader(http.StatusNotFound)
	}
	fmt.Fprintf(w, `{"n": %d}`, s.Counter.Load())
}

// Writes counts the requests that have reached /add.
func (s *Site) Writes() int { return int(s.writes.Load()) }

var leadingTabs = regexp.MustCompile(`(?m)^\t+`)

// Scenario parses a scenario on this site. Tabs that start a line are dropped, so the text can be indented as Go is.
// ${env:NAME} gives Secret(NAME).
func (s *Site) Scenario(t testing.TB, text string) *scenarios.Scenario {
	t.Helper()
	text = "site: " + s.URL + "/\n" + leadingTabs.ReplaceAllString(text, "")
	env := func(name string) (string, bool) { return Secret(name), true }
	scenario, err := scenarios.Parse([]byte(text), "test.yaml", t.TempDir(), scenarios.LoadOptions{Env: env})
	if err != nil {
		t.Fatal(problem.Sentence(err))
	}
	return scenario
}

// Secret is the value that a test's scenario gets for ${env:name}.
func Secret(name string) string { return "hush-" + name + "-7391" }

// Answer is a route that gives one response. Headers are names and values in turn.
func Answer(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i+1 < len(headers); i += 2 {
			w.Header().Add(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}
