package explore_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals/explore"
	"crosscheck/runner/evals/probe"
	"crosscheck/runner/evals/steps"
	"crosscheck/scenarios"
	"crosscheck/witness"
	found "crosscheck/witness/explore"
)

type contact struct {
	ID   int    `json:"id"`
	Name string `json:"name"`
}

// site serves testdata, and the contacts of server.html.
type site struct {
	URL string

	mu       sync.Mutex
	contacts []contact
	last     int
}

func newSite(t *testing.T) *site {
	t.Helper()
	s := &site{contacts: []contact{{1, "Ada"}, {2, "Grace"}}, last: 2}
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir("testdata")))
	mux.HandleFunc("GET /api/contacts", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(s.contacts)
	})
	mux.HandleFunc("POST /api/contacts", func(w http.ResponseWriter, r *http.Request) {
		s.last++
		made := contact{ID: s.last}
		if _ = json.NewDecoder(r.Body).Decode(&made); !r.URL.Query().Has("drops") {
			s.contacts = append(s.contacts, made)
		}
		_ = json.NewEncoder(w).Encode(made)
	})
	mux.HandleFunc("DELETE /api/contacts/{id}", func(w http.ResponseWriter, r *http.Request) {
		i := slices.IndexFunc(s.contacts, func(c contact) bool { return strconv.Itoa(c.ID) == r.PathValue("id") })
		if i < 0 {
			w.WriteHeader(http.StatusNotFound)
			return
		}
		if r.URL.Query().Has("takes-first") {
			i = 0
		}
		s.contacts = slices.Delete(s.contacts, i, i+1)
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

func load(t *testing.T, target, otherSite string) *scenarios.Scenario {
	t.Helper()
	scenario, err := scenarios.Resolve(target, scenarios.LoadOptions{Site: otherSite})
	enginetest.Must(t, err)
	return scenario
}

// run explores until there is nothing left to try, or with untilFound until the first finding.
func run(t *testing.T, e *enginetest.Engine, target *scenarios.Scenario, options explore.Options,
	untilFound bool) found.Document {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	options.Actor, options.Time = witness.System, 3*time.Minute
	if options.Out == "" {
		options.Out = t.TempDir()
	}
	options.Progress = func(now explore.Progress) {
		if untilFound && now.Found != nil {
			cancel()
		}
	}
	document, err := explore.Run(ctx, e.Engine, e.Store, target, options)
	enginetest.Must(t, err)
	return document
}

func ids(findings []found.Finding) (all []string) {
	for _, f := range findings {
		all = append(all, f.ID+" "+string(f.Severity))
	}
	return all
}

// verdict runs a finding's scenario as its command would.
func verdict(t *testing.T, e *enginetest.Engine, f found.Finding, otherSite string) witness.Verdict {
	t.Helper()
	scenario := load(t, f.Scenario, otherSite)
	if f.Command == "run" {
		return e.Run(t, scenario, steps.Options{Actor: witness.System}).Verdict
	}
	document, err := probe.Run(t.Context(), e.Engine, e.Store, scenario,
		probe.Options{Steps: steps.Options{Actor: witness.System}, Delay: time.Millisecond})
	enginetest.Must(t, err)
	if slices.ContainsFunc(document.Findings(), func(f witness.Finding) bool {
		return f.Class == witness.FalseSuccess && f.Severity == witness.Critical
	}) {
		return witness.Failed
	}
	return witness.Passed
}

// findsFaults explores each page, which has one fault, and holds the finding's scenario to the faulty and the mended page.
func findsFaults(t *testing.T, faults map[string]string) {
	t.Helper()
	e := enginetest.New(t, engine.Options{})
	for page, want := range faults {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			document := run(t, e, load(t, s.URL+"/"+page, ""), explore.Options{}, true)
			if got := ids(document.Findings); !slices.Contains(got, want) || slices.ContainsFunc(document.Findings,
				func(f found.Finding) bool { return !strings.HasPrefix(want, f.Tool+":") }) {
				t.Fatalf("found %v, want %s: %+v %q", got, want, document.Findings, document.Unconfirmed)
			}
			f := document.Findings[slices.Index(ids(document.Findings), want)]
			text, _ := os.ReadFile(f.Scenario)
			t.Logf("after %d ms:\n%s", f.AfterMS, text)
			if f.Command == "probe" && verdict(t, e, f, "") != witness.Failed {
				t.Error("its probe does not fail")
			}
			mended, _, _ := strings.Cut(page, "?")
			if got := verdict(t, e, f, s.URL+"/"+mended); got != witness.Passed {
				t.Errorf("its scenario is %s on the mended page", got)
			}
		})
	}
}
