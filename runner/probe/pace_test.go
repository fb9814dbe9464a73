package probe_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/probe"
)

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
			}})
			expect(t, run(t, e, site.Scenario(t, patient), c.delay), c.exit, c.table)
		})
	}
}
