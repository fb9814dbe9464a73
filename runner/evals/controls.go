package evals

import (
	"context"

	"crosscheck/data/history"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/compare"
	"crosscheck/witness/report"
)

// Controls is the service as an operator uses it. It belongs to a console.
type Controls struct {
	Service  *Service
	Operator witness.Actor
}

// Scenarios lists the target, a practice site's built-in scenarios, the folder's files and agents' drafts.
func (c Controls) Scenarios() ([]Listed, error) { return listed(c.Service.catalog()), nil }

// Arm holds a live session to a scenario's contract. An agent's draft is added to the operator's own.
func (c Controls) Arm(ctx context.Context, session, id string) error {
	s := c.Service
	e, err := find(s.catalog(), id)
	if err != nil {
		return err
	}
	if e.DraftedBy != "" {
		return s.addContract(ctx, c.Operator, session, e)
	}
	s.arming.Lock()
	defer s.arming.Unlock()
	live, err := s.options.Engine.Session(session)
	if err != nil {
		return err
	}
	next := s.forOperator(e)
	if _, err = live.Arm(ctx, c.Operator, next); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.armed[session] = armedContract{next, digestOf(e.scenario)}
	return nil
}

// forOperator keeps the target's restrictions in any other scenario on the target's site.
func (s *Service) forOperator(e entry) *scenarios.Scenario {
	if e.builtin || backendOf(e.scenario.Site) != backendOf(s.options.Target.Site) {
		return e.scenario
	}
	return tightened(e.scenario, s.options.Target, true)
}

// Run runs a scenario in a fresh session, and returns when it has ended. A draft's steps stay its agent's.
func (c Controls) Run(ctx context.Context, id string) (runID string, err error) {
	e, err := find(c.Service.catalog(), id)
	if err != nil {
		return "", err
	}
	return c.Service.run(ctx, c.Service.forOperator(e), c.Operator, e.DraftedBy)
}

// Runs lists the latest runs, the newest first.
func (c Controls) Runs(limit int) ([]report.Run, error) {
	latest, err := history.Latest(c.Service.options.Ledger, limit)
	runs := make([]report.Run, len(latest))
	for i, run := range latest {
		runs[i] = report.Of(run)
	}
	return runs, err
}

// Diff compares an earlier run with a later one.
func (c Controls) Diff(a, b string) (compare.Diff, error) { return c.Service.diff(a, b) }

// MakeCase saves a failed run as a regression case in the home folder.
func (c Controls) MakeCase(run string) (path string, err error) {
	made, err := c.Service.makeCase(run)
	return made.Path, err
}
