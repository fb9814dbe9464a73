package engine_test

import (
	"strings"
	"testing"

	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals/steps"
	"crosscheck/witness"
)

func TestASetupThatDoesNotLogInBlamesNoTool(t *testing.T) {
	t.Parallel()
	e := enginetest.New(t, engine.Options{})
	site := enginetest.NewSite(t, enginetest.Pages{
		"/":   `<input id=word type=password><button onclick="if (word.value == 'tangerine') location = '/in'">Go</button>`,
		"/in": `<h1>No tools here</h1>`}, nil)
	for password, want := range map[string]witness.Verdict{"mandarin": witness.Inconclusive, "tangerine": witness.Failed} {
		run := e.Run(t, site.Scenario(t, `timeout: 1s
			setup: [{fill: {"#word": `+password+`}}, {click: button}]
			steps: [{call: go}]`), steps.Options{Actor: witness.System})
		if run.Verdict != want || strings.Contains(run.Findings[0].Message, "did not log in") != (want == witness.Inconclusive) {
			t.Errorf("with %s the run is %s: %+v", password, run.Verdict, run.Findings)
		}
	}
}
