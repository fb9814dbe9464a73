package incident_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/server/notify"
	"crosscheck/witness/board"
)

func TestALostSourceIsNamedToTheWebhookAndOpensNoIncident(t *testing.T) {
	w := watchSite(t, 0, enginetest.Routes{"/prom/api/v1/query_range": enginetest.Answer(503, "")},
		"metrics: {errors: {prometheus: errors}}, recovered: {checks: [{path: errors, at_most: 9}]}",
		"sources: {prometheus: /prom}")
	pages := make(chan string, 20)
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		pages <- string(body)
	}))
	defer hook.Close()
	go notify.Run(t.Context(), w.engine, hook.URL, "ssh box")
	select {
	case page := <-pages:
		if !strings.Contains(page, `"event":"signals_lost"`) || !strings.Contains(page, "errors: Prometheus: ") {
			t.Errorf("the webhook got %s", page)
		}
	case <-time.After(3 * board.BlindFor):
		t.Fatal("nobody was told")
	}
	if run := w.Run(); run.Incident != nil {
		t.Errorf("it opened %+v", run.Incident)
	}
}
