// Package steps drives a session through a scenario's steps.
package steps

import (
	"context"
	"errors"
	"slices"

	"crosscheck/runner/engine"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

// Options configure a run.
type Options struct {
	// Actor is who starts the run.
	Actor witness.Actor
	// ScriptedDecisions lets a step's decision count.
	ScriptedDecisions bool
}

// Run runs a scenario in a fresh session, and returns the id of its run in the ledger.
// What goes wrong with the site or the browser is in the run; an error means that the ledger lacks part of it.
func Run(ctx context.Context, e *engine.Engine, scenario *scenarios.Scenario, options Options) (string, error) {
	session, err := e.Open(ctx, options.Actor, scenario)
	if session == nil {
		return "", err
	}
	if err != nil {
		return session.Scope.Run, nil //nolint:nilerr // the run has recorded it
	}
	if err := drive(ctx, session, options); err != nil {
		if ctx.Err() != nil {
			err = errors.New("the run was interrupted")
		}
		return session.Scope.Run, session.Abort(err)
	}
	return session.Scope.Run, nil
}

func drive(ctx context.Context, session *engine.Session, options Options) error {
	steps := session.Scenario.Steps
	if len(steps) > 0 {
		session.AwaitTool(ctx, steps[0].Call)
	} else if len(session.Scenario.Expect) == 0 && !session.AwaitTool(ctx, "") {
		return errors.New(session.WhyNoTools(ctx))
	}
	given, err := session.Begin(ctx)
	if err != nil {
		return err
	}
	if !given {
		return session.Stop(steps)
	}
	for i, step := range steps {
		if step.Status == witness.StatusRejected {
			continue
		}
		// A step that can only be rejected stops the run before anything is written.
		if rejected, err := session.Preflight(callOf(step, options)); err != nil {
			return err
		} else if rejected {
			return session.Stop(slices.Delete(slices.Clone(steps), i, i+1))
		}
	}
	for i, step := range steps {
		result, err := session.Make(ctx, callOf(step, options))
		if err != nil {
			return err
		}
		if result.Stops {
			return session.Stop(steps[i+1:])
		}
	}
	return session.Finish(ctx)
}

func callOf(step scenarios.Step, options Options) engine.Call {
	call := engine.Call{Actor: witness.Step, ToolCall: witness.ToolCall{Tool: step.Call, Arguments: step.Args}, Step: step}
	if options.ScriptedDecisions {
		call.Scripted = map[scenarios.Decision]record.Decision{scenarios.Approve: record.Approved, scenarios.Deny: record.Denied}[step.Decision]
	}
	return call
}
