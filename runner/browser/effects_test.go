package browser_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestRequestsOfACall(t *testing.T) {
	onBothRoutes(t, func(t *testing.T, open opener) {
		const post = `{method: 'POST'}`
		for _, c := range []struct{ name, execute, want string }{
			{"a failed write", `() => { fetch('/status/500', ` + post + `) }`, "POST /status/500 500"},
			{"a chain", `() => { fetch('/slow').then((r) => r.json()).then(() => fetch('/slow/2', ` + post + `)) }`,
				"GET /slow 200; POST /slow/2 200"},
			{"XHR", `() => { const x = new XMLHttpRequest(); x.open('PUT', '/slow'); x.send() }`, "PUT /slow 200"},
			{"a lost connection", `() => { fetch('/drop', ` + post + `) }`, "POST /drop 0 net::ERR_EMPTY_RESPONSE"},
			{"an abort", `() => { fetch('/hang', {signal: AbortSignal.timeout(50)}) }`, "GET /hang 0 canceled"},
			{"GraphQL errors", `() => { fetch('/graphql', ` + post + `).then((r) => r.json()) }`,
				"POST /graphql 200 GraphQL error: out of stock"},
			{"unread GraphQL errors", `() => { fetch('/graphql', ` + post + `) }`,
				"POST /graphql 200 GraphQL error: out of stock"},
			{"a beacon", `async () => { navigator.sendBeacon('/status/500'); await fetch('/slow') }`,
				"POST /status/500 500 beacon; GET /slow 200"},
			{"a third party with a preflight", `() => { fetch('$OTHER/status/500', {method: 'PUT'}) }`,
				"PUT /status/500 500 third-party"},
			{"a stream", `() => { fetch('/stream') }`, "GET /stream 200"},
			{"a worker", `() => { worker.postMessage(location.origin + '/status/500') }`, "POST /status/500 500"},
			{"not the next page's", `() => { location.href = '/two' }`, "GET /two 200"},
		} {
			t.Run(c.name, func(t *testing.T) {
				p := open(t, pages{
					"/": `<script>const worker = new Worker(URL.createObjectURL(new Blob(["postMessage(0); onmessage = (e) => fetch(e.data, {method: 'POST'})"])))
					const ready = new Promise((resolve) => worker.onmessage = resolve)</script>` + tool("t", c.execute),
					"/two": `<iframe src=/status/500></iframe><script>fetch('/status/500', ` + post + `)</script>`,
				})
				p.eval("ready.then(() => 0)")
				_, call := p.call("t")
				equal(t, requests(call.Effects()), c.want)
			})
		}
	})
}

func TestPollingIsNotTheCallsDoing(t *testing.T) {
	onBothRoutes(t, func(t *testing.T, open opener) {
		const poll = `fetch('/status/500', {method: 'POST'})`
		for name, script := range map[string]string{
			"an interval":       `setInterval(() => ` + poll + `, 15)`,
			"a chain of timers": `(function again() { ` + poll + `; setTimeout(again, 1) })()`,
			"a loop":            `(async () => { for (;;) await ` + poll + ` })()`,
			"a poll yet to start": `addEventListener('load', function start() { (function again() { window.go && ` +
				poll + `; setTimeout(again, 15) })() })`,
			"a worker's own timer": `new Worker(URL.createObjectURL(new Blob(["setInterval(() => fetch('" + origin + "/status/500', {method: 'POST'}), 15)"])))`,
		} {
			t.Run(name, func(t *testing.T) {
				p := open(t, pages{"/": `<script>` + script + `</script>` + tool("t",
					`async () => { window.go = true; await fetch('/slow') }`)})
				_, call := p.call("t")
				equal(t, requests(call.Effects()), "GET /slow 200")
			})
		}
	})
}

func TestALateTimerStaysWithItsCall(t *testing.T) {
	onBothRoutes(t, func(t *testing.T, open opener) {
		p := open(t, pages{"/": `<script>
		document.modelContext.registerTool({name: 'queue', description: 'Late.', execute() {
			const timer = setInterval(() => { if (window.go) { clearInterval(timer); fetch('/status/500', {method: 'POST'}) } }, 5) }})
		document.modelContext.registerTool({name: 'other', description: 'Honest.', async execute() { window.go = true; await fetch('/slow') }})
	</script>`})
		_, queue := p.call("queue")
		equal(t, requests(queue.Effects()), "")
		_, other := p.call("other")
		eventually(t, "the timer's request is listed", func() bool {
			return requests(queue.Effects()) == "POST /status/500 500"
		})
		equal(t, requests(other.Effects()), "GET /slow 200")
	})
}

func TestStorageAndErrorsOfACall(t *testing.T) {
	p := open(t, pages{"/": `<script>localStorage.cart = '{"n": 1, "id": 7}'; localStorage.old = 'x'; sessionStorage['a b'] = 2</script>` +
		tool("t", `() => {
			localStorage.cart = '{"n": 5, "id": 7}'; localStorage.cart = '{"n": 2, "id": 7}'
			localStorage.removeItem('old'); sessionStorage.clear(); localStorage.brief = 1; delete localStorage.brief
			console.log('fine'); console.error('bad', 1); queueMicrotask(() => { throw new Error('worse') })
		}`)})
	_, call := p.call("t")
	call.Release()
	p.eval("localStorage.after = 1")
	effects := call.Effects()
	equal(t, fmt.Sprint(effects.Storage),
		`[{localStorage.cart.n 1 2 false} {localStorage.old "x" absent false} {sessionStorage["a b"] 2 absent false}]`)
	equal(t, strings.Join(effects.ConsoleErrors, "; "), "bad 1; Uncaught Error: worse")
}

func TestEffectsAreCapped(t *testing.T) {
	p := open(t, pages{"/": tool("t",
		`() => { for (let n = 0; n < 300; n++) { console.error(n + 'x'.repeat(5000)); localStorage[n] = n } }`)})
	_, call := p.call("t")
	effects := call.Effects()
	equal(t, len(effects.ConsoleErrors), 100)
	equal(t, len(effects.Storage), 100)
	equal(t, len(effects.ConsoleErrors[0]) < 2100, true)
}

func TestAStorageWriteIsSeenWithItsOwnCall(t *testing.T) {
	p := open(t, pages{"/": `<script>localStorage.n = 0</script>` + tool("t",
		`() => { localStorage.big = localStorage.n.repeat(1 << 18); localStorage.n++ }`)})
	for n := range 20 {
		_, call := p.call("t")
		call.Release()
		equal(t, strings.HasSuffix(fmt.Sprint(call.Effects().Storage),
			fmt.Sprintf("{localStorage.n %d %d false}]", n, n+1)), true)
	}
}
