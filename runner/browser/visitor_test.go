package browser_test

import (
	"net/http"
	"strings"
	"testing"

	"crosscheck/runner/browser"
	"crosscheck/runner/browser/browsertest"
	"crosscheck/witness"
)

func TestTheStandInGivesWayToAPagesOwn(t *testing.T) {
	const install = `navigator.modelContext = own; window.installed = true`
	const use = `navigator.modelContext.registerTool(t)`
	for script, want := range map[string]witness.Route{
		`if (!navigator.modelContext) { ` + install + ` } ` +
			use: witness.RoutePolyfill,
		`if (!('modelContext' in navigator)) { ` + install + ` } ` +
			use: witness.RoutePolyfill,
		`const has = () => !!navigator.modelContext; if (!has()) { ` + install + ` } ` +
			use: witness.RoutePolyfill,
		`if (typeof navigator.modelContext === 'undefined') setUp(); ` +
			use: witness.RoutePolyfill,
		`"modelContext"in navigator||setUp();` +
			use: witness.RoutePolyfill,
		`(async () => { if (!navigator.modelContext) await import('/own.js'); ` + use +
			` })()`: witness.RoutePolyfill,
		`function put() { ` + install + ` } (() => { if (navigator.modelContext) return; put() })(); ` +
			use: witness.RoutePolyfill,
		`const {modelContext} = navigator; if (!modelContext) { ` + install + ` } ` +
			use: witness.RoutePolyfill,
		`const key = 'modelContext'; if (!navigator[key]) { ` + install + ` } ` +
			use: witness.RoutePolyfill,
		`(async () => { const has = !!navigator.modelContext; if (!has) await import('/own.js'); ` +
			use + ` })()`: witness.RoutePolyfill,
		`(async () => { if (navigator.modelContext) {} else { await import('/own.js') } ` + use +
			` })()`: witness.RoutePolyfill,
		`const {modelContext} = navigator; modelContext?.registerTool(t)`: witness.RouteLegacy,
		`const has = !!navigator.modelContext; if (has) import('/none.js').then(() => ` + use +
			`)`: witness.RouteLegacy,
		`if ('modelContext' in navigator) ` +
			use: witness.RouteLegacy,
		`(() => { if (!navigator.modelContext) { console.log('none'); return } ` + use +
			` })()`: witness.RouteLegacy,
		`if (!navigator.modelContext) console.log('none'); else ` +
			use: witness.RouteLegacy,
		`const api = navigator.modelContext ?? null; api?.registerTool(t)`:                 witness.RouteLegacy,
		`const api = navigator.modelContext ?? document.modelContext; api.registerTool(t)`: witness.RouteNative,
	} {
		for _, tag := range []string{"<script>" + script + "</script>", "<script src=/app.js></script>"} {
			t.Run(tag, func(t *testing.T) {
				site := browsertest.Serve(t,
					pages{"/": olderPage + "<script>function setUp() { " + install + " }</script>" + tag},
					http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
						w.Header().Set("Content-Type", "text/javascript")
						_, _ = w.Write([]byte(map[string]string{"/app.js": script, "/own.js": install}[r.URL.Path]))
					}))
				p := blank(t, browsertest.Shared(t), nil, browser.ContextOptions{})
				p.ok(p.Navigate(p.ctx, site))
				if got := p.tool("t").Route; got != want {
					t.Errorf("%s: the route is %s, want %s", script, got, want)
				}
				equal(t, p.eval("!!window.installed") == "true", want == witness.RoutePolyfill)
				equal(t, p.eval("errors"), "[]")
			})
		}
	}
}

func TestTheDebuggingHint(t *testing.T) {
	onBothRoutes(t, func(t *testing.T, open opener) {
		p := open(t, pages{"/": tool("dump", "() => 1", "annotations: {debugging: true}")})
		equal(t, p.tool("dump").Hints, witness.Hints{Debugging: true})
	})
}

func TestSurveyHasTokensAndFailedScripts(t *testing.T) {
	site := browsertest.Serve(t, nil, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/gone.js" {
			http.NotFound(w, r)
			return
		}
		w.Header()["Origin-Trial"] = []string{`a, "b"`, "c"}
		w.Header().Set("Content-Type", "text/html")
		_, _ = w.Write([]byte(
			`<meta http-equiv=Origin-Trial content=d><script src=/gone.js></script><script type=module src=/app.js></script>`))
	}))
	p := blank(t, browsertest.Shared(t), nil, browser.ContextOptions{})
	p.ok(p.Navigate(p.ctx, site))
	page, err := p.Survey(p.ctx)
	p.ok(err)
	equal(t, strings.Join(page.TrialTokens, " "), "a b c d")
	explains(t, p.WhyNoTools(p.ctx), "/app.js (the server sent HTML)")
	explains(t, p.WhyNoTools(p.ctx), "/gone.js (404 Not Found)")
}
