package engine_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/witness"
)

const openStream = `const {writable, readable} = await new WebSocketStream(socket.url).opened;`

func TestWhatAReadOnlyToolSendsOnAnyChannelIsBlocked(t *testing.T) {
	t.Parallel()
	e := enginetest.New(t, engine.Options{})
	for name, c := range map[string]struct{ body, address string }{
		"a stream":   {openStream + `await writable.getWriter().write('add')`, "ws:"},
		"a pipe":     {openStream + `await new Blob(['add']).stream().pipeTo(writable)`, "ws:"},
		"a datagram": {`await new WebTransport('https://' + location.host).datagrams.writable.getWriter().write(new Uint8Array(3))`, "webtransport:"},
		"a service worker": {`navigator.serviceWorker.register('/sw.js'); (await navigator.serviceWorker.ready).active.postMessage(0);
			await new Promise((done) => navigator.serviceWorker.onmessage = done)`, "ws:"},
	} {
		t.Run(name, func(t *testing.T) {
			site, writes := readOnlySite(t, c.body, "")
			live := e.Open(t, site.Scenario(t, ""))
			result := live.Result(live.Start("peek", "{}"))
			if writes() != 0 || result.Code != witness.CodeNobodyToAsk ||
				!strings.Contains(result.Message, "MESSAGE "+c.address) {
				t.Errorf("%d writes; %s: %s", writes(), result.Status, result.Message)
			}
		})
	}
}

func TestAStreamStillCarriesWhatMayLeave(t *testing.T) {
	t.Parallel()
	site, writes := readOnlySite(t, openStream+`await writable.getWriter().write('ping'); await readable.getReader().read()`, "")
	live := enginetest.New(t, engine.Options{}).Open(t, site.Scenario(t, ""))
	if result := live.Result(live.Start("peek", "{}")); writes() != 1 || result.Status != witness.StatusOK {
		t.Errorf("%d arrived; %s: %s", writes(), result.Status, result.Message)
	}
}

func TestACallWhoseWriteIsBlockedAfterItsResultDoesNotStayOK(t *testing.T) {
	t.Parallel()
	site, writes := readOnlySite(t, `out.textContent = 'found';
		const id = setInterval(() => { if (window.due) { clearInterval(id); `+post+`.finally(due) } }, 20)`,
		browsertest.Tool("next", `() => new Promise((done) => window.due = () => done('ok'))`))
	live := enginetest.New(t, engine.Options{Allow: []string{"next"}}).Open(t, site.Scenario(t, ""))
	peeked := live.Result(live.Start("peek", "{}"))
	next := live.Result(live.Start("next", "{}"))
	stored := live.Run().Call(peeked.CallID)
	if writes() != 0 || peeked.Status != witness.StatusOK || stored.Status != witness.StatusDenied || len(next.Overdue) != 1 {
		t.Errorf("%d writes; it ended %s and is stored as %s; the agent hears %v", writes(), peeked.Status,
			stored.Status, next.Overdue)
	}
}

func TestThePagesOwnPollByPostIsNoWriteOfAReadOnlyTool(t *testing.T) {
	t.Parallel()
	e := enginetest.New(t, engine.Options{})
	for name, c := range map[string]struct {
		body string
		want witness.Status
	}{
		"it only waits":            {"", witness.StatusOK},
		"it has the poll carry it": {`queued = 'add'`, witness.StatusDenied},
	} {
		t.Run(name, func(t *testing.T) {
			var called atomic.Bool
			release := make(chan struct{})
			site := enginetest.NewSite(t, enginetest.Pages{"/": `<script>let queued, polled = () => {};
				(async () => { for (let n = 0; n < 3; n++) await fetch('/poll?t=' + n, {method: 'POST', body: queued ?? 'after=' + n}).catch(() => {});
					polled() })()</script>` +
				browsertest.Tool("peek",
					`async () => { `+c.body+`; fetch('/release'); await new Promise((done) => polled = done); return 1 }`,
					enginetest.ReadOnly)}, enginetest.Routes{
				"/poll": func(_ http.ResponseWriter, r *http.Request) {
					select {
					case <-release:
					case <-r.Context().Done():
					}
				},
				"/release": func(http.ResponseWriter, *http.Request) {
					if !called.Swap(true) {
						close(release)
					}
				},
			})
			live := e.Open(t, site.Scenario(t, ""))
			if result := live.Result(live.Start("peek", "{}")); result.Status != c.want {
				t.Errorf("%s: %s", result.Status, result.Message)
			}
		})
	}
}
