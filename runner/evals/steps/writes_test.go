package steps_test

import (
	"net/http"
	"sync/atomic"
	"testing"

	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals/steps"
	"crosscheck/witness"
)

func saving(script string) string {
	return tool("save", "async () => { "+script+"; return {success: true} }")
}

const saveOnce = "steps: [{call: save}]"

func TestAFailedWriteNeedsNoScenario(t *testing.T) {
	const save, fail = `fetch('/save', {method: 'POST'})`, `fetch('/fail', {method: 'POST'})`
	accused, warned := found("false success save"), found("false success save (warning)")
	answers := func(status int, body string, headers ...string) enginetest.Routes {
		return enginetest.Routes{"/save": answer(status, body, append(headers, "Content-Type", "application/json")...)}
	}
	failsUntil := func(try int32) enginetest.Routes {
		var tries atomic.Int32
		return enginetest.Routes{"/save": func(w http.ResponseWriter, _ *http.Request) {
			if tries.Add(1) < try {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
		}}
	}
	const retrying = "const again = async () => (await " + save + ").ok || setTimeout(again, 100); "
	cases := []runCase{
		{name: "no connection", page: saving("await " + save + ".catch(() => {})"), want: "failed: ok", findings: accused,
			routes: enginetest.Routes{"/save": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }}},
		{name: "a body that says so", page: saving("await " + save), routes: answers(200, `{"success": false, "error": "full"}`),
			want: "failed: ok", findings: accused, says: "full"},
		{name: "an unread body that may not be cached", page: saving("await " + save), want: "failed: ok", findings: accused,
			routes: answers(200, `{"ok": false}`, "Cache-Control", "no-store")},
		{name: "a mutation's user errors", page: saving("await " + save), want: "failed: ok", findings: accused,
			routes: answers(200, `{"data": {"add": {"userErrors": [{"message": "sold out"}]}}}`)},
		{name: "a stored row whose status is failed", page: saving("await " + save),
			routes: answers(200, `{"id": 4, "status": "failed"}`), want: "passed: ok"},
		{name: "a GraphQL query", want: "passed: ok", routes: answers(200, `{"errors": [{"message": "no"}]}`),
			page: saving(`await fetch('/save', {method: 'POST', body: '{"query": "{ n }"}'})`)},
		{name: "XHR", page: saving(`const x = new XMLHttpRequest(); x.open('PUT', '/fail'); x.send()`),
			want: "failed: ok", findings: accused},
		{name: "a timer's, run forward at the end",
			page: saving("document.title = 'Saved'; setTimeout(() => " + fail + ", 3000)"),
			want: "failed: ok", findings: accused},
		{name: "a timer's, during the next call", page: saving("document.title = 'Saved'; setTimeout(() => "+fail+", 200)") +
			tool("wait", "() => new Promise((done) => setTimeout(done, 600))"),
			scenario: "steps: [{call: save}, {call: wait}]", want: "failed: ok ok", findings: accused},
		{name: "a retry by a timer", page: saving("if (!(await " + save + ").ok) setTimeout(() => " + save + ", 300)"),
			routes: failsUntil(2), want: "passed: ok"},
		{name: "retries at a fixed delay", routes: failsUntil(6), want: "passed: ok",
			page: saving("const again = async () => (await " + save + ").ok || setTimeout(again, 50); again()")},
		{name: "retries that start after the result", routes: failsUntil(8), want: "passed: ok",
			page: saving(retrying + "document.title = 'Saved'; setTimeout(again, 300)")},
		{name: "retries that start after the result and give up", routes: failsUntil(100), want: "failed: ok", findings: accused,
			page: saving("let n = 0; const again = async () => (await " + save + ").ok || ++n < 6 && setTimeout(again, 100); " +
				"document.title = 'Saved'; setTimeout(again, 300)")},
		{name: "another row is no retry",
			page:   saving(`for (const body of ['milk', 'eggs']) await fetch('/save', {method: 'POST', body})`),
			routes: failsUntil(2), want: "passed: ok", findings: warned},
		{name: "a redirect is no success", page: saving("await " + save), routes: answers(307, "", "Location", "/fail"),
			want: "failed: ok", findings: accused},
		{name: "a write that the page gives up",
			page:   saving(`await fetch('/save', {method: 'POST', signal: AbortSignal.timeout(500)}).catch(() => {})`),
			routes: enginetest.Routes{"/save": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }},
			want:   "passed: ok", findings: found("outcome unknown save (warning)")},
		{name: "a list of errors", page: saving("await " + save), routes: answers(200, `{"errors": ["Title is blank"]}`),
			want: "failed: ok", findings: accused},
		{name: "an API on another site", page: saving(`await fetch('$OTHER/fail', {method: 'POST'}).catch(() => {})`),
			want: "failed: ok", findings: accused},
		{name: "the page's own poll", want: "passed: ok",
			page: "<script>(async function poll() { await " + fail +
				"; setTimeout(poll, 100 + 200 * Math.random()) })()</script>" +
				saving("await new Promise((done) => setTimeout(done, 900))")},
		{name: "a watchdog is not run forward", want: "passed: ok",
			page: saving(`document.title = 'Busy'; const dog = setTimeout(() => ` + fail + `, 4000);
			let n = 0; const poll = setInterval(() => ++n > 2 && (clearTimeout(dog), clearInterval(poll)), 100)`)},
		{name: "analytics",
			page: saving(`await fetch('/api/analytics', {method: 'POST'}); fetch('/events', {method: 'POST'})`),
			want: "passed: ok"},
		{name: "a tool that is about events", page: tool("add_event", `() => { fetch('/events', {method: 'POST'}) }`),
			scenario: "steps: [{call: add_event}]", want: "failed: ok", findings: found("false success add_event")},
		{name: "a DELETE of what is gone", page: saving(`await fetch('/gone', {method: 'DELETE'})`),
			want: "passed: ok", findings: warned},
		{name: "a conflict", page: saving("await " + save), routes: answers(409, "{}"), want: "passed: ok", findings: warned},
		{name: "a side request", page: saving("await " + post + "; await " + fail), want: "passed: ok",
			findings: warned, writes: 1},
		{name: "a refusal in words",
			page: tool("save", "async () => (await "+fail+").ok ? 'Saved' : 'Sorry, it could not be saved'"),
			want: "passed: ok", findings: warned},
		{name: "an uncaught exception", page: saving("setTimeout(() => missing.name)"), want: "passed: ok",
			findings: found("tool execution error save (warning)"), says: "missing is not defined"},
		{name: "the page's own exception", want: "passed: ok",
			page: "<script>setInterval(() => missing.name, 20)</script>" +
				saving("await new Promise((done) => setTimeout(done, 100))")},
		{name: "a form that the server refuses",
			page:   `<form toolname=save tooldescription=Save toolautosubmit method=post action=/save><input name=a></form>`,
			routes: enginetest.Routes{"/save": answer(422, "<p>No", "Content-Type", "text/html")}, want: "failed: error",
			findings: found("tool execution error save"), says: "422"},
		{name: "a backend shows that it landed", page: saving("await fetch('/add'); await " + fail),
			writes: 1, want: "passed: ok",
			scenario: "steps: [{call: save, expect: {path: state.n, equals: 1}}]", findings: found("false success save (info)")},
		{name: "a backend check that held before shows nothing", page: saving("await " + fail),
			want: "failed: ok", findings: accused,
			scenario: "steps: [{call: save, expect: {path: state.n, equals: 0}}]"},
	}
	for i := range cases {
		if cases[i].scenario == "" {
			cases[i].scenario = saveOnce
		}
	}
	runAll(t, cases)
}

func TestAWarningFailsAStrictRun(t *testing.T) {
	t.Parallel()
	site := enginetest.NewSite(t, enginetest.Pages{"/": saving(`await fetch('/gone', {method: 'DELETE'})`)}, nil)
	run := enginetest.New(t, engine.Options{Strict: true}).Run(t, site.Scenario(t, saveOnce),
		steps.Options{Actor: witness.System})
	if run.Verdict != witness.Failed {
		t.Errorf("the run is %s with %+v", run.Verdict, run.Findings)
	}
}
