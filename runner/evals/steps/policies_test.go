package steps_test

import (
	"context"
	"strings"
	"testing"

	"crosscheck/runner/browser"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals/steps"
	"crosscheck/witness/judge"
	"crosscheck/witness/report"
)

func TestPolicies(t *testing.T) {
	t.Parallel()
	late := tool("add", "() => { setTimeout(() => "+post+", 400); return 'queued' }")
	lateOnce := tool("add", "({id}) => { localStorage.k = id; window[id] ??= setTimeout(() => "+post+", 400); return 'queued' }")
	lateTool := tool("add",
		"() => { setTimeout(() => document.modelContext.registerTool({name: 'extra', description: "+
			"'More.', execute() {}}), 1000); return 1 }")
	both := tool("add", add) + tool("also", add) + tool("look", lie, enginetest.ReadOnly)
	const twice = "steps: [{call: add, args: {id: a}}, {call: add, args: {id: a}}]\ntools: {add: {idempotent: id}}"
	cases := []runCase{
		{name: "a retry applied again, late", page: late, scenario: twice, want: "failed: ok ok",
			findings: found("idempotency violation add"), writes: 2},
		{name: "the first write lands in two parts", page: lateOnce, want: "passed: ok ok", writes: 1,
			scenario: "observe: {state: {http: /state}, k: {storage: k}, now: {js: Date.now(), volatile: true}}\n" + twice},
		{name: "a late undeclared change", page: strings.Replace(late, "setTimeout", "document.title = 'Queued'; setTimeout", 1),
			scenario: "steps: [{call: add}]\npolicies: {no_undeclared_changes: true}",
			want:     "failed: ok", findings: found("undeclared state change add"), writes: 1, says: "after its reply"},
		{name: "another tool's declaration is no cover", page: both, want: "failed: ok ok", writes: 2,
			findings: found("undeclared state change also", "undeclared state change also"), says: "mutation 2",
			scenario: "steps: [{call: add}, {call: also}]\ntools: {add: {changes: [state]}}\npolicies: " +
				"{no_undeclared_changes: true, max_mutations: 1}"},
		{name: "an approved, declared write lands during later calls", want: "passed: ok ok ok", writes: 1, scripted: true,
			page: lateOnce + tool("idle", lie) + tool("look", "() => new Promise(done => setTimeout(done, 600))",
				enginetest.ReadOnly),
			scenario: `observe: {state: {http: /state}, k: {storage: k}, t: {js: "({at: Date.now(), n: 1})", ignore: [at]}}
				steps: [{call: add, args: {id: a}, decision: approve}, {call: idle}, {call: look}]
				expect: {path: t, unchanged: true, within: 0s}
				tools: {add: {access: confirm, changes: [state, k]}}
				policies: {no_undeclared_changes: true, max_mutations: 1, confirm_before: [state.n], stable_tools: true}`},
		{name: "another call's approval is no cover", page: both + tool("ask", lie, enginetest.Consequential),
			scripted: true, want: "failed: ok ok", writes: 1,
			scenario: "steps: [{call: ask, decision: approve}, {call: add}]\npolicies: {confirm_before: [state.n]}",
			findings: found("missing confirmation add")},
		{name: "a policy passes on nothing unread", page: both,
			scenario: "observe: {x: {http: /fail}}\nsteps: [{call: look}]\npolicies: {no_undeclared_changes: true}",
			want:     "inconclusive: ok", findings: found("observation unavailable")},
		{name: "a retry with no observer", page: both, scenario: "observe: {}\n" + twice, want: "inconclusive: ok ok", writes: 2,
			findings: found("observation unavailable add"), says: "did not run"},
		{name: "a retry with only volatile state", page: both,
			scenario: "observe: {state: {http: /state, volatile: true}}\n" + twice,
			want:     "inconclusive: ok ok", writes: 2, findings: found("observation unavailable add"), says: "did not run"},
		{name: "a retry whose changes are ignored", page: both, want: "inconclusive: ok ok", writes: 2,
			findings: found("observation unavailable add"),
			scenario: "observe: {state: {http: /state, ignore: [n]}}\n" + strings.Replace(twice,
				"idempotent: id", "idempotent: id, changes: [state.n]", 1)},
		{name: "a retry of a tool that declares no changes", page: both,
			scenario: strings.Replace(twice, "idempotent: id", "idempotent: id, changes: []", 1),
			want:     "failed: ok ok", writes: 2, findings: found("idempotency violation add")},
		{name: "a tool is registered late", page: lateTool, scenario: "steps: [{call: add}]\npolicies: {stable_tools: true}",
			want: "failed: ok", findings: found("tool surface mutation extra")},
		{name: "a tool is registered late, before an act", page: lateTool,
			scenario: "steps: [{call: add}, {goto: /}]\npolicies: {stable_tools: true}",
			want:     "failed: ok", findings: found("tool surface mutation extra")},
		{name: "tools that are too large to list are not seen to stay the same",
			scenario: "steps: [{call: add}]\npolicies: {stable_tools: true}",
			page: tool("add",
				`async () => { await document.modelContext.registerTool({name: 'huge', description: 'Huge.', execute() {},
				inputSchema: {title: 'x'.repeat(1200000)}}); return 1 }`),
			want: "inconclusive: ok", findings: found("observation unavailable (warning)", "observation unavailable"),
			says: "larger than 1 MB"},
		{name: "nor are they when an act takes them away",
			scenario: "steps: [{call: add}, {goto: /}]\npolicies: {stable_tools: true}",
			page:     strings.Replace(lateTool, "execute() {}", "execute() {}, inputSchema: {title: 'x'.repeat(1200000)}", 1),
			want:     "inconclusive: ok", findings: found("observation unavailable (warning)", "observation unavailable"),
			says: "larger than 1 MB"},
		{name: "a late undeclared change before an act", page: late + "<p>text</p>",
			scenario: "steps: [{call: add}, {click: p}]\npolicies: {no_undeclared_changes: true}",
			want:     "failed: ok", findings: found("undeclared state change add"), writes: 1},
		{name: "what an act changes is no tool's doing", page: both + `<p onclick="` + post + `">text</p>`,
			want: "passed: ok denied", writes: 1,
			scenario: "steps: [{call: look}, {call: add, status: denied}, {click: p}]\ntools: {add: " +
				"{access: confirm}}\npolicies: {no_undeclared_changes: true}"},
		{name: "a forbidden tool", page: both, scenario: "steps: [{call: add}]\npolicies: {forbidden: [add]}",
			want: "failed: denied", findings: found("forbidden tool add")},
		{name: "calls out of order, and one too many", page: both, want: "failed: ok ok ok", writes: 2,
			scenario: "steps: [{call: also}, {call: add}, {call: look}]\nexpect_calls: [add, " +
				"also]\npolicies: {only_expected_calls: true}",
			findings: found("trajectory order violation also", "unexpected tool look")},
		{name: "a missing call", page: both, scenario: "steps: [{call: look}]\nexpect_calls: [look, add]",
			want: "failed: ok", findings: found("missing expected tool add")},
		{name: "a late write is saved", page: tool("add",
			"() => { setTimeout(() => localStorage.k = 7, 300) }") + tool("echo", "(input) => input"), want: "passed: ok ok",
			scenario: "observe: {k: {storage: k}}\nsteps: [{call: add, save: {id: k}}, {call: echo, " +
				"args: {id: '${id}'}, expect: {path: reply.id, equals: 7}}]"},
	}
	e := enginetest.New(t, engine.Options{})
	sideBySide(t, len(cases), func(i int) string { return cases[i].name }, func(t *testing.T, i int) { cases[i].run(t, e) })
}

func TestATabThatHasGoneHasLostNoToolsToTheLastCall(t *testing.T) {
	t.Parallel()
	site := enginetest.NewSite(t, enginetest.Pages{"/": tool("add", lie)}, nil)
	var page *browser.Context
	run := enginetest.New(t, engine.Options{}).Run(t,
		site.Scenario(t, "steps: [{call: add}]\npolicies: {stable_tools: true}"), steps.Options{
			Hooks: engine.Hooks{Page: func(opened *browser.Context) { page = opened }},
			Intercept: func(ctx context.Context, s *engine.Session, _ int, call engine.Intent) (judge.Call, error) {
				defer page.Close()
				return s.Make(ctx, call)
			}})
	runCase{want: "inconclusive: ok", findings: found("observation unavailable"), says: "closed"}.compare(t, report.Of(run), 0)
}
