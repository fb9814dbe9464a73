package explore

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"crosscheck/runner/evals"
	"crosscheck/witness"
	"crosscheck/witness/explore"
	"crosscheck/witness/lint"
	"crosscheck/witness/origin"
	"crosscheck/witness/problem"
)

// agentsFolder, in the home folder, is where an agent's exploring writes.
const agentsFolder = "explored"

// Controls is an operator's evals, with exploring.
type Controls struct{ evals.Controls }

// Explore explores a session's site in contexts of its own, and writes beside the scenarios that the console lists.
func (c Controls) Explore(ctx context.Context, session string) (document explore.Document, err error) {
	err = c.Work(ctx, session, func(ctx context.Context, job evals.Job) error {
		out := filepath.Join(job.Folder, DefaultFolder)
		if len(job.Scenario.Programs()) > 0 {
			out = job.Scenario.Dir
		}
		document, err = runJob(ctx, job, Options{Seed: DefaultSeed, Out: out})
		return err
	})
	return document, err
}

// exploreAsAgent explores an agent's site. Each call is gated as the agent's own.
func exploreAsAgent(ctx context.Context, agent evals.Agent, limit time.Duration,
	seed int64) (document explore.Document, err error) {
	err = agent.Work(ctx, func(ctx context.Context, job evals.Job) error {
		document, err = runJob(ctx, job, Options{Time: limit, Seed: seed, Out: filepath.Join(job.Home, agentsFolder)})
		return err
	})
	if linted := document.Lint; linted != nil {
		// Lint sees the tools that are kept from agents too.
		hidden := slices.DeleteFunc(linted.Tools, func(tool witness.Tool) bool {
			return slices.ContainsFunc(document.Tools, func(t explore.Coverage) bool { return t.Name == tool.Name })
		})
		linted.Tools, linted.Findings = nil, slices.DeleteFunc(linted.Findings, func(f lint.Finding) bool {
			return slices.ContainsFunc(hidden, func(tool witness.Tool) bool {
				return strings.Contains(f.Tool+" "+f.Message, tool.Name)
			})
		})
	}
	return document, err
}

func runJob(ctx context.Context, job evals.Job, options Options) (explore.Document, error) {
	if job.Engine.SharesProfile() {
		return explore.Document{},
			problem.New(errors.New("exploring needs contexts of its own, and with --profile all share one"),
				"run crosscheck explore on a scenario whose setup logs in")
	}
	named, err := origin.Authorize(job.Authorized)
	if err != nil {
		return explore.Document{}, err
	}
	options.Actor, options.Caller, options.Authorize, options.Env = job.Actor, job.Caller, named.Check, job.Load.Env
	return Run(ctx, job.Engine, job.Ledger, job.Scenario, options)
}
