package steps_test

import "testing"

func TestWhatAChecksProofRestsOn(t *testing.T) {
	stored := `<script>localStorage.c = '{"items": [1]}'</script>` + tool("clear", "() => { localStorage.clear(); return 'ok' }")
	cases := []runCase{
		{name: "a parent that an earlier call removed", page: stored, want: "passed: ok ok",
			scenario: `observe: {c: {storage: c}}
				steps: [{call: clear}, {call: clear, expect: {path: "c.items[0]", absent: true, within: 0s}}]`},
		{name: "a parent that never existed", page: stored, want: "inconclusive: ok",
			findings: found("observation unavailable clear"),
			scenario: `observe: {c: {storage: c}}
				steps: [{call: clear, expect: {path: "c.itms[0]", absent: true, within: 0s}}]`},
		{name: "a refusal known by what it lacks", page: tool("go", "() => 'no'"), want: "passed: error",
			scenario: "tools: {go: {fails_when: {path: reply.status, not_equals: ok}}}\nsteps: [{call: go, status: error}]"},
		{name: "a rule for a tool that never appeared", page: tool("go", lie), want: "passed: ok",
			findings: found("harness error goo (warning)"),
			scenario: "tools: {goo: {access: confirm}, go: {access: allow}}\npolicies: {forbidden: " +
				"[other]}\nsteps: [{call: go}]"},
	}
	runAll(t, cases)
}
