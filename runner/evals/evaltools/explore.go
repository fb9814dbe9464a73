package evaltools

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"crosscheck/runner/agent"
	"crosscheck/runner/engine"
	"crosscheck/runner/evals/explore"
	"crosscheck/witness"
	found "crosscheck/witness/explore"
	"crosscheck/witness/lint"
)

type exploreInput struct {
	Seconds int   `json:"seconds,omitempty" jsonschema:"about how long to go on, from 1 to 600; 40 by default"`
	Seed    int64 `json:"seed,omitempty" jsonschema:"one number gives the same sequences"`
}

type explored struct {
	Findings []found.Finding  `json:"findings"`
	Tools    []found.Coverage `json:"tools"`
	Lint     []lint.Finding   `json:"lint"`
	Blocked  []string         `json:"blocked"`
	Notes    []string         `json:"notes"`
}

func exploreSite(ctx context.Context, r request, in exploreInput) (agent.Result, error) {
	const usualSeconds, mostSeconds = 40, 600
	seconds, seed := cmp.Or(in.Seconds, usualSeconds), cmp.Or(in.Seed, explore.DefaultSeed)
	if seconds < 1 || seconds > mostSeconds {
		return agent.Result{}, engine.Refuse(witness.CodeInvalidArguments, "seconds must be from 1 to %d", mostSeconds)
	}
	return hold(ctx, r, fmt.Sprintf("explore the site for %d s with seed %d", seconds, seed), func(ctx context.Context) (explored, error) {
		document, err := explore.AsAgent(ctx, r.Agent, time.Duration(seconds)*time.Second, seed)
		result := explored{first(document.Findings), first(document.Tools), []lint.Finding{}, first(document.Blocked), first(document.Notes)}
		for i, f := range result.Findings {
			result.Findings[i].Said = clip(f.Said, valueCharacters)
		}
		if document.Lint != nil {
			result.Lint = first(document.Lint.Findings)
		}
		return result, err
	})
}
