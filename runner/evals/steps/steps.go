// Package steps drives a session through a scenario's steps.
package steps

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"crosscheck/runner/engine"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/judge"
)

// Options configure a run.
type Options struct {
	// Actor is who starts the run.
	Actor witness.Actor
	// Caller is who chose the steps, if not the operator: an agent or an import, whose calls the gate asks about.
	Caller witness.Actor
	// ScriptedDecisions lets a step's decision count.
	ScriptedDecisions bool
	// Label is added to the run's name.
	Label string
	// Hooks guard the session.
	Hooks engine.Hooks
	// Unfilled, if set, is told of a step that lacks a variable's value, and the run goes on without it.
	Unfilled func(step int, why error)
	// Started is called once the setup is done and what is given holds. An error ends the run as inconclusive.
	Started func(context.Context, *engine.Session) error
	// Intercept makes a step's call in place of Session.Make.
	Intercept func(ctx context.Context, session *engine.Session, step int, call engine.Intent) (judge.Call, error)
	// Screenshot is given the page at the run's first critical finding.
	Screenshot func(png []byte)
}

// Run runs a scenario in a fresh session, and returns the id of its run in the ledger.
// What goes wrong with the site or the browser is in the run; an error means that the ledger lacks all or part of it.
func Run(ctx context.Context, e *engine.Engine, scenario *scenarios.Scenario, options Options) (string, error) {
	if err := cmp.Or(scenario.Unreadable, scenario.NeedsAgent()); err != nil {
		return "", err
	}
	if options.Label != "" {
		labelled := *scenario
		labelled.Name += " (" + options.Label + ")"
		scenario = &labelled
	}
	session, err := e.Open(ctx, options.Actor, scenario, options.Hooks)
	if session == nil {
		return "", err
	}
	if err != nil {
		return session.Scope.Run, nil //nolint:nilerr // the run has recorded it
	}
	session.ScreenshotAtFailure(options.Screenshot)
	session.Drive()
	if err := (&driver{session: session, Options: options}).drive(ctx); err != nil {
		if ctx.Err() != nil {
			err = engine.ErrInterrupted
		}
		return session.Scope.Run, session.Abort(err)
	}
	return session.Scope.Run, nil
}

type driver struct {
	session *engine.Session
	Options
	// leftOut counts the optional calls whose tools were missing.
	leftOut int
}

func (d *driver) drive(ctx context.Context) error {
	session, steps := d.session, d.session.Scenario.Steps
	if len(steps) > 0 && steps[0].Call != "" && !steps[0].Optional {
		session.Tools().Await(ctx, steps[0].Call)
	} else if len(steps) == 0 && len(session.Scenario.Expect) == 0 && !session.Tools().Await(ctx, "") {
		return errors.New(session.Tools().WhyNone(ctx))
	}
	given, err := session.Begin(ctx)
	if err != nil {
		return err
	}
	if !given {
		return session.Stop(steps)
	}
	if d.Started != nil {
		if err := d.Started(ctx, session); err != nil {
			return err
		}
	}
	if rejected, err := d.preflight(); err != nil {
		return err
	} else if rejected >= 0 {
		return session.Stop(slices.Delete(slices.Clone(steps), rejected, rejected+1))
	}
	for i := range steps {
		stops, err := d.take(ctx, i)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		session.StepMade()
		if stops {
			return session.Stop(steps[i+1:])
		}
	}
	// Whoever intercepts the calls judges for itself what it could not try.
	if d.Intercept == nil && d.leftOut > 0 && d.leftOut == countCalls(steps) {
		session.Find(witness.Finding{Class: witness.HarnessError, Severity: witness.Critical,
			Message: "every call was left out, as the page offers none of their tools",
			Hint:    "check the tools' names with `crosscheck lint`"})
	}
	return session.Finish(ctx)
}

func countCalls(steps []scenarios.Step) int {
	return len(slices.DeleteFunc(slices.Clone(steps), func(step scenarios.Step) bool { return step.Call == "" }))
}

// preflight returns the first step that can only be rejected, or -1. Such a step stops the run before anything is written.
func (d *driver) preflight() (int, error) {
	for i, step := range d.session.Scenario.Steps {
		if step.Call == "" || step.Optional || step.Status == witness.StatusRejected {
			continue
		}
		// Arguments that an earlier step has yet to save are checked when their turn comes.
		call, err := d.callOf(step)
		if err != nil || call.MadeUp || i > 0 && usesState(d.session.Scenario, step) {
			continue
		}
		if rejected, err := d.session.Preflight(call); err != nil || rejected {
			return i, err
		}
	}
	return -1, nil
}

func (d *driver) take(ctx context.Context, i int) (stops bool, err error) {
	step := d.session.Scenario.Steps[i]
	switch {
	case step.Act != "":
		return false, d.session.Perform(ctx, step)
	case step.Optional:
		if d.session.Tools().AwaitFirst(ctx); !d.offers(step.Call) {
			d.leftOut++
			return false, d.session.LeaveOut(step, "the page does not offer "+step.Call+", whose step is optional")
		}
	case step.MakeUp:
		d.session.Tools().Await(ctx, step.Call) // values are made from its schema
	}
	call, err := d.callOf(step)
	if err != nil && d.Unfilled != nil {
		d.Unfilled(i, err)
		return false, d.session.LeaveOut(step, err.Error())
	}
	if err != nil {
		return false, err
	}
	var result judge.Call
	if d.Intercept != nil {
		result, err = d.Intercept(ctx, d.session, i, call)
	} else {
		result, err = d.session.Make(ctx, call)
	}
	return result.Stops && !step.Optional, err
}
