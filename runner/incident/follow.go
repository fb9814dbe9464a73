package incident

import (
	"context"
	"time"

	"crosscheck/runner/engine/wake"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/incident/recovery"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

// watchLive watches the live site after a fix that was applied at from, and compares what it does with the forecast.
func (r *Responder) watchLive(life context.Context, p *proposal, from time.Time) {
	writes := r.live.Writes()
	observed := r.follow(life, from)
	if life.Err() != nil {
		return
	}
	r.recordWatched(life, p, observed, recovery.Miss(p.forecast, observed, r.plan.Step))
	if !observed.Recovered && !from.IsZero() {
		r.live.Go(func(life context.Context) { r.awaitLateRecovery(life, p, from, writes) })
	}
}

func (r *Responder) recordWatched(ctx context.Context, p *proposal, observed record.Outcome, finding *witness.Finding) {
	if finding != nil {
		r.live.Find(*finding)
	}
	_, _, _ = r.ReadSignals(ctx) // the next poll tries again
	_, _ = r.live.RecordAbout(p.staged.Fork, witness.System,
		record.ProposalWatched{ProposalID: p.id, Observed: observed, Finding: finding})
}

// longestFollow is as much time after a fix as a chart can hold.
func (r *Responder) longestFollow() time.Duration { return scenarios.MaxPoints * r.plan.Step }

// since judges the live site from a change until now, and returns how long that is.
func (r *Responder) since(ctx context.Context, from time.Time) (record.Outcome, time.Duration, error) {
	now, err := r.signals.Now(ctx)
	if err != nil {
		return record.Outcome{}, 0, err
	}
	passed := now.Sub(from).Truncate(r.plan.Step)
	return r.outcome(ctx, r.live, r.signals, from, from.Add(min(passed, r.longestFollow()))), passed, nil
}

func clockGap(err error) record.Outcome {
	return record.Outcome{Gap: "the clock: " + problem.Sentence(err)}
}

// follow watches the live site from a change on: over the horizon, or on wall time until it has recovered.
func (r *Responder) follow(ctx context.Context, from time.Time) record.Outcome {
	now, err := r.signals.Now(ctx)
	switch {
	case err != nil:
		return clockGap(err)
	case from.IsZero():
		return record.Outcome{Gap: "the site's clock could not be read"}
	case now.Before(from):
		return record.Outcome{Gap: "the site's clock has gone back"}
	case r.signals.CanAdvance():
		r.proposals.clock.Lock()
		defer r.proposals.clock.Unlock()
		r.proposals.settled = r.live.Writes()
		if err := r.pass(ctx, r.plan.Horizon-now.Sub(from).Truncate(r.plan.Step)); err != nil {
			return clockGap(err)
		}
		return r.outcome(ctx, r.live, r.signals, from, from.Add(r.plan.Horizon))
	}
	// A watch that resumes late still needs the time to see the checks hold.
	end := max(r.plan.Horizon, now.Sub(from).Truncate(r.plan.Step)+r.plan.RecoveredFor)
	for {
		if err := r.pass(ctx, r.plan.Step); err != nil {
			return clockGap(err)
		}
		outcome, passed, err := r.since(ctx, from)
		if err != nil {
			return clockGap(err)
		}
		// Checks that have begun to hold at the end get the time to hold for long enough.
		if outcome.Recovered || passed >= end && len(r.failing(outcome.Series)) > 0 || passed > end+r.plan.RecoveredFor {
			return outcome
		}
	}
}

// awaitLateRecovery goes on watching after the horizon. It stops at the next write, which could be what mends the site.
func (r *Responder) awaitLateRecovery(ctx context.Context, p *proposal, from time.Time, writes int64) {
	for {
		if wake.Sleep(ctx, min(r.plan.Step, slowestPoll)); ctx.Err() != nil {
			return
		}
		r.signals.Sample(ctx)
		observed, passed, err := r.since(ctx, from)
		switch {
		case r.live.Writes() != writes || passed > r.longestFollow() || passed < 0:
			return
		case err == nil && observed.Recovered:
			finding := recovery.Miss(p.forecast, observed, r.plan.Step)
			if !observed.AtMost && *observed.RecoverySeconds > r.plan.Horizon.Seconds() {
				finding = recovery.Late(p.forecast, observed)
			}
			r.recordWatched(ctx, p, observed, finding)
			return
		}
		if incident, err := r.Current(); err != nil || incident.Status == record.IncidentResolved {
			return
		}
	}
}

// pass lets the live site's time pass: at once, or step by step for a demo.
func (r *Responder) pass(ctx context.Context, left time.Duration) error {
	if r.showStep == nil {
		return r.signals.Pass(ctx, left)
	}
	for ; left > 0; left -= r.plan.Step {
		if err := r.signals.Pass(ctx, min(left, r.plan.Step)); err != nil {
			return err
		}
		r.showStep(ctx, func() { _, _, _ = r.ReadSignals(ctx) }) // the next step reads them again
	}
	return nil
}
