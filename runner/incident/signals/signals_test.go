package signals_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"crosscheck/runner/browser"
	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/incident/signals"
	"crosscheck/runner/observe"
	"crosscheck/runner/site"
	"crosscheck/scenarios"
	"crosscheck/witness/incident/series"
	"crosscheck/witness/mask"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

// noon is 2026-01-01T12:00:00Z.
const noon = 1767268800

func newReader(incident *scenarios.Incident, set *observe.Set) *signals.Reader {
	return signals.New(incident, set, set.Masker, set.Dir)
}

func newSet(t *testing.T, address string) *observe.Set {
	t.Helper()
	page, err := browsertest.Shared(t).NewContext(t.Context(), browser.ContextOptions{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = page.Close() })
	base, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	return &observe.Set{Page: page, Base: base, Masker: mask.New(),
		Sources: scenarios.Sources{Alertmanager: scenarios.Source{URL: "/am"}, Loki: scenarios.Source{URL: "/"}}}
}

func scenario(t *testing.T, keys string) *scenarios.Scenario {
	t.Helper()
	s, err := scenarios.Parse([]byte("site: localhost\nsources: {alertmanager: /am, loki: /}\n"+
		"incident: {recovered: {checks: {path: page.url, exists: true}}, "+keys+"}"), "f.yaml", ".", scenarios.LoadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func wantSeries(t *testing.T, s series.Series, want, gap string) {
	t.Helper()
	if got, _ := json.Marshal(s.Points); string(got) != want || !strings.Contains(s.Gap, gap) || (gap == "") != (s.Gap == "") {
		t.Errorf("%s: got %s, gap %q; want %s, gap %q", s.Name, got, s.Gap, want, gap)
	}
}

// simulation is a site whose metric is the minutes since noon, and is down in the second.
type simulation struct{ seconds, advances atomic.Int64 }

const simulated = `clock: {http: /now, path: ms, advance: "/skip?s=${seconds}"}, window: 4m`

func (s *simulation) serve(t *testing.T) *observe.Set {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /now", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"ms": %d}`, (noon+s.seconds.Load())*1000)
	})
	mux.HandleFunc("POST /ignore", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("POST /skip", func(_ http.ResponseWriter, r *http.Request) {
		by, _ := strconv.ParseInt(r.FormValue("s"), 10, 64)
		s.seconds.Add(by)
		s.advances.Add(1)
	})
	mux.HandleFunc("GET /stats", func(w http.ResponseWriter, _ *http.Request) {
		minutes := s.seconds.Load() / 60
		if minutes == 2 {
			w.WriteHeader(http.StatusBadGateway)
		}
		fmt.Fprintf(w, `{"minutes": %d, "share": "7.5 %%", "none": null, "nan": "NaN"}`, minutes)
	})
	return newSet(t, browsertest.Serve(t, nil, mux))
}

func TestSampledMetricsKeepTheirGaps(t *testing.T) {
	r := newReader(scenario(t,
		simulated+`, metrics: {m: {http: /stats, path: minutes}, share: {http: /stats, path: share, unit: "%"},
  none: {http: /stats, path: none}, nan: {http: /stats, path: nan}, typo: {http: /stats, path: minuets}}`).Incident,
		new(simulation).serve(t))
	if err := r.Pass(t.Context(), 3*time.Minute); err != nil {
		t.Fatal(err)
	}
	got := r.Read(t.Context())
	const nothing = "[null,null,null,null,null]"
	wantSeries(t, got.Metrics[0], "[null,0,1,null,3]", "502")
	wantSeries(t, got.Metrics[1], "[null,7.5,7.5,null,7.5]", "502")
	wantSeries(t, got.Metrics[2], nothing, "null, not a number")
	wantSeries(t, got.Metrics[3], nothing, "not a number")
	wantSeries(t, got.Metrics[4], nothing, "nothing at typo.minuets")
	wantSeries(t, r.Metrics(t.Context(), got.Now, got.Now.Add(90*time.Second))[0], "[3,null]", "not sampled")
	wantSeries(t, r.Metrics(t.Context(), got.Now, got.Now.Add(-time.Second))[0], "[]", "ends before it starts")
	wantSeries(t, r.Metrics(t.Context(), time.Time{}, got.Now)[0], "[]", "more than 11000 points")
}

func TestSamplesStayWithTheirTimeUnderConcurrentUse(t *testing.T) {
	r := newReader(scenario(t, simulated+", metrics: {m: {http: /stats, path: minutes}}").Incident, new(simulation).serve(t))
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() { r.Sample(t.Context()) })
		callers.Go(func() { r.Read(t.Context()) })
	}
	err := r.Pass(t.Context(), 4*time.Minute)
	if callers.Wait(); err != nil {
		t.Fatal(err)
	}
	wantSeries(t, r.Read(t.Context()).Metrics[0], "[0,1,null,3,4]", "502")
}

func TestPassing(t *testing.T) {
	var sim simulation
	set := sim.serve(t)
	if err := newReader(scenario(t, simulated).Incident, set).Pass(t.Context(), time.Hour); err != nil ||
		sim.advances.Load() != 1 || sim.seconds.Load() != 3600 {
		t.Errorf("with nothing to sample: %v, %d advances to %d s", err, sim.advances.Load(), sim.seconds.Load())
	}
	for keys, want := range map[string]string{
		`clock: {http: /now, path: ms, advance: "/ignore?s=${seconds}"}`:           "moved by 0s, not by 1m0s",
		`clock: {http: /now, path: ms, advance: "/missing?s=${seconds}"}`:          "404",
		`clock: {http: /now, path: ms, advance: [test, "${seconds}", "!=", "60"]}`: "advance the clock",
		`clock: {http: /stats, path: share}`:                                       "neither RFC 3339 nor Unix time",
	} {
		if err := newReader(scenario(t, keys).Incident, set).Pass(t.Context(),
			time.Minute); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", keys, err, want)
		}
	}

	twin := scenario(t, `clock: {http: /now, path: ms, advance: "`+set.Base.JoinPath("skip").String()+`?s=${seconds}"}`).
		InTwin(scenarios.ForkVars{ID: "a"}, "http://localhost/", new(simulation).serve(t).Base.String())
	r := newReader(twin.Incident, set)
	if err := r.Pass(t.Context(), time.Hour); r.CanAdvance() || !strings.Contains(fmt.Sprint(err), "in_fork") ||
		sim.advances.Load() != 1 {
		t.Errorf("a twin that shares the live clock: %v, %d advances", err, sim.advances.Load())
	}
}

func TestWallTimeIsWaitedFor(t *testing.T) {
	r := newReader(scenario(t, "step: 50ms, window: 1s, horizon: 1s, metrics: {m: {http: /stats, path: minutes}}").Incident,
		new(simulation).serve(t))
	from, _ := r.Now(t.Context())
	err := r.Pass(t.Context(), 100*time.Millisecond)
	if to, _ := r.Now(t.Context()); err != nil || r.CanAdvance() || to.Sub(from) < 100*time.Millisecond {
		t.Errorf("got %v after %s", err, to.Sub(from))
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if err := r.Pass(ctx, time.Hour); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestWithNoClockEveryMetricIsAGap(t *testing.T) {
	got := newReader(scenario(t,
		"window: 1m, clock: {http: /gone}, logs: {loki: a}, metrics: {m: {http: /stats, path: minutes}}").Incident,
		new(simulation).serve(t)).Read(t.Context())
	wantSeries(t, got.Metrics[0], "[null,null]", "the clock cannot be read")
	if !strings.Contains(got.Gaps["clock"], "404") || !strings.Contains(got.Gaps["logs"], "clock") {
		t.Errorf("got %v", got.Gaps)
	}
}

func TestThePracticeOutageHasEverySignal(t *testing.T) {
	s, err := scenarios.Load("practice:outage", scenarios.LoadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	served, err := site.Open(s.Site)
	if err != nil {
		t.Fatal(err)
	}
	defer served.Close()
	set := newSet(t, served.URL)
	set.Sources = s.Sources
	r := newReader(s.Incident, set)
	if err := r.Pass(t.Context(), 5*time.Minute); err != nil {
		t.Fatal(err)
	}
	got := r.Read(t.Context())
	if got.Now.Format("15:04") != "14:37" || got.Gaps != nil || len(got.Alerts) == 0 || len(got.Deploys) < 2 ||
		len(got.Logs) == 0 {
		t.Errorf("got %+v", got)
	}
	for _, metric := range got.Metrics {
		if metric.Gap != "" || len(metric.Points) != 61 {
			t.Errorf("got %+v", metric)
		}
	}
}
