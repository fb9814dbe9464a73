package explore

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"crosscheck/runner/agent"
	"crosscheck/runner/engine"
	"crosscheck/runner/evals"
	"crosscheck/witness"
	"crosscheck/witness/explore"
	"crosscheck/witness/lint"
)

// Tools returns the agent tool explore_site, which belongs to the eval toolset.
func Tools(runs *evals.Background) agent.Registry {
	spec := agent.Spec{Name: "explore_site", Toolset: agent.Eval, Effect: agent.Write,
		Description: "Find the tools whose success is false, by calling them in fresh sessions. " +
			"It changes data on the site's server. " +
			"Its calls count as yours, so writes may wait for the operator. If the status is running, use wait_for_call."}
	return agent.Registry{agent.Define(spec,
		func(ctx context.Context, caller agent.Caller, in exploreInput) (agent.Result, error) {
			return exploreSite(ctx, runs, caller, in)
		})}
}

type exploreInput struct {
	Seconds int   `json:"seconds,omitempty" jsonschema:"about how long to go on, from 1 to 600; 40 by default"`
	Seed    int64 `json:"seed,omitempty" jsonschema:"one number gives the same sequences"`
}

type exploreResult struct {
	Findings []explore.Finding  `json:"findings"`
	Tools    []explore.Coverage `json:"tools"`
	Lint     []lint.Finding     `json:"lint"`
	Blocked  []string           `json:"blocked"`
	Notes    []string           `json:"notes"`
}

func exploreSite(ctx context.Context, runs *evals.Background, caller agent.Caller, in exploreInput) (agent.Result, error) {
	const usualSeconds, mostSeconds = 40, 600
	seconds, seed := cmp.Or(in.Seconds, usualSeconds), cmp.Or(in.Seed, DefaultSeed)
	if seconds < 1 || seconds > mostSeconds {
		return agent.Result{}, engine.Refuse(witness.CodeInvalidArguments, "seconds must be from 1 to %d", mostSeconds)
	}
	return evals.RunFor(ctx, runs, caller, fmt.Sprintf("explore the site for %d s with seed %d", seconds, seed),
		func(ctx context.Context) (exploreResult, error) {
			document, err := exploreAsAgent(ctx, runs.Agent(caller), time.Duration(seconds)*time.Second, seed)
			result := exploreResult{evals.FirstFew(document.Findings), evals.FirstFew(document.Tools),
				[]lint.Finding{}, evals.FirstFew(document.Blocked), evals.FirstFew(document.Notes)}
			for i, f := range result.Findings {
				result.Findings[i].Said = evals.ShortValue(f.Said)
			}
			if document.Lint != nil {
				result.Lint = evals.FirstFew(document.Lint.Findings)
			}
			return result, err
		})
}
