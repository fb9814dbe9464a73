package regress

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"crosscheck/data/history"
	"crosscheck/data/ledger"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/drafted"
	"crosscheck/runner/evals/steps"
	"crosscheck/scenarios"
	"crosscheck/scenarios/login"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/compare"
	"crosscheck/witness/escape"
	"crosscheck/witness/problem"
	"crosscheck/witness/report"
	"crosscheck/witness/value"
)

// SourcePrefix starts the source of a case's run.
const SourcePrefix = "case:"

// Environment is the build that a case runs against, and with it what counts as a match.
type Environment string

// The environments.
const (
	// Current is the regression gate: the case must pass.
	Current Environment = "current"
	// ReproduceSource must give the original verdict and critical classes.
	ReproduceSource Environment = "reproduce_source"
)

// RunOptions configure a case's run. For an agent, set only Environment, Actor, Caller and Declared.
type RunOptions struct {
	// Login is the operator's own way in to the site.
	Login login.Settings
	// Environment is Current if empty.
	Environment Environment
	// Actor is who starts the run. Caller, if set, is an agent in whose name every call is gated.
	Actor, Caller witness.Actor
	// Site takes the place of the recorded one.
	Site string
	// Declared is the operator's scenario, whose site, observers, setup and access the case then uses.
	Declared *scenarios.Scenario
	// Trust runs a case from another home as if it were made in this one.
	Trust bool
	// Env names the environment variables that a case which is not trusted may read.
	Env []string
	// ScriptedDecisions lets the decisions in the operator's own steps count.
	ScriptedDecisions bool
	// AnyStart runs the case even if it starts from other state than the original did.
	AnyStart bool
	// Allow names tools that this run's steps may call without being asked about, such as the case's Allowance.
	Allow []string
	// Screenshot is given the page at the run's first critical finding.
	Screenshot func(png []byte)
}

// Status is how a case's run compares with what its environment calls for.
type Status string

// The statuses.
const (
	Matched  Status = "matched"
	Differed Status = "differed"
	NotRun   Status = "not_run"
)

// Result is what came of running a case.
type Result struct {
	Status      Status      `json:"status"`
	Environment Environment `json:"environment"`
	// Case is the case's content hash.
	Case     string     `json:"case"`
	Expected Outcome    `json:"expected"`
	Seen     Outcome    `json:"seen"`
	Run      report.Run `json:"run"`
}

// ExitCode is 0 for matched, 1 for differed and 2 for not run.
func (r Result) ExitCode() int {
	switch r.Status {
	case Matched:
		return 0
	case Differed:
		return 1
	default:
		return 2
	}
}

// Run runs a case in a fresh session. An error means that it was refused, or that the ledger lacks part of the run.
func Run(ctx context.Context, e *engine.Engine, db *ledger.Ledger, c *Case, opts RunOptions) (Result, error) {
	result := Result{Status: NotRun, Environment: opts.Environment, Case: c.Hash(), Expected: c.Original}
	switch opts.Environment {
	case "", Current:
		result.Environment, result.Expected = Current, outcomeOf(nil)
	case ReproduceSource:
	default:
		return result, problem.New(fmt.Errorf("there is no environment %q", opts.Environment),
			"choose current or reproduce_source")
	}
	as, err := c.permit(db, opts)
	if err != nil {
		return result, err
	}
	scenario := as.scenario
	if opts.Caller != "" && opts.Declared != nil {
		if err := drafted.Mark(scenario, opts.Declared); err != nil {
			return result, err
		}
	}
	scenario.Name, scenario.Source = c.Name, SourcePrefix+c.Hash()[:12]
	options := steps.Options{Actor: opts.Actor, Caller: as.caller, ScriptedDecisions: opts.ScriptedDecisions,
		Screenshot: opts.Screenshot}
	if options.Actor == "" {
		options.Actor = witness.System
	}
	if !opts.AnyStart {
		options.Started = c.checkStart
	}
	var leftSite error
	if as.bounded {
		options.Intercept = callOnSite
		options.Hooks = engine.Hooks{Bounds: onSite, Closing: func(s *engine.Session) { leftSite = whyLeftSite(s) }}
	}
	options.Hooks.Allow = opts.Allow
	id, err := steps.Run(ctx, e, scenario, options)
	// What fails at the bounds says nothing of the site.
	if err = cmp.Or(err, leftSite); err != nil {
		return result, err
	}
	run, err := history.Run(db, id)
	if err != nil {
		return result, err
	}
	result.Run, result.Seen = compare.Report(run), outcomeOf(run.Findings)
	switch result.Seen.Verdict = run.Verdict; {
	case run.Verdict == witness.Inconclusive:
	case run.Verdict == result.Expected.Verdict && slices.Equal(result.Seen.Classes,
		slices.Sorted(slices.Values(result.Expected.Classes))):
		result.Status = Matched
	default:
		result.Status = Differed
	}
	return result, nil
}

// checkStart stops a run before its first call if neither a pass nor a failure would say anything of the original.
func (c *Case) checkStart(_ context.Context, session *engine.Session) error {
	var changes []value.Change
	session.View(func(run *board.Run) { changes = compare.StartChanges(c.Start, run) })
	if len(changes) == 0 {
		return nil
	}
	const shown = 60
	first := changes[0]
	return problem.New(fmt.Errorf("the case started from other state: %s was %s, and is now %s",
		first.Path, escape.Clip(first.Before.String(), shown), escape.Clip(first.After.String(), shown)),
		"reset the site, or pass --any-start if that does not matter")
}
