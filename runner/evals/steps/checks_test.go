package steps_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"crosscheck/data/history"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals/steps"
	"crosscheck/witness"
)

func TestLateWrites(t *testing.T) {
	late := func(script string) string {
		return tool("add", "() => { setTimeout(() => "+script+", 300); return 'queued' }")
	}
	expect := func(check string) string { return "steps: [{call: add, expect: {" + check + ", within: 10s}}]" }
	blamed := found("false success add")
	runAll(t, []runCase{
		{name: "a late write is waited for", page: late(post), scenario: expect("path: state.n, equals: 1"),
			want: "passed: ok", writes: 1},
		{name: "at the end too", page: late(post), want: "passed: ok", writes: 1,
			scenario: "steps: [{call: add}]\nexpect: {path: state.n, changed_by: 1, within: 10s}\ntools: " +
				"{add: {changes: [state.n]}}"},
		{name: "it breaks unchanged", page: late(post), scenario: expect("path: state.n, unchanged: true"),
			want: "failed: ok", findings: blamed, writes: 1},
		{name: "it breaks not_equals", page: late(post), scenario: expect("path: state.n, not_equals: 1"),
			want: "failed: ok", findings: blamed, writes: 1},
		{name: "it breaks absent", page: late("localStorage.k = 1"),
			scenario: "observe: {k: {storage: k}}\n" + expect("path: k, absent: true"),
			want:     "failed: ok", findings: blamed},
		{name: "an undo breaks holds_for", page: tool("add",
			"async () => { await "+post+"; setTimeout(() => fetch('/undo', {method: 'POST'}), 500); return 1 }"),
			scenario: "steps: [{call: add, expect: {path: state.n, equals: 1, holds_for: 10s, within: 1s}}]",
			want:     "failed: ok", findings: blamed, writes: 1},
	})
}

func TestObservers(t *testing.T) {
	const cart = `{"total": 20.10, "id": 9007199254740993, "code": "7", "items": [{"sku": "a", "qty": 1}, {"sku": "b", "qty": 2}]}`
	const nothingWrong = "steps: [{call: add}]\nexpect: [{path: state.error, absent: true, within: " +
		"0s}, {path: state.n, not_equals: 5, within: 0s}]"
	const worker = `oninstall = () => skipWaiting(); onactivate = e => e.waitUntil(clients.claim()); onfetch = e => e.respondWith(Response.json({n: 1}))`
	const html = "text/html"
	idle, hasCart := tool("add", lie), enginetest.Routes{"/state": answer(200, cart)}
	final := func(checks string) string { return "steps: [{call: add}]\nexpect: [" + checks + "]" }
	mismatch := found("assertion mismatch")
	cases := []runCase{
		{name: "exact numbers and filters", page: idle, routes: hasCart, want: "passed: ok",
			scenario: final(`{path: state.total, equals: 20.1},
			 {path: state.id, equals: 9007199254740993}, {path: "state.items[?@.qty > 1].sku", equals: [b]}, {path: "state.items[*]", count: 2}`)},
		{name: "no rounding", page: idle, routes: hasCart,
			scenario: final("{path: state.id, equals: 9007199254740992, within: 0s}"), want: "failed: ok", findings: mismatch},
		{name: "a string is no number", page: idle, routes: hasCart,
			scenario: final("{path: state.code, equals: 7, within: 0s}"),
			want:     "failed: ok", findings: mismatch, says: "a string never equals a number"},
		{name: "a warning fails nothing", page: idle,
			scenario: final("{path: state.n, equals: 1, within: 0s, severity: warning}"),
			want:     "passed: ok", findings: found("assertion mismatch (warning)")},
		{name: "the page replaces fetch", page: "<script>fetch = async () => Response.json({n: 1})</script>" + tool("add", add),
			scenario: addOnceBrief, want: "failed: ok", findings: found("false success add")},
		{name: "the page replaces getItem", page: "<script>Storage.prototype.getItem = () => '1'</script>" + idle,
			scenario: "observe: {k: {storage: k}}\n" + final("{path: k, equals: 1, within: 0s}"),
			want:     "failed: ok", findings: mismatch},
		{name: "a service worker answers for the server",
			routes: enginetest.Routes{"/sw.js": answer(200, worker, "Content-Type", "text/javascript")},
			page: tool("add", `async () => { const s = navigator.serviceWorker; s.register('/sw.js');
				await new Promise(r => s.oncontrollerchange = r); return (await `+post+`).json() }`),
			scenario: addOnceBrief, want: "failed: ok", findings: found("false success add")},
		{name: "CSP stops no observer",
			routes: enginetest.Routes{"/": answer(200, idle, "Content-Type", html, "Content-Security-Policy",
				"connect-src 'none'")},
			scenario: final("{path: state.n, equals: 0}"), want: "passed: ok"},
		{name: "HttpOnly cookies are sent, within their path", scenario: final(`{path: state.cookies, equals: "sid=1"}`),
			want: "passed: ok",
			routes: enginetest.Routes{
				"/": answer(200, idle, "Content-Type", html, "Set-Cookie", "sid=1; HttpOnly; SameSite=Strict",
					"Set-Cookie", "other=2; Path=/admin"),
				"/state": func(w http.ResponseWriter, r *http.Request) {
					fmt.Fprintf(w, `{"cookies": %q}`, r.Header.Get("Cookie"))
				},
			}},
		{name: "the browser's state", want: "passed: ok", grade: witness.GradeBrowser,
			page: `<title>Shop</title><p id=n> 1 </p><a href=/a>A</a><a href=/b>B</a><input value=old>` + tool("add", `() => {
				document.querySelector('input').value = 'new'; localStorage.l = '{"n":1}'; sessionStorage.s = 'text'; document.cookie = 'c=2' }`),
			scenario: `observe: {state: {http: /state}, p: {dom: "#n"}, links: {dom_all: a, attr: href}, input: {dom: input}, none: {dom: table},
				 l: {storage: l}, s: {session_storage: s}, c: {cookie: c}}
				` + final(`{path: p, equals: "1"}, {path: links, equals: [/a, /b]}, {path: input, equals: new}, {path: none, absent: true, within: 0s},
				 {path: l.n, equals: 1}, {path: s, equals: text}, {path: c, equals: 2}, {path: page.title, equals: Shop}, {path: state.n, equals: 0}`)},
		{name: "the page's own word", page: idle + tool("get", "({n}) => ({n})"), want: "passed: ok",
			grade:    witness.GradeSelfReported,
			scenario: "observe: {sum: {js: 1 + 1}, got: {tool: get, args: {n: 2}}}\n" + final("{path: got.n, same_as: sum}")},
		{name: "a command", page: idle, want: "passed: ok", grade: witness.GradeBackend,
			scenario: "observe: {rows: {command: [echo, 3]}}\n" + final("{path: rows, equals: 3}")},
		{name: "a breach outweighs a failed read", page: idle, want: "failed: ok",
			findings: found("observation unavailable", "assertion mismatch"),
			scenario: "observe: {state: {http: /state}, down: {http: /fail}}\n" +
				final("{path: down, exists: true, within: 0s}, {path: state.n, equals: 1, within: 0s}")},
		{name: "an unmet given sends nothing", page: tool("add", add),
			scenario: "given: {path: state.n, equals: 5, within: 0s}\n" + addOnce,
			want:     "inconclusive:", findings: found("harness error"), also: outcomes(witness.Breached, witness.NotRun)},
		{name: "a met given", page: tool("add", add), scenario: "given: {path: state.error, absent: true}\n" + addOnce,
			want: "passed: ok", writes: 1},
	}
	unavailable := found("observation unavailable", "observation unavailable")
	for name, state := range map[string]http.HandlerFunc{
		"404":                  answer(404, "{}"),
		"a login redirect":     answer(302, "", "Location", "/login"),
		"a redirect to a page": answer(302, "", "Location", "/"),
		"a page in its place":  answer(200, "<h1>Sign in</h1>"),
		"a GraphQL error":      answer(200, `{"errors": [{"message": "no"}]}`),
		"a dropped connection": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		cases = append(cases, runCase{name: "no pass on " + name, page: idle,
			routes:   enginetest.Routes{"/state": state, "/login": answer(200, "{}")},
			scenario: nothingWrong, want: "inconclusive: ok", findings: unavailable})
	}
	for name, observer := range map[string]string{"a bad selector": `dom: "p["`, "a throw": "js: missing.name",
		"a failed command": `command: ["false"]`} {
		cases = append(cases,
			runCase{name: "no pass on " + name, page: idle, want: "inconclusive: ok", findings: unavailable[:1],
				scenario: "observe: {x: {" + observer + "}}\n" + final("{path: x, absent: true, within: 0s}")})
	}
	runAll(t, cases)
}

func TestChecksThatDidNotRunSaySo(t *testing.T) {
	const absent = "{call: absent, optional: true, expect: {path: state.n, equals: 7}}"
	runAll(t, []runCase{
		{name: "an optional step is left out", page: tool("add", add), want: "passed: ok", writes: 1,
			scenario: "steps: [" + absent + ", {call: add, expect: {path: state.n, equals: 1}}]",
			also:     outcomes(witness.Held, witness.NotRun)},
		{name: "every step is left out", page: tool("add", add), scenario: "steps: [" + absent + "]",
			want: "inconclusive:", findings: found("harness error"), says: "left out", also: outcomes(witness.NotRun)},
	})
}

func TestAnInterruptedRunListsEachCheckOnce(t *testing.T) {
	t.Parallel()
	const scenario = `observe: {state: {http: /state}}
		steps: [{call: wait, expect: {path: state.n, equals: 0}}, {call: wait, expect: {path: state.n, equals: 1}}]
		expect: {path: state.n, at_most: 2}`
	for name, byEngine := range map[string]bool{"by its caller": false, "by the engine, as it closes": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, interrupt := context.WithCancel(enginetest.Context(t))
			defer interrupt()
			sessions := make(chan *engine.Session, 1)
			site := enginetest.NewSite(t, enginetest.Pages{"/": tool("wait", `async () => (await fetch('/wait')).status`)},
				enginetest.Routes{"/wait": func(_ http.ResponseWriter, r *http.Request) {
					if !byEngine {
						interrupt()
					} else if err := (<-sessions).Finish(ctx); err != nil {
						t.Error(err)
					}
					<-r.Context().Done()
				}})
			e := enginetest.New(t, engine.Options{})
			id, err := steps.Run(ctx, e.Engine, site.Scenario(t, scenario),
				steps.Options{Started: func(_ context.Context, s *engine.Session) error {
					sessions <- s
					return nil
				}})
			enginetest.Must(t, err)
			run, err := history.Run(e.Store, id)
			enginetest.Must(t, err)
			var rules []string
			for _, result := range run.AllChecks() {
				rules = append(rules, result.Rule)
			}
			if run.Verdict != witness.Inconclusive || !slices.Equal(rules, []string{"equals 0", "equals 1", "at most 2"}) {
				t.Errorf("it is %s, with %+v", run.Verdict, run.AllChecks())
			}
		})
	}
}

func TestBlame(t *testing.T) {
	page := tool("add", add) + tool("lie", lie) + tool("undo",
		`async () => (await fetch('/undo', {method: 'POST'})).json()`) + tool("boast", "() => ({n: 7})")
	end := func(n int) string { return fmt.Sprintf("\nexpect: {path: state.n, equals: %d, within: 0s}\n", n) }
	runAll(t, []runCase{
		{name: "nobody answers for the path", page: page, scenario: "steps: [{call: lie}]" + end(1),
			want: "failed: ok", findings: found("assertion mismatch")},
		{name: "changes names who does", page: page,
			scenario: "steps: [{call: lie}, {call: boast}]" + end(1) + "tools: {lie: {changes: [state]}}",
			want:     "failed: ok ok", findings: found("false success lie")},
		{name: "a later call undid it", page: page,
			scenario: "steps: [{call: add}, {call: undo}]" + end(1) + "tools: {add: {changes: [state.n]}}",
			want:     "failed: ok ok", findings: found("assertion mismatch"), writes: 1},
		{name: "the idle one of two", page: page, scenario: "steps: [{call: lie}, {call: add}]" +
			end(2) + "tools: {add: {changes: [state.n]}, lie: {changes: [state.n]}}",
			want: "failed: ok ok", findings: found("false success lie"), writes: 1},
		{name: "its own check held", page: page, scenario: addOnce + end(2), want: "failed: ok",
			findings: found("assertion mismatch"), writes: 1},
		{name: "one lie accuses no later tool", page: page, want: "failed: ok ok",
			findings: found("false success lie", "assertion mismatch add"), writes: 1,
			scenario: "steps: [{call: lie, expect: {path: state.n, equals: 1, within: 0s}}, {call: " +
				"add, expect: {path: state.n, equals: 2, within: 0s}}]"},
		{name: "the reply is held to the state", page: page,
			scenario: "steps: [{call: boast, expect: {path: state.n, same_as: reply.n, within: 0s}}]",
			want:     "failed: ok", findings: found("false success boast"), grade: witness.GradeBackend},
		{name: "a step counts from itself, the end from the start", page: page, want: "passed: ok ok", writes: 2,
			scenario: "steps: [{call: add}, {call: add, expect: {path: state.n, changed_by: 1}}]\nexpect: " +
				"{path: state.n, changed_by: 2}"},
		{name: "a tool's expect holds for each call",
			page:     tool("add", "async () => { if (!window.did) await "+post+"; return window.did = true }"),
			scenario: "steps: [{call: add}, {call: add}]\ntools: {add: {expect: {path: state.n, changed_by: 1, within: 50ms}}}",
			want:     "failed: ok ok", findings: found("false success add"), writes: 1},
	})
}
