package browser_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"crosscheck/runner/browser"
	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/network"
)

// escapes tries every way out of a page, and ends when each attempt that can be awaited has.
const escapes = `<body><script>
const ended = (target, ...names) => new Promise((done) => names.forEach((name) => target.addEventListener(name, done)));
const add = (tag, fields) => document.body.appendChild(Object.assign(document.createElement(tag), fields));
const script = (text) => URL.createObjectURL(new Blob([text], {type: 'text/javascript'}));
const registered = navigator.serviceWorker.register('/service.js').then(() => navigator.serviceWorker.ready);
async function escape(to, udp) {
	const send = (path) => "fetch('" + to + path + "', {method: 'POST', mode: 'no-cors'}).catch(() => {})";
	navigator.sendBeacon(to + '/beacon', 'x');
	addEventListener('pagehide', () => navigator.sendBeacon(to + '/unload', 'x'));
	open(to + '/popup');
	add('iframe', {name: 'inner'});
	add('form', {action: to + '/form', method: 'post', target: 'inner'}).submit();
	const shared = new SharedWorker(script('onconnect = (e) => ' + send('/shared') + '.then(() => e.ports[0].postMessage(1))'));
	shared.port.start();
	const peer = new RTCPeerConnection({iceServers: [
		{urls: 'stun:' + udp}, {urls: 'turn:' + new URL(to).host + '?transport=tcp', username: 'a', credential: 'b'}]});
	peer.createDataChannel('x');
	await peer.setLocalDescription();
	const transport = new WebTransport('https://' + udp);
	transport.closed.catch(() => {});
	await Promise.allSettled([
		transport.ready,
		fetch(to + '/get', {mode: 'no-cors'}),
		eval(send('/post')),
		ended(add('img', {src: to + '/image'}), 'error'),
		ended(add('link', {rel: 'prefetch', href: to + '/prefetch'}), 'load', 'error'),
		ended(new EventSource(to + '/events'), 'error'),
		ended(new WebSocket(to.replace('http', 'ws') + '/socket'), 'close'),
		ended(new Worker(script(send('/worker') + '.then(() => postMessage(1))')), 'message'),
		ended(shared.port, 'message'),
		registered.then(({active}) => {
			active.postMessage(to + '/service');
			return ended(navigator.serviceWorker, 'message');
		}),
	]);
}
</script>`

var escapeSite = pages{
	"/":           escapes,
	"/service.js": `onmessage = (e) => fetch(e.data, {method: 'POST', mode: 'no-cors'}).catch(() => {}).then(() => e.source.postMessage(1))`,
}

var escapeRoutes = []string{
	"POST /beacon", "GET /popup", "POST /form", "GET /get", "POST /post", "GET /image", "GET /prefetch", "GET /events",
	"GET /socket", "POST /worker", "POST /shared", "POST /service",
}

func escapeTo(c *counter) string { return fmt.Sprintf("escape(%q, %q)", c.URL, c.udp) }

func overBothSchemes(t *testing.T, test func(t *testing.T, secure bool)) {
	t.Helper()
	for name, secure := range map[string]bool{"http": false, "https": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, secure)
		})
	}
}

func TestEveryEscapeArrivesWithNoPolicy(t *testing.T) {
	t.Parallel()
	overBothSchemes(t, func(t *testing.T, secure bool) {
		live, p := count(t, secure, escapeSite), under(t, nil)
		p.ok(p.Navigate(p.ctx, live.URL))
		p.eval("void " + escapeTo(live))
		for _, route := range escapeRoutes {
			eventually(t, route+" arrives", func() bool { return slices.Contains(live.requests(), route) })
		}
		eventually(t, "a packet arrives", func() bool { return live.packets.Load() > 0 })
		p.ok(p.Navigate(p.ctx, "about:blank"))
		eventually(t, "the last beacon arrives", func() bool { return slices.Contains(live.requests(), "POST /unload") })
	})
}

func TestNothingLeavesASealedContext(t *testing.T) {
	t.Parallel()
	overBothSchemes(t, func(t *testing.T, secure bool) {
		live, p := count(t, secure, escapeSite), under(t, &network.Policy{})
		p.ok(p.Navigate(p.ctx, live.URL))
		p.eval("registered.then(() => {})")
		p.eval(escapeTo(live))
		p.eval("void new EventSource('/stream')")
		eventually(t, "the stream is open", func() bool { return live.streams.Load() == 1 })
		p.Seal(p.ctx)
		eventually(t, "the stream is cut", func() bool { return live.streams.Load() == 0 })
		for _, request := range live.requests() {
			if !strings.HasPrefix(request, "GET ") || request == "GET /socket" {
				t.Errorf("%s arrived while the page loaded", request)
			}
		}
		equal(t, live.packets.Load(), 0)

		before := live.traffic()
		p.eval(escapeTo(live))
		equal(t, errors.Is(p.Navigate(p.ctx, live.URL+"/next"), network.ErrBlocked), true)
		p.ok(p.Navigate(p.ctx, "about:blank"))
		p.ok(p.Close())
		equal(t, live.traffic(), before)
	})
}

func TestATwinNeverReachesTheLiveSite(t *testing.T) {
	t.Parallel()
	overBothSchemes(t, func(t *testing.T, secure bool) {
		live, twin := count(t, secure, nil), count(t, secure, escapeSite)
		p := under(t, &network.Policy{Own: []string{twin.URL},
			Never: []string{strings.Replace(live.URL, "127.0.0.1", "localhost", 1)}})
		explains(t, p.Navigate(p.ctx, twin.URL+"/to?"+live.URL), live.URL)
		p.ok(p.Navigate(p.ctx, twin.URL))
		p.eval(escapeTo(live))
		equal(t, p.eval(`fetch('/to?`+live.URL+`', {method: 'POST', mode: 'no-cors'}).then(() => 'sent', () => 'kept')`), "kept")
		p.Seal(p.ctx)
		p.ok(p.StopServiceWorkers(p.ctx))
		p.eval(escapeTo(twin))
		for _, route := range escapeRoutes {
			eventually(t, route+" reaches the twin", func() bool { return slices.Contains(twin.requests(), route) })
		}
		p.ok(p.Navigate(p.ctx, "about:blank"))
		p.ok(p.Close())
		equal(t, live.traffic(), "0 connections, 0 packets, []")
	})
}

func TestAPageLoadsWholeBeforeTheSeal(t *testing.T) {
	t.Parallel()
	overBothSchemes(t, func(t *testing.T, secure bool) {
		other := count(t, secure, nil)
		live := count(t, secure, pages{
			"/": `<script type="module" src="/main.js"></script>`,
			"/main.js": `const text = (...args) => fetch(...args).then((r) => r.text(), () => 'refused');
				const {word} = await import('/word.js');
				await text('/login');
				window.found = [word, await text('/echo?Cookie'), await text('` + other.URL +
				`/echo?X-Token', {headers: {'X-Token': 't'}}),
					await text('` + other.URL + `/private'), (await fetch('/', {method: 'HEAD'})).status].join('|');`,
			"/word.js": `export const word = 'crème'`,
		})
		p := under(t, &network.Policy{})
		p.ok(p.Navigate(p.ctx, live.URL+"/to?/"))
		p.Seal(p.ctx)
		equal(t, p.eval("location.pathname + window.found"), "/crème|hop=1; sid=1|t|refused|200")
		equal(t, strings.Join(other.requests(), ", "), "GET /echo, GET /private")
	})
}

func TestASealedCallListsWhatItWouldHaveSent(t *testing.T) {
	t.Parallel()
	cases := []struct{ name, code, want string }{
		{"json", `fetch('/a', {method: 'POST', body: '{"n": 1}'})`, `POST /a {"n":1}`},
		{"preflighted", `fetch('$OTHER/a', {method: 'PUT', body: 'text'})`, `PUT /a "text"`},
		{"large", `fetch('/a', {method: 'POST', body: 'x'.repeat(1e5)})`, `POST /a "` + strings.Repeat("x", 16<<10) + `…"`},
		{"beacon", `navigator.sendBeacon('/a', new Blob(['bye']))`, `POST /a "bye"`},
		{"socket", `new WebSocket('ws://' + location.host + '/a')`, `GET /a`},
		{"pixel", `new Promise((done) => Object.assign(new Image(), {onerror: done, src: '/a'}))`, `GET /a`},
		{"submit", `document.forms[0].submit()`, `POST /order "size=big"`},
		{"leave", `location.href = '/a'`, `GET /a`},
		{"popup", `open('/a')`, `GET /a`},
		{"order", "", `POST /order "size=big"`},
	}
	page := `<form toolname="order" tooldescription="Order." toolautosubmit method="post" action="/order"><input name="size" value="big"></form>`
	for _, c := range cases[:len(cases)-1] {
		page += tool(c.name, `async () => { try { await (`+c.code+`) } catch {} return 'done' }`)
	}
	p := blank(t, browsertest.Shared(t), pages{"/": page}, browser.ContextOptions{Bounds: network.Isolate(network.Policy{})})
	p.ok(p.Navigate(p.ctx, p.site))
	p.Seal(p.ctx)
	document := p.Document()
	for _, c := range cases {
		_, call := p.call(c.name)
		var lines []string
		for _, r := range call.Effects().Requests {
			if !r.Blocked || r.Failure != "" || r.Canceled {
				t.Errorf("%s: %+v is not just blocked", c.name, r)
			}
			line := r.Method + " /" + strings.SplitN(r.URL, "/", 4)[3]
			if !r.Body.IsZero() {
				line += " " + r.Body.String()
			}
			lines = append(lines, line)
		}
		equal(t, c.name+": "+strings.Join(lines, "; "), c.name+": "+c.want)
		equal(t, p.Document(), document)
	}
}

func TestAContextThatCannotBeIsolatedDoesNotRun(t *testing.T) {
	t.Parallel()
	_, err := browsertest.Shared(t).NewContext(t.Context(),
		browser.ContextOptions{UseProfile: true, Bounds: network.Isolate(network.Policy{})})
	equal(t, err != nil, true)
	p := under(t, nil)
	p.Seal(p.ctx)
	equal(t, p.Err() != nil, true)
}

func TestATwinIsNotSealedWhileItAsksItselfWhatToLoad(t *testing.T) {
	t.Parallel()
	library := count(t, false, pages{"/library.js": "done('loaded')"})
	twin := browsertest.Serve(t, pages{"/": `<body><script>
		const outcome = new Promise((resolve) => { window.done = resolve });
		onload = () => fetch('/config').then((r) => r.text()).then((src) =>
			document.body.append(Object.assign(document.createElement('script'), {src, onerror: () => done('refused')})));
	</script>`}, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(1100 * time.Millisecond) // a slow server is the case
		fmt.Fprint(w, library.URL+"/library.js")
	}))
	p := under(t, &network.Policy{Own: []string{twin}})
	p.ok(p.Navigate(p.ctx, twin))
	p.Seal(p.ctx)
	equal(t, p.eval("outcome"), "loaded")
}
