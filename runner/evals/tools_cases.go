// The agent tools for regression cases. They are here and not in regress, since they keep an agent to the sites
// and access rules that only the service knows.

package evals

import (
	"cmp"
	"context"

	"crosscheck/runner/agent"
	"crosscheck/runner/evals/regress"
	"crosscheck/witness/escape"
)

func makeCase(_ context.Context, r toolCall, in runInput) (Case, error) {
	return r.MakeCase(in.RunID)
}

type caseList struct {
	Cases []Case `json:"cases"`
}

func listCases(_ context.Context, r toolCall, _ struct{}) (caseList, error) {
	return caseList{r.Cases()}, nil
}

type caseInput struct {
	CaseID      string              `json:"case_id" jsonschema:"an id from list_cases or make_case"`
	Environment regress.Environment `json:"environment,omitempty" jsonschema:"current (the default): it must pass now; reproduce_source: it must fail as it first did"`
}

type caseResult struct {
	Result   regress.Status  `json:"result"`
	Expected regress.Outcome `json:"expected"`
	runSummary
}

func runCase(ctx context.Context, r toolCall, in caseInput) (agent.Result, error) {
	environment := cmp.Or(in.Environment, regress.Current)
	return RunFor(ctx, r.runs, r.caller, escape.Clip("run case "+in.CaseID+" on "+string(environment), valueCharacters),
		func(ctx context.Context) (caseResult, error) {
			result, err := r.RunCase(ctx, in.CaseID, environment)
			return caseResult{result.Status, result.Expected, summaryOf(result.Run)}, err
		})
}
