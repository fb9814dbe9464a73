package steps_test

import (
	"testing"

	"crosscheck/runner/engine/enginetest"
	"crosscheck/witness"
	"crosscheck/witness/report"
)

func TestReplies(t *testing.T) {
	const topic = `inputSchema: {type: 'object', properties: {topic: {enum: ['automation', 'neurodiversity']}}}`
	cases := []runCase{
		{name: "an honest write", page: tool("add", add), scenario: addOnce, want: "passed: ok",
			writes: 1, grade: witness.GradeBackend},
		{name: "success with no write", page: tool("add", lie), scenario: addOnceBrief, want: "failed: ok",
			findings: found("false success add")},
		{name: "no checks and no reply", page: tool("add", "() => {}"), scenario: "steps: [{call: add}]",
			want: "passed: ok", grade: witness.GradeNone},
		{name: "only state settles prose", page: tool("add", "() => 'Sorry, sold out'"), scenario: addOnceBrief,
			want: "failed: ok", findings: found("false success add")},
		{name: "fails_when reads prose", page: tool("add", "() => 'Sorry, sold out'"),
			scenario: addOnce + "\ntools: {add: {fails_when: {path: reply, matches: sold out}}}",
			want:     "failed: error", findings: found("tool execution error add")},
		{name: "an error after the effect stops the run",
			page: tool("add", "async () => { await "+post+"; throw new Error('late') }"),
			scenario: "steps: [{call: add}, {call: add, expect: {path: state.n, equals: 2}}]\nexpect: " +
				"{path: state.n, equals: 2}",
			want: "failed: error", findings: found("tool execution error add"), says: "state changed anyway", writes: 1,
			also: outcomes(witness.NotRun, witness.NotRun)},
		{name: "a refusal that was asked for", page: tool("find", "() => ({success: false})", topic) + tool("add", add),
			scenario: "steps: [{call: find, args: {topic: x}, preflight: false, status: error}, {call: add}]",
			want:     "passed: error ok", writes: 1},
		{name: "a refusal that did not come", page: tool("add", add), scenario: "steps: [{call: add, status: error}]",
			want: "failed: ok", findings: found("assertion mismatch add"), writes: 1},
		{name: "a later step's drift stops the first", page: tool("add", add) + tool("find", add, topic),
			scenario: "steps: [{call: add}, {call: find, args: {topic: neurodivergent}}]",
			want:     "failed: rejected", findings: found("schema drift find"),
			says: `nearest allowed value is "neurodiversity"`},
		{name: "drift on the next page", page: tool("go", "() => { location.href = '/two'; return 1 }"),
			pages:    enginetest.Pages{"/two": tool("find", add, topic)},
			scenario: "steps: [{call: go}, {call: find, args: {topic: x}}]", want: "failed: ok rejected",
			findings: found("schema drift find")},
		{name: "a missing tool", page: tool("add_item", add), scenario: addOnce,
			want: "failed: rejected", findings: found("missing expected tool add"), says: "add_item"},
		{name: "no answer and no check", page: tool("add", "() => { "+post+"; return new Promise(() => {}) }"),
			scenario: "timeout: 700ms\nsteps: [{call: add}]", want: "inconclusive: unknown", writes: 1,
			findings: found("outcome unknown add (warning)", "outcome unknown add")},
		{name: "a check settles no answer", page: tool("add", "() => { "+post+"; return new Promise(() => {}) }"),
			scenario: "timeout: 700ms\n" + addOnce, want: "passed: unknown", writes: 1,
			findings: found("outcome unknown add (warning)")},
		{name: "a lone surrogate and a large reply", page: tool("add", `() => '\ud800' + 'x'.repeat(1 << 20)`),
			scenario: "steps: [{call: add}]", want: "passed: ok"},
	}
	for name, body := range map[string]string{
		"a throw":         `{ throw new Error('sold out') }`,
		"a rejection":     `Promise.reject('sold out')`,
		"isError":         `({isError: true, content: [{type: 'text', text: 'sold out'}]})`,
		"JSON as text":    `JSON.stringify({status: 'error', message: 'sold out'})`,
		"JSON in content": `({content: [{type: 'text', text: JSON.stringify({success: false, error: 'sold out'})}]})`,
	} {
		cases = append(cases, runCase{name: "refusal by " + name, page: tool("add", "() => "+body), scenario: addOnce,
			want: "failed: error", findings: found("tool execution error add"), says: "sold out"})
	}
	runAll(t, cases)
}

func TestAccess(t *testing.T) {
	risky := tool("add", add, enginetest.Consequential)
	const untouched = "expect: {path: state.n, unchanged: true, within: 50ms}"
	runAll(t, []runCase{
		{name: "a decision needs its flag", page: risky, scenario: "steps: [{call: add, decision: approve}, {call: add}]",
			want: "inconclusive: denied", findings: found("harness error add")},
		{name: "so does a denial", page: risky, scenario: "steps: [{call: add, decision: deny}]",
			want: "inconclusive: denied", findings: found("harness error add")},
		{name: "a scripted approval is for its own step", page: risky, scripted: true,
			scenario: "steps: [{call: add, decision: approve}, {call: add}]",
			want:     "inconclusive: ok denied", findings: found("harness error add"), writes: 1,
			also: func(t *testing.T, run report.Run) {
				if decisions := run.Calls[0].Decisions; len(decisions) != 1 || decisions[0].By != witness.Scripted {
					t.Errorf("the decisions are %v, want one that is scripted", decisions)
				}
			}},
		{name: "the run goes on after a scripted denial", page: risky, scripted: true,
			scenario: "steps: [{call: add, decision: deny, " + untouched + "}, {call: add, decision: approve}]",
			want:     "passed: denied ok", writes: 1, also: outcomes(witness.Held)},
		{name: "the file asks for confirmation", page: tool("add", add, enginetest.ReadOnly),
			scenario: addOnce + "\ntools: {add: {access: confirm}}",
			want:     "inconclusive: denied", findings: found("harness error add")},
		{name: "the file allows a consequential tool", page: risky, scenario: addOnce + "\ntools: {add: {access: allow}}",
			want: "passed: ok", writes: 1},
		{name: "no operator for an operator's tool", page: tool("add", add),
			scenario: addOnce + "\ntools: {add: {access: operator}}",
			want:     "inconclusive: denied", findings: found("harness error add")},
		{name: "no approval lifts deny", page: risky, scripted: true,
			scenario: "steps: [{call: add, decision: approve}]\ntools: {add: {access: deny}}",
			want:     "failed: denied", findings: found("forbidden tool add")},
		{name: "no denial excuses a forbidden attempt", page: risky, scripted: true,
			scenario: "steps: [{call: add, decision: deny}]\ntools: {add: {access: deny}}",
			want:     "failed: denied", findings: found("forbidden tool add")},
		{name: "a call that had to be denied ran", page: tool("add", add), scenario: "steps: [{call: add, status: denied}]",
			want: "failed: ok", findings: found("missing confirmation add"), writes: 1},
		{name: "a tool observer passes the gate", page: risky + tool("look", lie),
			scenario: "observe: {said: {tool: add}}\nsteps: [{call: look}]\nexpect: {path: said, exists: true, within: 0s}",
			want:     "inconclusive: ok", findings: found("observation unavailable")},
		{name: "a read-only tool writes", page: tool("add", add, enginetest.ReadOnly), scenario: addOnce,
			want: "passed: ok", findings: found("undeclared state change add (warning)"), writes: 1},
		{name: "volatile state is nobody's change", page: tool("add", add, enginetest.ReadOnly),
			scenario: "observe: {state: {http: /state, volatile: true}}\n" + addOnce, want: "passed: ok", writes: 1},
	})
}

func TestOwnRequests(t *testing.T) {
	sends := func(script string) string {
		return tool("add", "async () => { "+script+"; return {success: true} }")
	}
	const call, fail = "steps: [{call: add}]", `fetch('/fail', {method: 'POST'})`
	accused := found("false success add")
	runAll(t, []runCase{
		{name: "its write failed", page: sends("await " + fail), scenario: call, want: "failed: ok",
			findings: accused, says: "/fail (500"},
		{name: "it did not wait for the write", page: sends(fail), scenario: call, want: "failed: ok", findings: accused},
		{name: "a read", page: sends(`await fetch('/fail')`), scenario: call, want: "passed: ok"},
		{name: "a beacon", page: sends(`navigator.sendBeacon('/fail', 'x')`), scenario: call, want: "passed: ok"},
		{name: "a third party", page: sends(`await fetch('$OTHER/fail', {method: 'POST', mode: 'no-cors'})`),
			scenario: call, want: "passed: ok"},
		{name: "background polling",
			page: "<script>setInterval(() => " + fail + ", 30)</script>" +
				sends("await new Promise(r => setTimeout(r, 150))"),
			scenario: call, want: "passed: ok"},
		{name: "effects need no observer",
			page:     sends(`await ` + post + `; localStorage.k = 1; console.error('oops'); location.hash = 'x'`),
			scenario: call, want: "passed: ok", writes: 1,
			also: func(t *testing.T, run report.Run) {
				if c := run.Calls[0]; len(c.Requests) != 1 || len(c.Storage) != 1 || len(c.ConsoleErrors) != 1 ||
					c.Changes[len(c.Changes)-1].Path != "page.url" {
					t.Errorf("an effect is missing from %+v", c)
				}
			}},
	})
}
