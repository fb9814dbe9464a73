//go:build linux

package browser_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"crosscheck/runner/browser"
	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/network"
)

// reachScript tries each way to the server at the address API, and ends when all have been answered or refused.
const reachScript = `const reach = (who) => Promise.allSettled([
	fetch(API + '/' + who + '-fetch', {mode: 'no-cors'}),
	new Promise((done) => { new WebSocket(API.replace('http', 'ws') + '/' + who + '-socket').onclose = done })]);`

const reachTool = `async () => { await Promise.all([
	reach('page'),
	new Promise((done) => document.documentElement.append(Object.assign(document.createElement('iframe'), {src: API + '/frame', onload: done}))),
	new Promise((done) => { new Worker('/worker.js').onmessage = done }),
	new Promise((done) => { new SharedWorker('/shared.js').port.onmessage = done }),
	new Promise((done) => { navigator.serviceWorker.onmessage = done;
		navigator.serviceWorker.register('/service.js'); navigator.serviceWorker.ready.then((r) => r.active.postMessage(1)) }),
]) }`

// reached has a site try to reach a server on loopback, and lists the ways that got there.
// Both are on loopback: the browser is told to take the site's port for one in the address space given.
func reached(t *testing.T, name, space string, opts func(site string) browser.ContextOptions) string {
	t.Helper()
	var mu sync.Mutex
	ways := map[string]bool{}
	api := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		ways[r.URL.Path[1:]] = true
	}))
	t.Cleanup(api.Close)
	shared := fmt.Sprintf("const API = %q; %s", api.URL, reachScript)
	site := browsertest.Serve(t, pages{"/": "<script>" + shared + "</script>" + tool("reach", reachTool)},
		http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "text/javascript")
			fmt.Fprint(w, shared, map[string]string{
				"/worker.js":  "reach('worker').then(() => postMessage(1))",
				"/shared.js":  "onconnect = (e) => reach('shared').then(() => e.ports[0].postMessage(1))",
				"/service.js": "onmessage = (e) => e.waitUntil(reach('service').then(() => e.source.postMessage(1)))",
			}[r.URL.Path])
		}))
	b := launch(t, browser.Options{Path: installed(t,
		"exec "+name+` "$@" --ip-address-space-overrides=`+strings.TrimPrefix(site, "http://")+"="+space)})
	p := blank(t, b, nil, opts(site))
	p.ok(p.Navigate(p.ctx, site))
	answer := p.wait(p.invoke("reach", "{}"))
	equal(t, strings.HasPrefix(answer, "replied"), true)
	mu.Lock()
	defer mu.Unlock()
	return strings.Join(slices.Sorted(maps.Keys(ways)), " ")
}

func TestOnlyALocalSiteReachesTheLocalNetwork(t *testing.T) {
	const all = "frame page-fetch page-socket service-fetch service-socket shared-fetch shared-socket worker-fetch worker-socket"
	proxied := network.Limit(func(network.Outgoing) error { return nil })
	for _, name := range []string{"chromium-headless-shell", "chromium"} {
		for kind, bounds := range map[string]network.Bounds{"open": {}, "proxied": proxied} {
			for space, want := range map[string]string{"public": "", "local": all, "loopback": all} {
				t.Run(name+" "+kind+" "+space, func(t *testing.T) {
					t.Parallel()
					equal(t, reached(t, name, space, func(site string) browser.ContextOptions {
						if space == "public" {
							site = "http://203.0.113.1" // only a label for the proxy: nothing is sent there
						}
						return browser.ContextOptions{Bounds: bounds, Site: site}
					}), want)
				})
			}
		}
	}
}

func TestAPublicSiteCannotSendItsTabToThisMachine(t *testing.T) {
	t.Parallel()
	var asked atomic.Int64
	service := browsertest.Serve(t, nil, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { asked.Add(1) }))
	site := browsertest.Serve(t, nil, http.RedirectHandler(service, http.StatusFound))
	b := launch(t, browser.Options{})
	// The public address is only a label: nothing is sent there.
	public := blank(t, b, nil, browser.ContextOptions{Site: "http://203.0.113.1"})
	if err := public.Navigate(public.ctx, site); err == nil || !strings.Contains(err.Error(), "on this machine") ||
		asked.Load() != 0 {
		t.Errorf("the service was asked %d times: %v", asked.Load(), err)
	}
	local := blank(t, b, nil, browser.ContextOptions{Site: site})
	if local.ok(local.Navigate(local.ctx, site)); asked.Load() == 0 {
		t.Error("a local site's redirect was not followed")
	}
}
