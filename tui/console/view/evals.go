package view

import (
	"context"

	"crosscheck/runner/evals"
	"crosscheck/witness/compare"
	"crosscheck/witness/explore"
	"crosscheck/witness/recording"
	"crosscheck/witness/report"
)

// Evals is what anyone at a console may read of scenarios and runs. Its methods may block.
type Evals interface {
	Scenarios() ([]evals.Listed, error)
	// Runs returns the latest runs.
	Runs(limit int) ([]report.Run, error)
	// Diff compares an earlier run with a later one.
	Diff(a, b string) (compare.Diff, error)
}

// EvalControls is what an operator can do with scenarios and runs. Its methods may block.
type EvalControls interface {
	// Arm has a session's calls checked against a scenario's contract from now on.
	Arm(ctx context.Context, session, id string) error
	// Run runs a scenario in a session of its own.
	Run(ctx context.Context, id string) (runID string, err error)
	// Explore looks for false successes on a session's site, in contexts of its own.
	Explore(ctx context.Context, session string) (explore.Document, error)
	MakeCase(run string) (path string, err error)
	// Propose drafts a scenario from what a session did and saw.
	Propose(ctx context.Context, session string) (recording.Draft, error)
	Save(session string, draft recording.Draft, path string) error
}
