package steps_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/witness/report"
)

func TestPages(t *testing.T) {
	const leave = "() => { location.href = '/two'; return new Promise(() => {}) }"
	two := enginetest.Pages{"/two": tool("add", add)}
	then := func(script string) string { return tool("go", "() => { "+script+"; return 'going' }") }
	const goAndAdd = "steps: [{call: go}, {call: add, expect: {path: state.n, equals: 1}}]"
	runAll(t, []runCase{
		{name: "the next page's tool", page: then("location.href = '/two'") + tool("add", lie),
			pages: two, scenario: goAndAdd, want: "passed: ok ok", writes: 1},
		{name: "a history route", page: then("history.pushState({}, '', '/cart')") + tool("add", add),
			scenario: goAndAdd, want: "passed: ok ok", writes: 1},
		{name: "a reload", page: then("location.reload()") + tool("add", add), scenario: goAndAdd,
			want: "passed: ok ok", writes: 1},
		{name: "a popup's tool", page: then("open('/two')"), pages: two, scenario: goAndAdd, want: "passed: ok ok", writes: 1},
		{name: "a popup with the same tool", page: then("open('/two')") + tool("add", add),
			pages:    enginetest.Pages{"/two": tool("add", lie)},
			scenario: goAndAdd, want: "passed: ok ok", writes: 1},
		{name: "a tool that navigates a frame",
			page: "<iframe src=/state></iframe>" + then("frames[0].location = '/two'"), pages: two,
			scenario: "steps: [{call: go, expect: {path: reply, equals: going}}]", want: "passed: ok"},
		{name: "a cross-site frame", page: `<iframe allow=tools src="$OTHER/two"></iframe>`, pages: two,
			scenario: addOnce, want: "passed: ok", writes: 1},
		{name: "a frame with the same tool", page: `<iframe src=/two></iframe>` + tool("add", add),
			pages:    enginetest.Pages{"/two": tool("add", lie)},
			scenario: addOnce, want: "passed: ok", writes: 1},
		{name: "a late tool",
			page: "<script>setTimeout(() => document.modelContext.registerTool({name: 'add', " +
				"description: 'Late.', execute: " + add + "}), 300)</script>",
			scenario: addOnce, want: "passed: ok", writes: 1},
		{name: "leaving without a reply says nothing", page: tool("go", leave), pages: two, scenario: "steps: [{call: go}]",
			want: "inconclusive: unknown", findings: found("outcome unknown go (warning)", "outcome unknown go")},
		{name: "a check settles that", page: tool("go", leave), pages: two,
			scenario: "steps: [{call: go}]\nexpect: {path: page.url, contains: /two}",
			want:     "passed: unknown", findings: found("outcome unknown go (warning)")},
		{name: "and it is no false success", page: tool("add", leave), pages: two, scenario: addOnceBrief,
			want: "failed: unknown", findings: found("outcome unknown add (warning)", "assertion mismatch add")},
		{name: "the page's own call", scenario: "steps: [{call: go, expect: {path: state.n, equals: 1}}]",
			want: "passed: ok", writes: 1,
			page: tool("add", add, enginetest.Consequential) + tool("go", `async () => { const c = document.modelContext;
				await c.executeTool((await c.getTools()).find(t => t.name == 'add'), {}); return 'mine' }`),
			also: func(t *testing.T, run report.Run) {
				if len(run.PageCalls) != 1 || run.PageCalls[0].Tool != "add" || run.Calls[0].Reply.Str() != "mine" {
					t.Errorf("the page's calls are %+v, and ours said %s", run.PageCalls, run.Calls[0].Reply)
				}
			}},
		{name: "a page for the older API", page: "<script>navigator.modelContext?.registerTool({})</script>",
			want: "inconclusive:", findings: found("harness error")},
	})
}

func TestFormsAndDialogs(t *testing.T) {
	form := func(attributes string) string {
		return `<form toolname=add tooldescription=Adds. method=post ` + attributes +
			`><input name=guest><button>Go</button></form>`
	}
	asks := tool("add", "async () => { if (!confirm('Sure?')) return {success: false}; await "+post+"; return {success: true} }")
	const approve = "steps: [{call: add, decision: approve, expect: {path: state.n, equals: 1}}]"
	const deny = "steps: [{call: add, decision: deny, expect: {path: state.n, unchanged: true, within: 50ms}}]"
	runAll(t, []runCase{
		{name: "autosubmit", page: form("action=/add toolautosubmit"), scenario: addOnce, want: "passed: ok", writes: 1},
		{name: "autosubmit that stores nothing", page: form("action=/state toolautosubmit"),
			scenario: addOnceBrief, want: "failed: ok", findings: found("false success add")},
		{name: "a form waits", page: form("action=/add"), want: "passed: awaiting_submit",
			scenario: "observe: {guest: {dom: input}}\nsteps: [{call: add, args: {guest: Zoë}, expect: " +
				"{path: guest, equals: Zoë}}]"},
		{name: "a waiting form is not accused", page: form("action=/add"), scenario: addOnceBrief,
			want: "inconclusive: awaiting_submit", findings: found("harness error add")},
		{name: "a scripted submit", page: form("action=/add"), scripted: true, scenario: approve, want: "passed: ok", writes: 1},
		{name: "a submit that is denied", page: form("action=/add"), scripted: true, scenario: deny,
			want: "passed: awaiting_submit"},
		{name: "an alert is dismissed", page: tool("add", "async () => { alert('Hi'); await "+post+" }"),
			scenario: addOnce, want: "passed: ok", writes: 1,
			also: func(t *testing.T, run report.Run) {
				if dialogs := run.Calls[0].Dialogs; len(dialogs) != 1 || dialogs[0].Message != "Hi" {
					t.Errorf("the dialogs are %v", dialogs)
				}
			}},
		{name: "a confirm with nobody to ask", page: asks, scenario: addOnce, want: "inconclusive: error",
			findings: found("harness error add", "harness error add (warning)")},
		{name: "an approved confirm", page: asks, scripted: true, scenario: approve, want: "passed: ok", writes: 1},
		{name: "a denied confirm is no tool's error", page: asks, scripted: true, scenario: deny, want: "passed: error"},
		{name: "a confirm that is ignored", page: tool("add", "async () => { confirm('Sure?'); await "+post+" }"),
			scripted: true, scenario: deny,
			want: "failed: ok", findings: found("assertion mismatch add"), writes: 1},
	})
}

func TestCommandsNeedTheirFlag(t *testing.T) {
	t.Parallel()
	mark := filepath.Join(t.TempDir(), "ran")
	runCase{page: tool("add", add), scenario: "observe: {x: {command: [touch, '" + mark + "']}}\nsteps: [{call: add}]",
		want: "inconclusive:", findings: found("observation unavailable")}.run(t, enginetest.New(t, engine.Options{}))
	if _, err := os.Stat(mark); err == nil {
		t.Error("the command ran")
	}
}

func TestSecretsStayOutOfTheLedger(t *testing.T) {
	t.Parallel()
	const password, cookie, token, card = "correct-horse-battery", "c00k1e5e55i0nvalue", "t0k3nfr0mthebackend", "4242424242424242"
	page := tool("add",
		`async a => { localStorage.note = a.note; console.error('bad ' + a.password); await fetch('/fail?k=' + a.note, {method: 'POST'});
		return 'welcome ' + [a.password, a.note, a.card_number, document.cookie, (await (await fetch('/state')).json()).token].join(' ') }`)
	e := enginetest.New(t, engine.Options{})
	runCase{
		routes: enginetest.Routes{
			"/":      answer(200, page, "Content-Type", "text/html", "Set-Cookie", "sid="+cookie),
			"/state": answer(200, `{"token": "`+token+`"}`),
		},
		scenario: `steps:
			- call: add
			  args: {password: ` + password + `, card_number: "` + card + `", note: "${env:NOTE}"}
			  expect: [{path: reply, contains: "${env:NOTE}"}, {path: state.token, equals: other, within: 0s}]`,
		want: "failed: ok", findings: found("false success add", "false success add"),
	}.run(t, e)
	files, _ := filepath.Glob(filepath.Join(e.Home, "ledger.db*"))
	var stored []byte
	for _, file := range files {
		data, err := os.ReadFile(file)
		enginetest.Must(t, err)
		stored = append(stored, data...)
	}
	if !bytes.Contains(stored, []byte("welcome")) {
		t.Fatal("the reply is not in the ledger's files")
	}
	for _, secret := range []string{password, cookie, token, card, enginetest.Secret("NOTE")} {
		if i := bytes.Index(stored, []byte(secret)); i >= 0 {
			t.Errorf("the ledger holds %q", stored[max(0, i-80):i+len(secret)])
		}
	}
}
