package incident_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"crosscheck/runner/engine/enginetest"
	"crosscheck/witness"
)

func TestTheSeriesOfAnEarlierTwinIsNotTakenForData(t *testing.T) {
	t.Parallel()
	// It has the fault under every name, at every time.
	prometheus := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w,
			`{"status": "success", "data": {"resultType": "matrix", "result": [{"metric": {}, "values": [[%s, "50"]]}]}}`,
			r.FormValue("start"))
	}))
	t.Cleanup(prometheus.Close)
	live, twin := newOnWallTime(t, 50), newOnWallTime(t, 50)
	s, ctx := shiftOn(t, t.TempDir(), live.Scenario(t, fmt.Sprintf(`
sources: {prometheus: %q}
fork: {url: "%s/?twin=${fork.id}", start: ["true"]}
incident:
  {step: 2s, window: 1m, horizon: 2s, metrics: {errors: {prometheus: 'errors{fork="${fork.id}"}'}},
  recovered: {for: 2s, checks: [{path: errors, at_most: 1}]}, actions: {slow: {}}}
`, prometheus.URL, twin.URL))), enginetest.Context(t)
	started := time.Now()
	enginetest.Must(t, s.controls.Fork(ctx, s.ID, "a", "", ""))
	tried := make(chan error, 1)
	go func() { tried <- s.controls.Simulate(ctx, s.ID, "a", witness.ToolCall{Tool: "slow"}) }()
	<-twin.reached
	if waited := time.Since(started); waited < 6*time.Second {
		t.Errorf("the action came after %s, before the new twin could have been scraped", waited)
	}
	close(twin.release)
	enginetest.Must(t, <-tried)
}
