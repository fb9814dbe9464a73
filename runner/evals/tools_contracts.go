// The agent tools that read, draft, arm and check a session's contract.

package evals

import (
	"context"

	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/judge"
	"crosscheck/witness/mask"
	"crosscheck/witness/report"
	"crosscheck/witness/value"
)

type sessionStatus struct {
	RunID    string            `json:"run_id"`
	Contract string            `json:"contract"`
	ArmedBy  witness.Actor     `json:"armed_by"`
	Checks   int               `json:"checks"`
	Calls    int               `json:"calls"`
	Findings []witness.Finding `json:"findings"`
	Runs     []runLine         `json:"latest_runs"`
}

func evalStatus(_ context.Context, r toolCall, _ struct{}) (sessionStatus, error) {
	const runsListed = 10
	live, err := r.Service.Engine().Session(r.Session)
	if err != nil {
		return sessionStatus{}, err
	}
	var out sessionStatus
	live.View(func(run *board.Run) {
		out = sessionStatus{run.Run, run.Name, run.Actor, run.Checks, run.CallCount, shortFindings(run.Findings), []runLine{}}
	})
	latest, err := r.Latest(runsListed)
	for _, run := range latest {
		out.Runs = append(out.Runs, lineOf(report.Of(run)))
	}
	return out, err
}

type scenarioList struct {
	Scenarios []Listed `json:"scenarios"`
}

func listScenarios(_ context.Context, r toolCall, _ struct{}) (scenarioList, error) {
	return scenarioList{r.Scenarios()}, nil
}

type readInput struct {
	ScenarioID string `json:"scenario_id,omitempty" jsonschema:"an id from list_scenarios; leave it out for the session's contract"`
}

type contractResult struct {
	Contract value.Value `json:"contract"`
	State    value.Value `json:"state,omitzero"`
}

func readContract(_ context.Context, r toolCall, in readInput) (out contractResult, err error) {
	if out.Contract, err = r.Contract(in.ScenarioID); err != nil || in.ScenarioID != "" {
		return out, err
	}
	live, err := r.Service.Engine().Session(r.Session)
	if err != nil {
		return out, err
	}
	const stateCharacters = 2000
	live.View(func(run *board.Run) {
		for _, reading := range run.State {
			if !reading.Secret {
				out.State = out.State.With(reading.Name, clipValue(reading.Value, stateCharacters))
			}
		}
	})
	return out, nil
}

type draftInput struct {
	Contract value.Value `json:"contract" jsonschema:"any of name, given, steps, expect, expect_calls, policies and tools. A step is {call, args, expect}. A check is like {path: cart.total, equals: 20}, or has contains, count, absent, changed_by, at_least, at_most, matches or same_as"`
}

func draftContract(_ context.Context, r toolCall, in draftInput) (Listed, error) {
	return r.Draft(in.Contract)
}

type scenarioInput struct {
	ScenarioID string `json:"scenario_id" jsonschema:"an id from list_scenarios or draft_contract"`
}

func armContract(ctx context.Context, r toolCall, in scenarioInput) (sessionStatus, error) {
	if err := r.Arm(ctx, in.ScenarioID); err != nil {
		return sessionStatus{}, err
	}
	return evalStatus(ctx, r, struct{}{})
}

type outcomeResult struct {
	RunID    string                `json:"run_id"`
	Verdict  witness.Verdict       `json:"verdict"`
	Grade    witness.Grade         `json:"grade"`
	Message  string                `json:"message,omitempty"`
	Checks   []witness.CheckResult `json:"checks"`
	Findings []witness.Finding     `json:"findings"`
}

func verifyOutcome(ctx context.Context, r toolCall, _ struct{}) (out outcomeResult, err error) {
	live, err := r.Service.Engine().Session(r.Session)
	if err != nil {
		return out, err
	}
	checked, err := live.Contract().CheckNow(ctx, r.Actor)
	if err != nil {
		return out, err
	}
	live.View(func(run *board.Run) {
		made := mask.Deep(r.Service.Engine().Masker(), checked.Checks)
		for _, call := range run.Calls {
			made = append(made, call.Checks...)
		}
		out = outcomeResult{run.Run, witness.VerdictOf(run.Findings), judge.Grade(made), "",
			shortChecks(made), shortFindings(run.Findings)}
	})
	if out.Verdict == witness.Passed && len(out.Checks) == 0 {
		out.Verdict, out.Message = witness.Inconclusive, "nothing was checked; draft and arm a contract with an expect"
	}
	return out, nil
}
