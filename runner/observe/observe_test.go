package observe_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"crosscheck/runner/browser"
	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/observe"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/mask"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

func newSet(t *testing.T, site string) *observe.Set {
	t.Helper()
	page, err := browsertest.Shared(t).NewContext(t.Context(), browser.ContextOptions{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = page.Close() })
	base, err := url.Parse(site)
	if err != nil {
		t.Fatal(err)
	}
	return &observe.Set{Page: page, Base: base, Masker: mask.New()}
}

func TestWhatIsOutOfBoundsIsNeverAsked(t *testing.T) {
	var asked atomic.Int32
	live := browsertest.Serve(t, nil, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		asked.Add(1)
		fmt.Fprint(w, "1")
	}))
	set := newSet(t, browsertest.Serve(t, nil, http.RedirectHandler(live, http.StatusTemporaryRedirect)))
	set.Sources.Prometheus.URL = "/"
	set.Permits = func(to *url.URL) bool { return to.Host == set.Base.Host }
	redirected := scenarios.Observer{Kind: scenarios.ObserveHTTP, Target: "/state"}
	for want, o := range map[string]scenarios.Observer{
		"/state: redirected to":        redirected,
		"/api/v1/query: redirected to": {Kind: scenarios.ObservePrometheus, Target: "up"},
		"not here":                     {Kind: scenarios.ObserveHTTP, Target: live, Unavailable: "not here"},
	} {
		if got := set.ReadOne(t.Context(), o); !strings.HasPrefix(got.Unavailable, want) || got.Grade != witness.GradeBackend {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
	if err := set.Post(t.Context(), "/advance"); err == nil || asked.Load() != 0 {
		t.Errorf("got %v, and the live site was asked %d times", err, asked.Load())
	}
	set.Permits = nil
	if got := set.ReadOne(t.Context(), redirected); got.Value.String() != "1" {
		t.Errorf("with no bounds, got %+v", got)
	}
}
