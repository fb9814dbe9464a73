package incident

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"crosscheck/runner/engine"
	"crosscheck/runner/engine/wake"
	"crosscheck/runner/incident/fork"
	"crosscheck/runner/incident/signals"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/incident/recovery"
	"crosscheck/witness/incident/series"
	"crosscheck/witness/record"
)

// A twin has three steps from its start, within these bounds, to give data and show the fault.
const (
	shortestTwinWait = 30 * time.Second
	longestTwinWait  = 3 * time.Minute
)

// align brings a twin's clock to the live site's, and says so if the twin is then well while the live site is not.
func (r *Responder) align(ctx context.Context, twin *engine.Session) []string {
	reader := signalsOf(twin, twin.Scenario.Incident)
	liveNow, liveErr := r.signals.Now(ctx)
	twinNow, twinErr := reader.Now(ctx)
	if liveErr != nil || twinErr != nil {
		return []string{"the clock (unavailable)"}
	}
	if reader.CanAdvance() && twinNow.Before(liveNow) {
		if reader.Pass(ctx, liveNow.Sub(twinNow)) != nil {
			return []string{"the clock (it could not be advanced)"}
		}
		twinNow = liveNow
	}
	reader.Sample(ctx)
	onLive, _ := r.rules().Verify(r.signals.Metrics(ctx, liveNow, liveNow), nil)
	onTwin, _ := r.rules().Verify(reader.Metrics(ctx, twinNow, twinNow), nil)
	var diverged []string
	for i, result := range onTwin {
		if result.Outcome == witness.Held && onLive[i].Outcome == witness.Breached {
			diverged = append(diverged, result.Path+fork.WellAlready)
		}
	}
	return diverged
}

// latestOf reads each metric's point of this moment.
func latestOf(ctx context.Context, reader *signals.Reader) series.Set {
	reader.Sample(ctx)
	now, err := reader.Now(ctx)
	if err != nil {
		return nil
	}
	return reader.Metrics(ctx, now, now)
}

// awaitFault waits until a twin has data and shows the fault. It says why the twin can give no forecast, or "".
func (r *Responder) awaitFault(ctx context.Context, f *fork.Fork) string {
	plan := f.Session.Scenario.Incident
	reader, live := signalsOf(f.Session, plan), latestOf(ctx, r.signals)
	// The observers are asked only where no metric shows the fault.
	byState := len(r.failing(live)) == 0
	faultsOf := func(session *engine.Session, metrics series.Set) []string {
		var state witness.Observation
		if byState {
			state, _ = session.State().Observe(ctx) // with no reading, checks on it are unobserved
		}
		failing, _ := r.checkLatest(metrics, state)
		return failing
	}
	faults := faultsOf(r.live, live)
	limit, told := min(max(3*r.plan.Step, shortestTwinWait), longestTwinWait), ""
	tell := func(waiting string, until time.Time) {
		if waiting != told && f.Name != fork.Idle {
			r.recordProgress(record.ForkProgress{Name: f.Name, Waiting: waiting, Until: until})
		}
		told = waiting
	}
	defer tell("", time.Time{})
	if r.inheritsSeries(ctx, f, reader) {
		own := f.Started.Add(min(3*r.plan.Step, limit))
		tell("data of its own", own)
		wake.Sleep(ctx, time.Until(own))
	}
	for deadline := f.Started.Add(limit); ctx.Err() == nil; wake.Sleep(ctx, min(r.plan.Step, time.Second)) {
		twin := latestOf(ctx, reader)
		lacks, unfit := r.lacking(plan.Metrics, live, twin, faults, faultsOf(f.Session, twin))
		switch {
		case lacks == "" || reader.CanAdvance(): // waiting does not move such a twin's time
			return unfit
		case time.Now().Before(deadline):
			tell(lacks, deadline)
		case unfit != "":
			return fmt.Sprintf("%s (given %s from its start)", unfit, recovery.Span(limit.Seconds()))
		default:
			return ""
		}
	}
	return ""
}

// inheritsSeries reports whether a twin had data by the time it came up, which is that of an earlier one of its name.
func (r *Responder) inheritsSeries(ctx context.Context, f *fork.Fork, reader *signals.Reader) bool {
	now, err := reader.Now(ctx)
	if err != nil || reader.CanAdvance() || len(r.live.Scenario.Twin.Start) == 0 {
		return false
	}
	then := now.Add(-time.Since(f.Started))
	return slices.ContainsFunc(reader.Metrics(ctx, then, then), func(metric series.Series) bool {
		_, present := metric.Last()
		return present
	})
}

// lacking says what a twin has yet to show and, if there can be no forecast without that, why.
// faults and shown are the checks that fail on the live site and in the twin.
func (r *Responder) lacking(metrics []scenarios.Metric, live, twin series.Set, faults, shown []string) (lacks, unfit string) {
	liveSeen := true
	for _, metric := range metrics {
		_, onLive := live.Named(metric.Name).Last()
		_, onTwin := twin.Named(metric.Name).Last()
		checked := slices.ContainsFunc(r.plan.Recovered, func(c check.Check) bool {
			return c.Severity == witness.Critical && c.Path.Root() == metric.Name
		})
		liveSeen = liveSeen && (onLive || !checked)
		switch why := cmp.Or(twin.Named(metric.Name).Gap, "its clock cannot be read"); {
		case onTwin:
		case checked && metric.Unavailable != "":
			return "", why
		case checked:
			return "data", "the twin gave no data for " + metric.Name + ": " + why
		case onLive && metric.Unavailable == "":
			lacks = "data"
		}
	}
	switch {
	case len(faults) == 0 && (liveSeen || len(shown) > 0):
	case !slices.ContainsFunc(faults, func(words string) bool { return slices.Contains(shown, words) }):
		return "the fault", "the twin never showed the fault: it was well before any action, with " +
			cmp.Or(strings.Join(faults, ", "), "every check") + " holding"
	}
	return lacks, ""
}

func (r *Responder) recordProgress(progress record.ForkProgress) {
	_, _ = r.live.RecordAbout(progress.Name, witness.System, progress) // it only informs
}

// overHorizon watches a twin until the horizon, or until untilCut ends. The name is empty for the twin that does nothing.
func (r *Responder) overHorizon(ctx, untilCut context.Context, name string, twin *engine.Session, unfit string) record.Outcome {
	if unfit != "" {
		return record.Outcome{Gap: unfit}
	}
	reader := signalsOf(twin, twin.Scenario.Incident)
	from, err := reader.Now(ctx)
	if err == nil {
		var showing sync.WaitGroup
		passing, passed := context.WithCancel(untilCut)
		if name != "" && !reader.CanAdvance() {
			showing.Go(func() { r.showProgress(passing, name, reader, from) })
		}
		err = reader.Pass(passing, r.plan.Horizon)
		passed()
		showing.Wait()
	}
	switch {
	case err == nil:
		return r.outcome(ctx, twin, reader, from, from.Add(r.plan.Horizon))
	case untilCut.Err() == nil || from.IsZero():
		return clockGap(err)
	}
	now, err := reader.Now(ctx)
	if err != nil {
		return clockGap(err)
	}
	watched := min(now.Sub(from).Truncate(r.plan.Step), r.plan.Horizon)
	outcome := r.outcome(ctx, twin, reader, from, from.Add(watched))
	// A loss over part of the horizon would beat every whole one.
	outcome.Lost = nil
	outcome.CutShort = "cut short after " + recovery.Span(watched.Seconds()) + " of " + recovery.Span(r.plan.Horizon.Seconds())
	if !outcome.Recovered {
		outcome.Gap = outcome.CutShort
	}
	return outcome
}

// showProgress records a watched fork's lines so far, until ctx ends.
func (r *Responder) showProgress(ctx context.Context, name string, reader *signals.Reader, from time.Time) {
	const mostUpdates = 30
	until := time.Now().Add(r.plan.Horizon)
	r.recordProgress(record.ForkProgress{Name: name, Until: until})
	for {
		wake.Sleep(ctx, max(r.plan.Step, r.plan.Horizon/mostUpdates, time.Second))
		now, err := reader.Now(ctx)
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			continue
		}
		if lines := reader.Metrics(ctx, from, now); ctx.Err() == nil {
			r.recordProgress(record.ForkProgress{Name: name, Series: lines, Until: until})
		}
	}
}

// CutShort ends a fork's watch with what has been seen so far. It ends the baseline's too, if no other fork needs that.
func (r *Responder) CutShort(ctx context.Context, name string) error {
	w := r.forecasts.of(name)
	if w == nil {
		return engine.Refuse(witness.CodeNotFound, "fork %s is not being watched", name)
	}
	if w.isDone() {
		return nil
	}
	w.cut()
	r.forecasts.mu.Lock()
	needed := false
	for _, other := range r.forecasts.watches {
		needed = needed || other != w && other.baseline == w.baseline
	}
	if !needed && !w.baseline.isDone() {
		w.baseline.outdated = true
		w.baseline.cut()
	}
	r.forecasts.mu.Unlock()
	r.await(ctx, w.done)
	return nil
}

// closeForks closes every fork and forgets its forecast, which says nothing of the next outage.
func (r *Responder) closeForks() {
	open := r.Forks.Names()
	r.forecasts.mu.Lock()
	if idle := r.forecasts.baseline; idle != nil {
		idle.outdated = true
		idle.cancel()
	}
	r.forecasts.mu.Unlock()
	for _, name := range r.forecasts.withClosed(nil) {
		r.forecasts.stop(name)
	}
	for _, name := range open {
		// A twin may be slow to stop, and one that is closed already needs nothing.
		r.live.Go(func(context.Context) { _ = r.CloseFork(witness.System, name) })
	}
}

// signalsOf returns a reader of the signals of a session's site.
func signalsOf(s *engine.Session, plan *scenarios.Incident) *signals.Reader {
	return signals.New(plan, s.Sources(), s.Engine().Masker(), s.Scenario.Dir)
}
