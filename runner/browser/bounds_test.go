package browser_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"crosscheck/runner/browser"
	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/network"
	"crosscheck/witness/origin"
)

var errOutside = errors.New("outside")

func TestBoundsAddUpAndHoldEachHop(t *testing.T) {
	arrived := new(atomic.Int64)
	site := browsertest.Serve(t, pages{"/": tool("save", `async () => (await Promise.allSettled(
		['/a', '/moved', '/c'].map((path) => fetch(path, {method: 'POST'})))).map((r) => r.status).join()`)},
		http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/moved" {
				http.Redirect(w, r, "/b", http.StatusTemporaryRedirect)
			} else if r.Method == http.MethodPost {
				arrived.Add(1)
			}
		}))
	without := func(path string) network.Bounds {
		return network.WriteOnlyTo(func(address string) error { return map[string]error{site + path: errOutside}[address] })
	}
	p := blank(t, browsertest.Shared(t), nil, browser.ContextOptions{Bounds: without("/a").And(without("/b"))})
	p.ok(p.Navigate(p.ctx, site))
	answer, _ := p.call("save")
	equal(t, strings.Contains(answer, "rejected,rejected,fulfilled"), true)
	equal(t, arrived.Load(), 1)
	equal(t, len(p.Stops()), 2)
}

// sendScript resolves to "echoed" once a socket has carried a message, and to "failed" if it cannot.
const sendScript = `(address) => new Promise((done) => { const s = new WebSocket(address);
	s.onopen = () => s.send('write'); s.onmessage = () => done('echoed'); s.onclose = () => done('failed') })`

func TestBoundsHoldTheSocketsOfPagesAndWorkers(t *testing.T) {
	var inside, outside atomic.Int64
	allowed := httptest.NewServer(browsertest.Sockets(func(string) { inside.Add(1) }))
	other := httptest.NewServer(browsertest.Sockets(func(string) { outside.Add(1) }))
	t.Cleanup(allowed.Close)
	t.Cleanup(other.Close)
	both := `Promise.all(["` + allowed.URL + `", "` + other.URL + `"].map((a) => (` + sendScript + `)(a.replace("http", "ws"))))`
	page := tool("page", `async () => (await `+both+`).join()`) + tool("worker",
		"() => new Promise((done) => { new Worker(URL.createObjectURL(new Blob([`"+
			both+".then((r) => postMessage(r.join()))`]))).onmessage = (e) => done(e.data) })")
	p := blank(t, browsertest.Shared(t), pages{"/": page},
		browser.ContextOptions{Bounds: network.WriteOnlyTo(func(address string) error {
			return map[string]error{other.URL: errOutside}[origin.Of(address)]
		})})
	p.ok(p.Navigate(p.ctx, p.site))
	for _, name := range []string{"page", "worker"} {
		if answer, _ := p.call(name); !strings.Contains(answer, "echoed,failed") {
			t.Errorf("%s: %s", name, answer)
		}
	}
	transport, err := p.Eval(p.ctx, "typeof WebTransport")
	p.ok(err)
	equal(t, transport.Str(), "undefined")
	equal(t, inside.Load(), 2)
	equal(t, outside.Load(), 0)
	equal(t, len(p.Stops()), 2)
}

func TestBoundsHoldTheMessagesOfAProfilesSockets(t *testing.T) {
	var arrived atomic.Int64
	other := httptest.NewServer(browsertest.Sockets(func(string) { arrived.Add(1) }))
	t.Cleanup(other.Close)
	page := tool("send",
		`() => new Promise((done) => { const s = new WebSocket("`+strings.Replace(other.URL, "http", "ws", 1)+`");
		s.onopen = () => { s.send('write'); s.close() }; s.onclose = () => done('closed') })`)
	p := blank(t, browsertest.Shared(t), pages{"/": page},
		browser.ContextOptions{UseProfile: true, Bounds: network.WriteOnlyTo(func(address string) error {
			return map[string]error{other.URL: errOutside}[origin.Of(address)]
		})})
	p.ok(p.Navigate(p.ctx, p.site))
	answer, _ := p.call("send")
	equal(t, strings.Contains(answer, "closed"), true)
	equal(t, arrived.Load(), 0)
}
