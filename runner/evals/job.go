package evals

import (
	"context"

	"crosscheck/scenarios"
	"crosscheck/witness"
)

// Job is work on a session's site in contexts of its own, such as exploring it.
type Job struct {
	Options
	// Scenario has the site, and the access rules that hold for whoever started the job.
	Scenario *scenarios.Scenario
	// Actor started it. Caller is whose calls the gate takes its calls for, if not the operator's.
	Actor, Caller witness.Actor
}

// Work does a job on a session's site, after any serial run. Closing the service interrupts it.
func (c Controls) Work(ctx context.Context, session string, work func(context.Context, Job) error) error {
	job := Job{Options: c.Service.options, Scenario: c.Service.declared(session), Actor: c.Operator}
	return c.Service.attempt(ctx, c.Operator, job.Scenario, func(ctx context.Context) error { return work(ctx, job) })
}

// Work does a job on the session's site, once the operator has agreed to all in its scenario that no gate sees.
func (a Agent) Work(ctx context.Context, work func(context.Context, Job) error) error {
	s := a.Service
	declared := s.declared(a.Session)
	e := s.entryOf(TargetID, declared.Source, declared, nil)
	e.opened = true
	scenario, err := a.admit(ctx, e)
	if err != nil {
		return err
	}
	job := Job{Options: s.options, Scenario: scenario, Actor: a.Actor, Caller: a.Actor}
	return s.attempt(ctx, a.Actor, scenario, func(ctx context.Context) error { return work(ctx, job) })
}
