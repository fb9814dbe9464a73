// The agent tools that open forks, try fixes in them and compare them.

package incident

import (
	"context"

	"crosscheck/runner/agent/pagetools"
	"crosscheck/runner/incident/fork"
	"crosscheck/witness"
	"crosscheck/witness/record"
	"crosscheck/witness/report"
	"crosscheck/witness/value"
)

type forkInput struct {
	Name       string `json:"name" jsonschema:"up to 40 letters, digits, - and _"`
	Hypothesis string `json:"hypothesis,omitempty" jsonschema:"what you expect to learn"`
	From       string `json:"from,omitempty" jsonschema:"the fork to branch from; the live session if left out"`
}

type forkResult struct {
	Fork     string          `json:"fork"`
	Mode     record.ForkMode `json:"mode"`
	Diverged bool            `json:"diverged"`
	// Differences says where its state is not its parent's.
	Differences []string `json:"differences,omitempty"`
	Tools       []string `json:"tools"`
	Next        string   `json:"next"`
}

func openFork(ctx context.Context, r toolCall, in forkInput) (forkResult, error) {
	opened, err := r.Fork(ctx, r.Actor, fork.Spec(in))
	result := forkResult{Fork: in.Name, Mode: opened.Mode, Diverged: len(opened.Diverged) > 0, Differences: opened.Diverged,
		Next: "agent: call scenario_simulate in fork " + in.Name}
	for _, tool := range opened.Tools {
		if tool.Access != witness.AccessDeny {
			result.Tools = append(result.Tools, tool.Name)
		}
	}
	result.Tools = report.List(result.Tools)
	return result, err
}

type callInput struct {
	Tool      string      `json:"tool" jsonschema:"an action from incident_snapshot, or a page's tool"`
	Arguments value.Value `json:"arguments,omitempty"`
}

type simulateInput struct {
	Fork string `json:"fork" jsonschema:"the fork's name"`
	callInput
}

type simulateResult struct {
	Fork string `json:"fork"`
	pagetools.CallResult
	// Forecast is what the twin's signals did afterwards, and EvidenceID the entry that holds them.
	Forecast   *record.Figures    `json:"forecast,omitempty"`
	EvidenceID witness.EvidenceID `json:"evidence_id,omitempty"`
	Watching   bool               `json:"watching,omitempty"`
}

func simulate(ctx context.Context, r toolCall, in simulateInput) (simulateResult, error) {
	return r.present(r.Simulate(ctx, r.Actor, in.Fork, witness.ToolCall(in.callInput)))
}

func tune(ctx context.Context, r toolCall, in callInput) (simulateResult, error) {
	return r.present(r.Tune(ctx, r.Actor, witness.ToolCall(in)))
}

func (r toolCall) present(s Simulation, err error) (simulateResult, error) {
	result := simulateResult{s.Fork, pagetools.Present(r.Live().Engine(), r.Caller, s.Call, nil),
		s.Figures, s.ForecastID, s.Watching}
	if s.Watching {
		result.Next = "agent: the fork is still being watched; scenario_compare will have its figures"
	} else if r.Live().Scenario.Incident == nil {
		result.Next = "agent: simulate more, or call scenario_compare"
	}
	return result, err
}

type compareInput struct {
	Forks    []string `json:"forks,omitempty" jsonschema:"the forks to compare; all if left out"`
	CutShort []string `json:"cut_short,omitempty" jsonschema:"forks to stop watching now; their figures then say so"`
}

type compareResult struct {
	record.Compared
	EvidenceID witness.EvidenceID `json:"evidence_id"`
}

func compare(ctx context.Context, r toolCall, in compareInput) (compareResult, error) {
	for _, name := range in.CutShort {
		if err := r.CutShort(ctx, name); err != nil {
			return compareResult{}, err
		}
	}
	compared, id, err := r.Compare(ctx, r.Actor, in.Forks)
	return compareResult{compared, id}, err
}

type closeInput struct {
	Fork string `json:"fork" jsonschema:"the fork's name"`
}

func closeFork(_ context.Context, r toolCall, in closeInput) (closeInput, error) {
	return in, r.CloseFork(r.Actor, in.Fork)
}
