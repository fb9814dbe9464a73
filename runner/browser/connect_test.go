package browser_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"crosscheck/runner/browser"
	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/browser/remote"
	"crosscheck/runner/network"
	"crosscheck/witness"
	"crosscheck/witness/problem"
)

const (
	withWebMCP = "--enable-features=WebMCP,WebMCPTesting"
	withPopups = "--disable-popup-blocking"
)

func connectTo(t *testing.T, address string) (*browser.Browser, error) {
	t.Helper()
	parsed, err := remote.Parse(address)
	if err != nil {
		return nil, err
	}
	b, err := browser.Launch(t.Context(), browser.Options{Connect: &parsed})
	if err == nil {
		t.Cleanup(func() { _ = b.Close() })
	}
	return b, err
}

func connected(t *testing.T, address string) *browser.Browser {
	t.Helper()
	b, err := connectTo(t, address)
	if err != nil {
		t.Fatal(problem.Sentence(err))
	}
	return b
}

func openIn(t *testing.T, b *browser.Browser, site pages, opts browser.ContextOptions) *tab {
	t.Helper()
	p := blank(t, b, site, opts)
	p.ok(p.Navigate(p.ctx, p.site))
	return p
}

// listener is a server that notes what it is asked.
type listener struct {
	*httptest.Server
	mu    sync.Mutex
	asked []string
}

func listen(t *testing.T) *listener {
	l := &listener{}
	l.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		l.mu.Lock()
		defer l.mu.Unlock()
		l.asked = append(l.asked, r.Method+" "+r.URL.Path)
	}))
	t.Cleanup(l.Close)
	return l
}

func (l *listener) heard() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.Join(l.asked, "; ")
}

func TestAConnectedBrowserLendsItsLoginsAndKeepsItsTabs(t *testing.T) {
	running := browsertest.Start(t, withPopups)
	running.SetCookie("127.0.0.1", http.Cookie{Name: "sid", Value: "theirs"})
	running.SetCookie("bank.example", http.Cookie{Name: "bank", Value: "private"})
	downloads := t.TempDir()
	running.Send("", "Browser.setDownloadBehavior", fmt.Sprintf(`{"behavior": "allow", "downloadPath": %q}`, downloads))
	b := connected(t, running.URL)
	site := pages{
		"/":       tool("whoami", "() => document.cookie || 'nobody'") + tool("pop", "() => { open('/popup') }"),
		"/popup":  tool("inside", "() => 'in the popup'"),
		"/theirs": `<a download=kept.txt href="data:,1"></a><script>document.links[0].click()</script>`,
	}
	own, fresh := openIn(t, b, site, browser.ContextOptions{UseProfile: true}), openIn(t, b, site, browser.ContextOptions{})
	for p, want := range map[*tab]string{own: "sid=theirs", fresh: "nobody"} {
		equal(t, p.tool("whoami").Route, witness.RouteShim)
		if answer, _ := p.call("whoami"); !strings.Contains(answer, want) {
			t.Errorf("got %s, want %s", answer, want)
		}
		p.call("pop")
		if answer, _ := p.call("inside"); !strings.Contains(answer, "in the popup") {
			t.Errorf("the popup's tool gave %s", answer)
		}
	}
	cookies, err := own.Cookies(own.ctx, "")
	if own.ok(err); len(cookies) != 1 || cookies[0].Name != "sid" {
		t.Errorf("of the person's cookies it read %v", cookies)
	}

	running.Send("", "Target.createTarget", `{"url": "`+own.site+`/theirs"}`)
	eventually(t, "the person's download is saved", func() bool {
		_, err := os.Stat(filepath.Join(downloads, "kept.txt"))
		return err == nil
	})
	for _, tab := range running.Tabs() {
		if theirs := tab.URL == "about:blank" || strings.HasSuffix(tab.URL, "/theirs"); theirs == tab.Attached {
			t.Errorf("attached to %s: %t", tab.URL, tab.Attached)
		}
	}

	own.ok(b.Close())
	if tabs := running.Tabs(); len(tabs) != 2 || tabs[0].URL != "about:blank" || tabs[1].URL != own.site+"/theirs" {
		t.Errorf("the browser is left with %v", tabs)
	}
	equal(t, running.Contexts(), 0)
}

func TestAnotherClientsCallInOurTabIsReported(t *testing.T) {
	for name, flags := range map[string][]string{"native": {withWebMCP}, "shim": nil} {
		t.Run(name, func(t *testing.T) {
			running := browsertest.Start(t, flags...)
			p := openIn(t, connected(t, running.Socket), pages{"/": tool("pay", "() => 'paid'")},
				browser.ContextOptions{UseProfile: true})
			equal(t, string(p.tool("pay").Route), name)
			other := running.Attach(p.site + "/")
			if name == "native" {
				frame := running.Send(other, "Page.getFrameTree", "{}").Get("frameTree").Get("frame").Get("id")
				running.Send(other, "WebMCP.enable", "{}")
				running.Send(other, "WebMCP.invokeTool",
					`{"toolName": "pay", "input": {"sum": 5}, "frameId": `+frame.String()+`}`)
			} else {
				running.Send(other, "Runtime.evaluate",
					`{"expression": "document.modelContext.executeTool({name: 'pay'}, {sum: 5})"}`)
			}
			made := next[browser.PageCalled](p)
			equal(t, made.Tool.Name+made.Arguments.String(), `pay{"sum":5}`)
			if answer := p.wait(made.Invocation); !strings.Contains(answer, "paid") {
				t.Errorf("its answer is %s", answer)
			}
		})
	}
}

func TestAPageThatComesBackInAConnectedBrowserHasItsTools(t *testing.T) {
	site := pages{"/": tool("first", "() => 1"), "/next": tool("second", "() => 2")}
	p := openIn(t, connected(t, browsertest.Start(t).URL), site, browser.ContextOptions{UseProfile: true})
	p.ok(p.Navigate(p.ctx, p.site+"/next"))
	p.eval("void history.back()")
	answer, _ := p.call("first")
	equal(t, p.names(), "first")
	if !strings.HasSuffix(answer, "1") {
		t.Errorf("it answered %s", answer)
	}
}

func TestBoundsHoldInAConnectedBrowser(t *testing.T) {
	b := connected(t, browsertest.Start(t, withPopups).URL)
	outside := listen(t)
	bounded := browser.ContextOptions{Bounds: network.WriteOnlyTo(func(address string) error {
		if strings.Contains(address, outside.Listener.Addr().String()) {
			return errors.New("not yours")
		}
		return nil
	})}
	site := pages{"/": `<form method=post target=_blank action="` + outside.URL + `/popup"></form>`}

	p := openIn(t, b, site, bounded)
	equal(t, p.eval(fmt.Sprintf(`Promise.allSettled([fetch('%s/read'), fetch('%[1]s/write', {method: 'POST'}),
		new Promise((yes, no) => Object.assign(new WebSocket('%[1]s/socket'), {onopen: yes, onerror: no}))])
		.then((all) => all.map((one) => one.status).join())`, outside.URL)), "fulfilled,rejected,rejected")

	worker := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/sw.js" {
			w.Header().Set("Content-Type", "text/javascript")
			fmt.Fprintf(w,
				`const sent = fetch('%s/worker', {method: 'POST'}).catch(() => {}); oninstall = (e) => e.waitUntil(sent)`,
				outside.URL)
		}
	}))
	defer worker.Close()
	p.ok(p.Navigate(p.ctx, worker.URL))
	equal(t, p.eval(
		`navigator.serviceWorker.register('/sw.js').then(() => navigator.serviceWorker.ready).then(() => 'ready')`), "ready")

	for _, opens := range []string{"document.forms[0].submit()", "open('" + outside.URL + "/popup', '', 'noopener')",
		"open().fetch('" + outside.URL + "/popup', {method: 'POST'})"} {
		p = openIn(t, b, site, bounded)
		_, _ = p.Eval(p.ctx, "void "+opens) // the Context may end first
		if why := next[browser.Crashed](p).Reason; !strings.Contains(why, "a popup") {
			t.Errorf("after %s it ended with %q", opens, why)
		}
		p.ok(p.Close())
	}
	equal(t, outside.heard(), "GET /read")

	bounded.UseProfile = true
	_, err := b.NewContext(t.Context(), bounded)
	explains(t, err, "cannot be held to bounds")
}

// between stands between Crosscheck and a running browser, as a tunnel or a hosted service does. It wants a token, and
// has swap rewrite what passes in either direction.
func between(t *testing.T, running *browsertest.Running, swap *strings.Replacer, serveHTTP bool) string {
	inner, _ := url.Parse(running.URL)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Query().Get("token") != "a-long-secret-token":
			w.WriteHeader(http.StatusUnauthorized)
		case r.Header.Get("Upgrade") != "":
			browsertest.Rewrite(w, r, running.Socket, swap)
		case serveHTTP:
			(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
				r.SetURL(inner)
				r.Out.URL.RawQuery = ""
			}}).ServeHTTP(w, r)
		default:
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL + "?token=a-long-secret-token"
}

func TestAForkOpensInAConnectedBrowserOnlyIfItsSealIsProven(t *testing.T) {
	sealed := browser.ContextOptions{Bounds: network.Isolate(network.Policy{})}
	stock := browsertest.Start(t)
	_, err := connected(t, stock.URL).NewContext(t.Context(), sealed)
	explains(t, err, "whose WebRTC can go around")
	equal(t, stock.Contexts(), 0)

	running := browsertest.Start(t, withPopups, "--webrtc-ip-handling-policy=disable_non_proxied_udp")
	p, outside := openIn(t, connected(t, running.URL), pages{"/": "hello"}, sealed), listen(t)
	p.Seal(p.ctx)
	equal(t, p.eval(fmt.Sprintf(`open().fetch('%s/popup', {method: 'POST'}).then(() => 'sent', () => 'stopped')`,
		outside.URL)), "stopped")
	equal(t, outside.heard(), "")

	// This browser never hears of the proxy, as if a policy overruled it.
	deaf := connected(t, between(t, running, strings.NewReplacer(`"proxyServer"`, `"unheard"`), true))
	for _, bounds := range []network.Bounds{sealed.Bounds, network.WriteOnlyTo(func(string) error { return nil })} {
		_, err = deaf.NewContext(t.Context(), browser.ContextOptions{Bounds: bounds})
		explains(t, err, "does not use Crosscheck's proxy")
	}
}

func TestTheShimReplacesAConnectedBrowsersWebMCPThatLosesAHint(t *testing.T) {
	running := browsertest.Start(t, withWebMCP)
	version := running.Send("", "Browser.getVersion", "{}").Get("product").Str()
	older := strings.NewReplacer(version, "Chrome/150.0.0.0", `"consequential":true`, `"consequential":false`)
	b := connected(t, between(t, running, older, true))
	equal(t, b.Lacks(), "does not report that a tool is consequential")
	p := openIn(t, b, pages{"/": tool("pay", "() => 'paid'", "annotations: {consequentialHint: true}")},
		browser.ContextOptions{UseProfile: true})
	if pay := p.tool("pay"); pay.Route != witness.RouteShim || !pay.Hints.Consequential {
		t.Errorf("the tool is %+v", pay.Tool)
	}
}

func TestAddressesOfARunningBrowser(t *testing.T) {
	running := browsertest.Start(t)
	// The second serves no HTTP, as Chrome does when chrome://inspect has turned debugging on.
	hosted, socketOnly := between(t, running, strings.NewReplacer(), true), between(t, running, strings.NewReplacer(), false)
	for _, address := range []string{running.URL + "/", running.URL + "/json/version", running.Socket,
		hosted, socketOnly, "ws" + hosted[4:]} {
		if b := connected(t, address); !strings.Contains(b.Version(), "Chrome/") {
			t.Errorf("%s is %q", address, b.Version())
		}
	}
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "<html>")
	}))
	defer site.Close()
	closed := httptest.NewServer(nil)
	closed.Close()
	for address, phrase := range map[string]string{
		"9222": "no address of a browser", "ws" + running.URL[4:] + "/devtools/page/A": "one tab",
		hosted + "-but-wrong":                              "refused the connection (401)",
		"ws" + running.URL[4:] + "/devtools/browser/stale": "does not answer as", site.URL: "does not answer as",
		closed.URL + "?token=a-long-secret-token":      "cannot reach",
		"ws" + closed.URL[4:] + "/a-long-secret-token": "cannot reach",
	} {
		_, err := connectTo(t, address)
		if explains(t, err, phrase); err != nil && strings.Contains(problem.Sentence(err), "secret-token") {
			t.Errorf("the error shows the token: %v", err)
		}
	}
}
