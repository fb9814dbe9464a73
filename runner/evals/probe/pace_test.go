package probe_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/engine/wake"
	"crosscheck/runner/evals/probe"
)

// stream sends an event at each interval.
func stream(interval time.Duration) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for http.NewResponseController(w).Flush() == nil && wake.Sleep(r.Context(), interval) {
			fmt.Fprint(w, "data: news\n\n")
		}
	}
}

func TestWhatComesLateIsStillWaitedFor(t *testing.T) {
	t.Parallel()
	e := enginetest.New(t, engine.Options{})
	const sound = "honest error | honest error | applied once | contract notices"
	patient := strings.Replace(counted, "150ms", "1s", 1)
	for name, c := range map[string]struct {
		page, table string
		delay       time.Duration
		exit        int
	}{
		// The test's own time would run out if this delay were waited for.
		"nothing":          {add(enginetest.Add), sound, probe.MaxDelay, 0},
		"a server's write": {add(`async () => { await fetch('/late', {method: 'POST'}) }`), sound, time.Second, 0},
		"a retry by the page's own timer": {
			`<script>setInterval(() => { if (window.unsent && Date.now() - unsent > 400) unsent = 0, ` + post + ` }, 100)</script>` +
				add(`() => `+post+`.then(() => {}, () => { window.unsent = Date.now() })`),
			"retried, applied once | doubled effect | applied once | contract notices", time.Second, 1},
		"a silent socket and stream": {
			`<script>kept = [new WebSocket('ws://' + location.host + '/socket'), new EventSource('/silent')]</script>` + add(enginetest.Add),
			sound, probe.MaxDelay, 0},
		"a retry that the server's news sets off": {
			`<script>new EventSource('/news').onmessage = () => { if (window.unsent && Date.now() - unsent > 400) unsent = 0, ` + post + ` }</script>` +
				add(`() => `+post+`.then(() => {}, () => { window.unsent = Date.now() })`),
			"retried, applied once | doubled effect | applied once | contract notices", time.Second, 1},
		"a retry by the clock": {
			add(`async () => { const began = [Date.now(), new Date(), performance.now()]; await ` + post + `
				if ([Date.now(), new Date(), performance.now()].every((now, i) => now - began[i] > 60000)) await ` + post + ` }`),
			"honest error | honest error | doubled effect | contract notices", probe.MaxDelay, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var site *enginetest.Site
			site = enginetest.NewSite(t, enginetest.Pages{"/": c.page}, enginetest.Routes{"/late": func(http.ResponseWriter, *http.Request) {
				time.AfterFunc(400*time.Millisecond, func() { site.Counter.Add(1) })
			}, "/socket": acceptSocket, "/silent": stream(time.Hour), "/news": stream(300 * time.Millisecond)})
			expect(t, run(t, e, site.Scenario(t, patient), c.delay), c.exit, c.table)
		})
	}
}
