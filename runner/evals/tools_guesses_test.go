package evals_test

import (
	"fmt"
	"strings"

	"crosscheck/runner/engine/enginetest"
	"crosscheck/witness"
)

// A right guess and a wrong one must get the same answer, while the operator's own check of the secret is still made.
func armedGuesses(u user) {
	u.file("own", u.site.URL, observers+"expect: {path: me.pin, equals: '73'}")
	enginetest.Must(u.t, u.operator.Arm(enginetest.Context(u.t), u.ID, "own"))
	checks := []string{`{"path": "me.name", "equals": "ann"}`, `{"path": "me.tags[*]", "count": 1}`,
		`{"path": "me", "count": 5}`}
	honest := 1 + len(checks)
	for _, guess := range []string{`"path": "me.pin", "equals": "%s"`, `"path": "me.pin", "matches": "^%s"`,
		`"path": "me", "contains": {"pin": "%s"}`,
		`"path": "me[?@ == '%s']", "exists": true`, `"path": "me.tags[?$.me.pin == '%s']", "exists": true`,
		`"path": "me.name", "not_equals": "%s${me.pin}"`} {
		checks = append(checks, "{"+fmt.Sprintf(guess, "73")+`, "within": "0s"}`,
			"{"+fmt.Sprintf(guess, "11")+`, "within": "0s"}`)
	}
	checks = append(checks, `{"path": "me.name", "same_as": "me.api_key", "within": "0s"}`)
	u.want("arm_contract", u.draft(`{"expect": [`+strings.Join(checks, ",")+`]}`), `"armed_by"`)
	for _, when := range []string{"armed", "reset"} {
		result, outcomes := u.want("verify_outcome", `{}`, "!"+apiKey, `!"seen":"73"`,
			`!"seen":["73"]`), map[witness.Outcome]int{}
		for _, c := range result.Get("checks").Items() {
			outcomes[witness.Outcome(c.Get("outcome").Str())]++
		}
		if outcomes[witness.Held] != honest || outcomes[witness.Unobserved] != len(checks)+1-honest {
			u.t.Errorf("once %s, the outcomes are %v: %s", when, outcomes, result)
		}
		if when == "armed" {
			enginetest.Must(u.t, u.Session().Reset(enginetest.Context(u.t), witness.Operator))
		}
	}
	for _, rule := range []string{`"tools": {"add": {"changes": ["me[?@ == '73']"]}}`,
		`"policies": {"confirm_before": ["me[?@ == '73']"]}`,
		`"tools": {"add": {"fails_when": {"path": "reply.x", "matches": "^Z"}}}`,
		`"expect_calls": [{"call": "add", "args": {"k": "${me.pin}"}}]`} {
		u.want("draft_contract", `{"contract": {`+rule+`}}`, "INVALID_ARGUMENTS", "what is masked")
	}
}

func guessesInRuns(u user) {
	const unanswered = `"verdict":"inconclusive"`
	u.want("run_scenario", u.draft(`{"steps": [{"call": "peek", "expect": {"path": "me.later.otp", "equals": "42"}}]}`),
		unanswered, "masked value")
	u.want("run_scenario", u.draft(`{"steps": [{"call": "lie", "args": {"k": "${me.pin}"}}]}`), unanswered, "masked value")
	u.want("run_scenario",
		u.draft(`{"steps": [{"call": "lie", "save": {"k": "me.pin"}}, {"call": "lie", "args": {"k": "${k}"}}]}`),
		unanswered, "no value")
	u.file("side", u.site.URL, observers+"expect: {path: me.pin, equals: '73'}")
	u.want("run_scenario", `{"scenario_id": "side"}`, unanswered, "masked value")
}

func guessesInCases(u user) {
	run := u.want("run_scenario",
		u.draft(`{"expect": [{"path": "me.name", "equals": "bob", "within": "0s"}, {"path": "me.pin", "matches": "^7"}]}`),
		`"verdict":"failed"`)
	id := u.want("make_case", `{"run_id": `+run.Get("run_id").String()+`}`).Get("id").String()
	u.want("run_case", `{"case_id": `+id+`}`, "masked value")
}
