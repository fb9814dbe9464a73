package incident

import (
	"context"
	"fmt"

	"crosscheck/runner/incident/fork"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

// Controls is each step of an incident by hand, and those that only an operator may take. It belongs to a console.
type Controls struct {
	Service  *Service
	Operator witness.Actor
}

func (c Controls) in(session string, act func(*Responder) error) error {
	responder, err := c.Service.Of(session)
	if err != nil {
		return err
	}
	return act(responder)
}

// Fork opens a fork.
func (c Controls) Fork(ctx context.Context, session, name, hypothesis, from string) error {
	return c.in(session, func(r *Responder) error {
		_, err := r.Fork(ctx, c.Operator, fork.Spec{Name: name, Hypothesis: hypothesis, From: from})
		return err
	})
}

// Simulate makes a call in a fork.
func (c Controls) Simulate(ctx context.Context, session, name string, call witness.ToolCall) error {
	return c.in(session, func(r *Responder) error {
		simulation, err := r.Simulate(ctx, c.Operator, name, call)
		if err == nil && simulation.Status != witness.StatusOK {
			return fmt.Errorf("%s ended %s in the fork: %s", call.Tool, simulation.Status, simulation.Message)
		}
		return err
	})
}

// Focus chooses the fork that scenario_tune acts on.
func (c Controls) Focus(session, name string) error {
	return c.in(session, func(r *Responder) error { return r.Forks.Focus(c.Operator, name) })
}

// CloseFork closes a fork.
func (c Controls) CloseFork(_ context.Context, session, name string) error {
	return c.in(session, func(r *Responder) error { return r.CloseFork(c.Operator, name) })
}

// CutShort ends a fork's watch with what has been seen so far.
func (c Controls) CutShort(ctx context.Context, session, name string) error {
	return c.in(session, func(r *Responder) error { return r.CutShort(ctx, name) })
}

// Compare ranks the forks.
func (c Controls) Compare(ctx context.Context, session string) error {
	return c.in(session, func(r *Responder) error {
		_, _, err := r.Compare(ctx, c.Operator, nil)
		return err
	})
}

// Stage stages a fork's actions, or calls that were not rehearsed.
func (c Controls) Stage(session, name string, calls []witness.ToolCall, rationale string) error {
	return c.in(session, func(r *Responder) error {
		_, err := r.Stage(c.Operator, record.ProposalStaged{Fork: name, Calls: calls, Rationale: rationale})
		return err
	})
}

// DryRun makes calls in a sealed fork that is then thrown away.
func (c Controls) DryRun(ctx context.Context, session string, calls []witness.ToolCall) (results []record.CallEnded, err error) {
	err = c.in(session, func(r *Responder) error {
		results, err = r.Forks.DryRun(ctx, c.Operator, calls)
		return err
	})
	return results, err
}

// OpenIncident opens a new incident, once the last is resolved.
func (c Controls) OpenIncident(session, title string) error {
	return c.in(session, func(r *Responder) error { return r.openIncident(c.Operator, title) })
}

// Reopen reopens a resolved incident.
func (c Controls) Reopen(session string, revision int) error {
	return c.in(session, func(r *Responder) error { return r.reopen(c.Operator, revision) })
}

// HandOff leaves a summary for whoever comes next.
func (c Controls) HandOff(session string, revision int, summary string) error {
	return c.in(session, func(r *Responder) error {
		_, err := r.HandOff(c.Operator, revision, record.Handoff{Summary: summary})
		return err
	})
}

// Verify makes the recovery checks on the live site.
func (c Controls) Verify(ctx context.Context, session string) error {
	return c.in(session, func(r *Responder) error {
		_, _, err := r.Verify(ctx, c.Operator)
		return err
	})
}

// Resolve resolves the incident on its latest receipt.
func (c Controls) Resolve(ctx context.Context, session string, revision int, summary string) error {
	return c.in(session, func(r *Responder) error {
		resolution := record.Resolution{Summary: summary}
		r.state.mu.Lock()
		if r.state.receipt != nil {
			resolution.Receipt = r.state.receipt.id
		}
		r.state.mu.Unlock()
		_, err := r.Resolve(ctx, c.Operator, revision, resolution)
		return err
	})
}

// SetPolicy sets what it takes to resolve the incident.
func (c Controls) SetPolicy(session string, policy record.CompletionPolicy) error {
	return c.in(session, func(r *Responder) error { return r.setPolicy(c.Operator, policy) })
}
