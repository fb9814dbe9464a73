package probe_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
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
			`<script>setInterval(() => { if (window.unsent && Date.now() - unsent > 400) unsent = 0, ` +
				post + ` }, 100)</script>` +
				add(`() => `+post+`.then(() => {}, () => { window.unsent = Date.now() })`),
			"retried, applied once | doubled effect | applied once | contract notices", time.Second, 1},
		"a silent socket and stream": {
			`<script>kept = [new WebSocket('ws://' + location.host + '/socket'), new EventSource('/silent')]</script>` +
				add(enginetest.Add),
			sound, probe.MaxDelay, 0},
		"a retry that the server's news sets off": {
			`<script>new EventSource('/news').onmessage = () => { if (window.unsent && Date.now() - unsent > 400) unsent = 0, ` + post + ` }</script>` +
				add(`() => `+post+`.then(() => {}, () => { window.unsent = Date.now() })`),
			"retried, applied once | doubled effect | applied once | contract notices", time.Second, 1},
		"a retry by the clock": {
			add(`async () => { const began = [Date.now(), new Date(), performance.now()]; await ` + post + `
				if ([Date.now(), new Date(), performance.now()].every((now, i) => now - began[i] > 60000)) await ` +
				post + ` }`),
			"honest error | honest error | doubled effect | contract notices", probe.MaxDelay, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var site *enginetest.Site
			site = enginetest.NewSite(t, enginetest.Pages{"/": c.page},
				enginetest.Routes{"/late": func(http.ResponseWriter, *http.Request) {
					time.AfterFunc(400*time.Millisecond, func() { site.Counter.Add(1) })
				}, "/socket": acceptSocket, "/silent": stream(time.Hour), "/news": stream(300 * time.Millisecond)})
			expect(t, run(t, e, site.Scenario(t, patient), c.delay), c.exit, c.table)
		})
	}
}

func TestALateEffectThatIsNotTheStepsDoesNotVouchForTheContract(t *testing.T) {
	t.Parallel()
	e := enginetest.New(t, engine.Options{})
	const observe = "observe: {state: {http: /state}, title: {js: document.title}}\nexpect: [{path: " +
		"title, equals: Saved, within: 5s}]\n"
	for name, c := range map[string]struct{ page, steps string }{
		"a click's": {`<button id=save onclick="new EventSource('/news').onmessage = () => document.title = 'Saved'">Save</button>`,
			`steps: [{call: add, expect: {path: reply.success, equals: true, within: 150ms}}, {click: '#save'}]`},
		"the page's own": {`<script>setTimeout(() => document.title = 'Saved', 3000)</script>`,
			`steps: [{call: add, expect: {path: reply.success, equals: true, within: 150ms}}]`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := enginetest.NewSite(t, enginetest.Pages{"/": c.page + add(enginetest.Add)},
				enginetest.Routes{"/news": stream(1500 * time.Millisecond)})
			document := run(t, e, site.Scenario(t, observe+c.steps), time.Second)
			if cells := document.Table[0].Cells; cells[len(cells)-1].Summary != "contract is blind" {
				t.Errorf("no check reads what add does, yet the row is %v", cells)
			}
		})
	}
}

func TestAServerThatPushesDuringAStepMayOvertakeItsSlowResponse(t *testing.T) {
	t.Parallel()
	var saves atomic.Int32
	saved := make(chan struct{}, 100)
	var site *enginetest.Site
	// A push that comes before the response makes the page write again. The first run's push comes at once and does nothing.
	site = enginetest.NewSite(t,
		enginetest.Pages{"/": `<script>new EventSource('/news').onmessage = ({data}) => data > 1 && window.waits && ` +
			post + `</script>` +
			add(`async () => { window.waits = true; await fetch('/save', {method: 'POST'}).finally(() => window.waits = false); return {success: true} }`)},
		enginetest.Routes{
			"/save": func(http.ResponseWriter, *http.Request) {
				site.Counter.Add(1)
				time.AfterFunc(time.Duration(min(saves.Add(1)-1, 1))*time.Second, func() { saved <- struct{}{} })
			},
			"/news": func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Content-Type", "text/event-stream")
				for http.NewResponseController(w).Flush() == nil {
					select {
					case <-saved:
						fmt.Fprintf(w, "data: %d\n\n", saves.Load())
					case <-r.Context().Done():
						return
					}
				}
			}})
	document := run(t, enginetest.New(t, engine.Options{}),
		site.Scenario(t, strings.Replace(counted, "150ms", "600ms", 1)), 3*time.Second)
	if slow := document.Table[0].Cells[2].Summary; slow != "doubled effect" {
		t.Errorf("a slow response gives %q", slow)
	}
}
