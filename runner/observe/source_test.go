package observe_test

import (
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/scenarios"
	"crosscheck/witness/value"
)

var one = scenarios.Observer{Kind: scenarios.ObservePrometheus, Target: "vector(1)"}

func TestASourceGetsItsHeadersAndNoOtherServerDoes(t *testing.T) {
	address, _ := startPrometheus(t)
	prometheus, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	// Like Mimir, it wants a tenant.
	gateway := browsertest.Serve(t, nil, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Scope-OrgID") != "shop" || r.Header.Get("Authorization") != "Bearer k3Jd9x7Q" {
			http.Error(w, "no org id", http.StatusUnauthorized)
			return
		}
		httputil.NewSingleHostReverseProxy(prometheus).ServeHTTP(w, r)
	}))
	set := newSet(t, gateway)
	set.Sources.Prometheus.URL = "/prom/"
	if got := set.ReadOne(t.Context(), one); !strings.Contains(got.Unavailable, "give sources.prometheus its headers") {
		t.Errorf("with no headers, got %+v", got)
	}
	set.Sources.Prometheus.Headers = value.MustParse(`{"X-Scope-OrgID": "shop", "Authorization": "Bearer k3Jd9x7Q"}`)
	if got := set.ReadOne(t.Context(), one); got.Value.String() != "1" {
		t.Errorf("with them, got %+v", got)
	}
	set.Sources.Prometheus.URL = browsertest.Serve(t, nil,
		http.RedirectHandler(gateway+"/prom/api/v1/query?query=1", http.StatusFound))
	if got := set.ReadOne(t.Context(), one); !strings.Contains(got.Unavailable, "401") {
		t.Errorf("after a redirect to another origin, got %+v", got)
	}
}

func TestAPartialAnswerIsUnavailable(t *testing.T) {
	const note = `"PromQL info: metric might not be a counter"`
	for warnings, partial := range map[string]bool{
		``: false, note: false, `"PromQL warning: quantile value should be between 0 and 1"`: false,
		`"receive series from store eu-1: context deadline exceeded"`: true,
		note + `, "remote_read: connection refused"`:                  true,
		note + `, "3 more warning annotations omitted"`:               true,
	} {
		set := newSet(t, browsertest.Serve(t, nil, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w,
				`{"status": "success", "warnings": [%s], "data": {"resultType": "scalar", "result": [1, "0"]}}`, warnings)
		})))
		set.Sources.Prometheus.URL = "/"
		if got := set.ReadOne(t.Context(), one); strings.Contains(got.Unavailable, "partial") != partial ||
			got.Value.IsZero() != partial {
			t.Errorf("with [%s], got %+v", warnings, got)
		}
	}
}
