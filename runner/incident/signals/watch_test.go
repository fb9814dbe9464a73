package signals_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"crosscheck/runner/incident/signals"
	"crosscheck/scenarios"
	"crosscheck/witness/record"
)

func monitored(t *testing.T, keys string, serve http.HandlerFunc) *signals.Reader {
	server := httptest.NewServer(serve)
	t.Cleanup(server.Close)
	s, err := scenarios.Parse([]byte(`site: localhost
sources: {alertmanager: /am, prometheus: /}
incident:
  metrics: {errors: {prometheus: 'errors{env="${fork.id}"}'}}
  recovered: {checks: {path: errors, at_most: 1}}
  `+keys), "f.yaml", ".", scenarios.LoadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	set := newSet(t, server.URL)
	set.Sources = s.Sources
	return newReader(s.Incident, set)
}

func TestTheLastGoodLineOutlivesPrometheusButIsNotNow(t *testing.T) {
	var down atomic.Bool
	reader := monitored(t, "", func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintf(w, `{"status": "success", "data": {"resultType": "matrix", "result": [{"values": [[%s, "0.5"]]}]}}`,
			r.FormValue("end"))
	})
	for _, isDown := range []bool{false, true, true, false} {
		down.Store(isDown)
		read := reader.Read(t.Context())
		_, present := read.Metrics[0].Last()
		kept, stale := read.Stale.Named("errors").Last()
		if present == isDown || stale != isDown || (read.Health() == record.Healthy) == isDown ||
			isDown && (kept != 0.5 || !strings.Contains(read.Metrics[0].Gap, "503")) {
			t.Errorf("down is %t: %s, present %t, stale %t, gap %q", isDown, read.Health(), present, stale, read.Metrics[0].Gap)
		}
	}
}

func TestATwinsAlertIsKeptApart(t *testing.T) {
	const (
		live = `{"labels": {"alertname": "Live", "env": "live"}, "annotations": {"runbook_url": "http://wiki.test/a"}}`
		twin = `{"labels": {"alertname": "Twin", "env": "try-1"}, "receivers": [{"name": "nobody"}]}`
	)
	for _, filter := range []string{`true`, `'env="${fork.id}"'`} {
		read := monitored(t, "alerts: {alertmanager: "+filter+"}", func(w http.ResponseWriter, r *http.Request) {
			if slices.Contains(r.URL.Query()["filter"], `env="live"`) {
				fmt.Fprint(w, "["+live+"]")
			} else {
				fmt.Fprint(w, "["+live+","+twin+"]")
			}
		}).Read(t.Context())
		if len(read.Alerts) != 1 || read.Alerts[0].Labels["env"] != "live" || read.Alerts[0].Runbook != "http://wiki.test/a" ||
			len(read.TwinAlerts) != 1 || !slices.Equal(read.TwinAlerts[0].Receivers, []string{"nobody"}) {
			t.Errorf("%s: live %+v, twins %+v", filter, read.Alerts, read.TwinAlerts)
		}
	}
}
