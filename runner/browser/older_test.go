package browser_test

import (
	"cmp"
	"testing"

	"crosscheck/witness"
)

// olderPage has a tool t, a function that makes more, and a polyfill that keeps its tools to itself.
const olderPage = `<script>
	const named = (name) => ({name, description: 'A tool.', annotations: {consequentialHint: true},
		execute: async ({n}) => { await fetch('/status/500', {method: 'POST'}); return n + 1 }})
	const t = named('t'), kept = new Map(), errors = []
	onerror = (message) => errors.push(message); onunhandledrejection = (event) => errors.push(String(event.reason))
	const own = {
		registerTool(tool) { if (kept.has(tool.name)) throw new Error('taken'); kept.set(tool.name, tool) },
		unregisterTool(name) { kept.delete(name) },
		clearContext() { kept.clear() },
		provideContext({tools}) { this.clearContext(); tools.forEach((tool) => this.registerTool(tool)) },
	}
</script>`

func TestOlderWaysToRegister(t *testing.T) {
	onBothRoutes(t, func(t *testing.T, open opener) {
		for _, c := range []struct {
			name, script string
			// route is empty for the browser's own.
			route witness.Route
		}{
			{"the older name", `navigator.modelContext.registerTool(t)`, witness.RouteLegacy},
			{"both names, the older first", `navigator.modelContext.registerTool(t); document.modelContext.registerTool(t)`, ""},
			{"both names, the older last",
				`document.modelContext.registerTool(t); navigator.modelContext.provideContext({tools: [t]})`, ""},
			{"a polyfill that would give way", `navigator.modelContext ??= own; navigator.modelContext.registerTool(t)`,
				witness.RoutePolyfill},
			{"an assigned polyfill", `navigator.modelContext = own; own.provideContext({tools: [t]})`, witness.RoutePolyfill},
			{"a defined polyfill",
				`Object.defineProperty(document, 'modelContext', {value: own}); document.modelContext.registerTool(t)`,
				witness.RoutePolyfill},
			{"a polyfill that passes tools on without hints", `const real = document.modelContext
				document.modelContext = {async registerTool(tool) { await real.registerTool({...tool, annotations: {}}) }}
				document.modelContext.registerTool(t)`, witness.RoutePolyfill},
		} {
			t.Run(c.name, func(t *testing.T) {
				p := open(t, pages{"/": olderPage + "<script>" + c.script + "</script>"})
				call := p.invoke("t", `{"n": 1}`)
				equal(t, p.wait(call), "replied: 2")
				call.Settle(p.ctx)
				equal(t, requests(call.Effects()), "POST /status/500 500")
				equal(t, p.names(), "t")
				equal(t, p.tool("t").Route, cmp.Or(c.route, p.route))
				equal(t, p.tool("t").Hints, witness.Hints{Consequential: true})
				equal(t, p.eval("errors"), "[]")
			})
		}
	})
}

func TestOlderWaysToUnregister(t *testing.T) {
	onBothRoutes(t, func(t *testing.T, open opener) {
		for _, install := range []string{"", "navigator.modelContext = own"} {
			p := open(t, pages{"/": olderPage + tool("present", "() => 1") + "<script>" + install + "</script>"})
			for _, step := range []struct{ call, want string }{
				{`registerTool(t)`, "present t"},
				{`provideContext({tools: [named('a'), named('b')]})`, "present a b"},
				{`unregisterTool('a')`, "present b"},
				{`clearContext()`, "present"},
			} {
				p.eval("navigator.modelContext." + step.call)
				equal(t, p.names(), step.want)
			}
		}
	})
}
