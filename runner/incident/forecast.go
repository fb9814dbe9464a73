package incident

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"crosscheck/runner/engine"
	"crosscheck/runner/engine/wake"
	"crosscheck/runner/incident/fork"
	"crosscheck/runner/incident/signals"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/incident/recovery"
	"crosscheck/witness/incident/series"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

// watch is one twin being watched over the horizon. Its outcome and id may be read once done has closed.
type watch struct {
	cancel  context.CancelFunc
	done    chan struct{}
	outcome *record.Outcome
	id      witness.EvidenceID
	// cut ends it early, with what has been seen so far.
	cut context.CancelFunc
	// outdated marks a baseline that later forks must not use, and recalled a forecast from before a restart.
	outdated, recalled bool

	calls      []witness.ToolCall
	diverged   []string
	liveWrites int64
	baseline   *watch
}

func (w *watch) isDone() bool { return wake.Closed(w.done) }

// forecasts holds each fork's latest watch. A finished one outlives its fork, so that a fixed twin's forks can be compared.
type forecasts struct {
	mu       sync.Mutex
	watches  map[string]*watch
	baseline *watch
}

func (fs *forecasts) of(name string) *watch {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	return fs.watches[name]
}

// stop ends a fork's watch and forgets it.
func (fs *forecasts) stop(name string) {
	fs.mu.Lock()
	w := fs.watches[name]
	delete(fs.watches, name)
	fs.mu.Unlock()
	if w != nil {
		w.cancel()
		<-w.done
	}
}

func (fs *forecasts) withClosed(open []string) []string {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(fs.watches)) {
		if !slices.Contains(open, name) {
			open = append(open, name)
		}
	}
	return open
}

func (fs *forecasts) pending(names []string) []<-chan struct{} {
	var done []<-chan struct{}
	for _, name := range names {
		if w := fs.of(name); w != nil {
			done = append(done, w.done, w.baseline.done)
		}
	}
	return done
}

// forecasting reports whether forks have signals of their own.
func (r *Responder) forecasting() bool { return r.plan != nil && r.Forks.Mode() == record.Twin }

// start runs observe beside the session, and records its outcome as a fork's forecast.
func (r *Responder) start(w *watch, name string, observe func(ctx, untilCut context.Context) record.Outcome) {
	ctx, cancel := context.WithCancel(context.Background())
	untilCut, cut := context.WithCancel(ctx)
	w.cancel, w.cut, w.done = cancel, cut, make(chan struct{})
	started := r.live.Go(func(life context.Context) {
		defer close(w.done)
		defer cancel()
		defer context.AfterFunc(life, cancel)()
		outcome := observe(ctx, untilCut)
		if ctx.Err() != nil {
			return
		}
		if entry, err := r.live.RecordAbout(name, witness.System, record.Forecast{Name: name, Outcome: outcome}); err == nil {
			w.outcome, w.id = &outcome, entry.ID()
		}
	})
	if !started {
		close(w.done)
	}
}

// baseline returns the watch of doing nothing from the live site's present state, starting it if need be.
func (r *Responder) baseline(liveWrites int64) *watch {
	r.forecasts.mu.Lock()
	defer r.forecasts.mu.Unlock()
	earlier := r.forecasts.baseline
	// A fixed twin is in use by now, and could not be watched again.
	failed := earlier != nil && !r.live.Scenario.Twin.Fixed() &&
		(earlier.outdated || earlier.isDone() && (earlier.outcome == nil || earlier.outcome.Series == nil))
	if earlier != nil && !failed &&
		(earlier.liveWrites >= liveWrites || r.live.Scenario.Twin.Fixed() && len(r.Forks.Names()) > 0) {
		return earlier
	}
	w := &watch{liveWrites: liveWrites}
	r.forecasts.baseline = w
	r.start(w, "", func(ctx, untilCut context.Context) (outcome record.Outcome) {
		if earlier != nil {
			<-earlier.done // they would share a fork id
		}
		if err := r.Forks.WithIdleTwin(ctx, func(f *fork.Fork) {
			outcome = r.overHorizon(ctx, untilCut, "", f.Session, f.Unfit)
		}); err != nil {
			outcome.Gap = problem.Sentence(err)
		}
		return outcome
	})
	return w
}

func (r *Responder) forecast(f *fork.Fork) *watch {
	w, twin := &watch{calls: f.Calls, diverged: f.Diverged, liveWrites: f.LiveWrites,
		baseline: r.baseline(f.LiveWrites)}, f.Session
	unfit := f.Unfit
	r.start(w, f.Name, func(ctx, untilCut context.Context) record.Outcome {
		return r.overHorizon(ctx, untilCut, f.Name, twin, unfit)
	})
	r.forecasts.mu.Lock()
	defer r.forecasts.mu.Unlock()
	r.forecasts.watches[f.Name] = w
	return w
}

func (r *Responder) outcome(ctx context.Context, session *engine.Session, reader *signals.Reader,
	from, to time.Time) record.Outcome {
	state, _ := session.State().Observe(ctx) // with no reading, checks on it are unobserved
	return r.rules().Outcome(reader.Metrics(ctx, from, to), state)
}

func (r *Responder) figures(w *watch, calls []witness.ToolCall) *record.Figures {
	var outcome, baseline *record.Outcome
	if w != nil && w.isDone() {
		outcome = w.outcome
	}
	if w != nil && w.baseline.isDone() {
		baseline = w.baseline.outcome
	}
	figures := recovery.Figures(outcome, baseline, calls, r.actions())
	if outcome != nil {
		var live series.Set
		r.live.View(func(run *board.Run) { live = run.AllMetrics })
		r.rules().NoteShortfalls(figures, outcome, live)
	}
	switch {
	case !r.forecasting():
		figures.Gap = "a sealed fork has no signals; that takes a twin"
	case w == nil:
		figures.Gap = "no action has been tried in it"
	case !w.isDone():
		figures.Gap = "it is still being watched"
	case figures.Recovers && baseline != nil && baseline.Recovered:
		figures.ResidualRisk += "; doing nothing also recovers, in " + recovery.Span(*baseline.RecoverySeconds)
	}
	r.rules().Explain(figures, outcome, baseline)
	return figures
}
