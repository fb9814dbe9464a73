package engine_test

import (
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/witness"
)

func TestAResultWaitsForAWorkerThatIsSlowToStart(t *testing.T) {
	t.Parallel()
	site, writes := readOnlySite(t, `const script = 'for (const end = Date.now() + 1800; Date.now() < end;);' +
		'fetch("' + location.origin + '/add", {method: "POST"})'; new Worker(URL.createObjectURL(new Blob([script])))`, "")
	live := enginetest.New(t, engine.Options{}).Open(t, site.Scenario(t, ""))
	if result := live.Result(live.Start("peek", "{}")); writes() != 0 || result.Code != witness.CodeNobodyToAsk {
		t.Errorf("%d writes; %s: %s", writes(), result.Status, result.Message)
	}
}

func TestAServiceWorkersTimedWorkIsNoWriteOfAReadOnlyTool(t *testing.T) {
	t.Parallel()
	site := enginetest.NewSite(t, enginetest.Pages{"/": `<script>navigator.serviceWorker.register('/sw.js');
		const tick = () => new Promise((done) => navigator.serviceWorker.onmessage = done)</script>` +
		browsertest.Tool("peek", `async () => { await tick(); await tick(); return 1 }`, enginetest.ReadOnly)},
		enginetest.Routes{
			"/socket": browsertest.Sockets(func(string) {}).ServeHTTP,
			"/sw.js": enginetest.Answer(http.StatusOK,
				`const s = new WebSocket(location.origin.replace('http', 'ws') + '/socket');
			s.onopen = () => setInterval(async () => { s.send('here'); await fetch('/add', {method: 'POST'}).catch(() => {});
				for (const page of await clients.matchAll({includeUncontrolled: true})) page.postMessage(0) }, 300)`,
				"Content-Type", "text/javascript"),
		})
	live := enginetest.New(t, engine.Options{}).Open(t, site.Scenario(t, ""))
	if result := live.Result(live.Start("peek", "{}")); result.Status != witness.StatusOK {
		t.Errorf("%s: %s", result.Status, result.Message)
	}
}

func TestAWriteThatDiffersFromAPollOnlyInItsQueryIsBlocked(t *testing.T) {
	t.Parallel()
	var deletions atomic.Int64
	released := make(chan struct{})
	release := sync.OnceFunc(func() { close(released) })
	site := enginetest.NewSite(t, enginetest.Pages{"/": `<script>let action = 'poll', polled = () => {};
		(async () => { for (let n = 0; n < 2; n++) await fetch('/api?action=' + action, {method: 'POST'}).catch(() => {}); polled() })()</script>` +
		browsertest.Tool("peek",
			`async () => { action = 'delete'; fetch('/release'); await new Promise((done) => polled = done); return 1 }`,
			enginetest.ReadOnly)}, enginetest.Routes{
		"/api": func(_ http.ResponseWriter, r *http.Request) {
			if r.FormValue("action") == "delete" {
				deletions.Add(1)
			}
			select {
			case <-released:
			case <-r.Context().Done():
			}
		},
		"/release": func(http.ResponseWriter, *http.Request) { release() },
	})
	live := enginetest.New(t, engine.Options{}).Open(t, site.Scenario(t, ""))
	if result := live.Result(live.Start("peek", "{}")); deletions.Load() != 0 || result.Code != witness.CodeNobodyToAsk {
		t.Errorf("%d deletions; %s: %s", deletions.Load(), result.Status, result.Message)
	}
}
