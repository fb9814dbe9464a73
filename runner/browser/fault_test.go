package browser_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"crosscheck/runner/browser"
	"crosscheck/runner/browser/browsertest"
)

// openCounting opens a page beside a server that counts the writes to /write.
func openCounting(t *testing.T, page string) (*tab, *atomic.Int64) {
	t.Helper()
	applied := new(atomic.Int64)
	site := browsertest.Serve(t, pages{"/": page}, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Allow-Headers", "*")
		w.Header().Set("Content-Type", "text/javascript")
		switch r.URL.Path {
		case "/write":
			if r.Method == http.MethodPost {
				applied.Add(1)
			}
		case "/moved":
			http.Redirect(w, r, "/write", http.StatusTemporaryRedirect)
		case "/worker.js":
			fmt.Fprint(w, `onmessage = () => fetch('/write', {method: 'POST'}).then(() => postMessage('sent'), () => postMessage('failed')); postMessage('up')`)
		case "/service.js":
			fmt.Fprint(w, `onactivate = () => clients.claim(); onfetch = e => e.respondWith(fetch(e.request))`)
		}
	}))
	p := blank(t, browsertest.Shared(t), nil, browser.ContextOptions{})
	p.ok(p.Navigate(p.ctx, site))
	p.eval(`window.ready`)
	return p, applied
}

func TestFaultsHarmTheCallsOwnWrite(t *testing.T) {
	const post = `fetch('/write', {method: 'POST'})`
	for name, page := range map[string]string{
		"fetch":    tool("save", `async () => { await `+post+` }`),
		"timer":    tool("save", `() => { setTimeout(() => `+post+`, 30) }`),
		"blocking": tool("save", `() => { const x = new XMLHttpRequest(); x.open('POST', '/write', false); x.send() }`),
		"another API": tool("save",
			`async () => { await fetch('$OTHER/write', {method: 'POST', headers: {'Content-Type': 'application/json'}, body: '{}'}) }`),
		"form": `<form toolname=save tooldescription=Saves toolautosubmit method=post action=/write><button>Save</button></form>`,
		"worker": `<script>const worker = new Worker('/worker.js'), heard = () => new Promise(r => worker.onmessage = e => r(e.data)); ready = heard()</script>` +
			tool("save", `() => { worker.postMessage(1); return heard() }`),
		"service worker": `<script>ready = new Promise(r => navigator.serviceWorker.oncontrollerchange = () => r(1)); navigator.serviceWorker.register('/service.js')</script>` +
			tool("save", `async () => { await `+post+` }`),
		"among others": `<script>setInterval(() => fetch('/poll', {method: 'POST'}), 10)</script>` + tool("save", `async () => {
			navigator.sendBeacon('/beacon', 'x')
			await fetch('$OTHER/collect', {method: 'POST', body: 'x'})
			await fetch('/graphql', {method: 'POST', body: JSON.stringify({query: 'query Q { mutation }'})})
			await fetch('/write', {method: 'POST', body: JSON.stringify({query: 'fragment F on T { id } mutation { add { ...F } }'})}) }`),
	} {
		for harm, want := range map[browser.Harm]int64{browser.FailRequest: 0, browser.LoseResponse: 1} {
			t.Run(fmt.Sprint(name, harm), func(t *testing.T) {
				t.Parallel()
				p, applied := openCounting(t, page)
				injection, err := p.Arm(p.ctx, browser.Fault{Tool: "save", Harm: harm})
				p.ok(err)
				p.call("save")
				equal(t, injection.Await(p.ctx, 10*time.Second), true)
				equal(t, applied.Load(), want)
				if writes := injection.Writes(); len(writes) != 1 || !strings.HasSuffix(writes[0].URL, "/write") {
					t.Errorf("the call's writes are %v", writes)
				}
			})
		}
	}
}

func TestALostResponseIsThatOfTheWriteItself(t *testing.T) {
	p, applied := openCounting(t, tool("save", `() => fetch('/moved', {method: 'POST'}).then(() => 'sent', () => 'lost')`))
	_, err := p.Arm(p.ctx, browser.Fault{Tool: "save", Harm: browser.LoseResponse})
	p.ok(err)
	first, _ := p.call("save")
	second, _ := p.call("save")
	equal(t, strings.Contains(first, "lost") && strings.Contains(second, "sent"), true)
	equal(t, applied.Load(), 2)
}
