package incident

import (
	"context"
	"slices"
	"time"

	"crosscheck/runner/engine"
	"crosscheck/runner/incident/fork"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/incident/recovery"
	"crosscheck/witness/judge"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
	"crosscheck/witness/report"
	"crosscheck/witness/value"
)

// Opened is a fork as it opened.
type Opened struct {
	Mode     record.ForkMode
	Diverged []string
	Tools    []record.ListedTool
}

// Fork opens a fork.
func (r *Responder) Fork(ctx context.Context, actor witness.Actor, spec fork.Spec) (Opened, error) {
	if err := checkProse(spec.Hypothesis); err != nil {
		return Opened{}, err
	}
	if r.forecasting() && r.live.Scenario.Twin.Fixed() && len(r.Forks.Names()) == 0 {
		// The one twin must first show what doing nothing does.
		if !r.await(ctx, r.baseline(r.live.Writes()).done) {
			return Opened{}, problem.New(engine.Refuse(witness.CodeBusy,
				"the twin has a fixed URL, and is still being watched with nothing done"),
				"try again in a while")
		}
	}
	f, err := r.Forks.Open(ctx, actor, spec)
	if err != nil {
		return Opened{}, err
	}
	defer f.Unlock()
	r.forecasts.stop(f.Name)
	if r.forecasting() && !r.live.Scenario.Twin.Fixed() {
		r.baseline(f.LiveWrites)
	}
	if len(f.Calls) > 0 {
		_, err = r.acted(actor, f)
	}
	return Opened{r.Forks.Mode(), f.Diverged, f.Session.Tools().List(actor)}, err
}

// CloseFork closes a fork.
func (r *Responder) CloseFork(actor witness.Actor, name string) error {
	// A fixed twin's forks must close before they can be compared, so theirs are kept.
	if w := r.forecasts.of(name); w != nil && (!w.isDone() || !r.live.Scenario.Twin.Fixed()) {
		r.forecasts.stop(name)
	}
	return r.Forks.Close(actor, name)
}

// Simulation is what came of a call in a fork.
type Simulation struct {
	Fork string
	judge.Call
	// Figures is nil unless the call was an action and its forecast is in. Watching says that it is yet to come.
	Figures    *record.Figures
	ForecastID witness.EvidenceID
	Watching   bool
}

// Simulate makes a call in a fork and, if that is an action, watches what the twin's signals then do.
func (r *Responder) Simulate(ctx context.Context, actor witness.Actor, name string, call witness.ToolCall) (Simulation, error) {
	held, cancel := context.WithTimeout(ctx, r.hold) // the wait for the twin counts too
	defer cancel()
	// However short the hold, a twin that is ready must have the time to be read.
	const leastWait = 5 * time.Second
	waiting, stop := context.WithTimeout(ctx, max(r.hold, leastWait))
	defer stop()
	simulation, w, err := r.act(ctx, waiting, actor, name, r.withDefaults(call))
	if err != nil || w == nil {
		return simulation, err
	}
	if simulation.Watching = !r.await(held, w.done, w.baseline.done); !simulation.Watching {
		simulation.Figures, simulation.ForecastID = r.figures(w, w.calls), w.id
	}
	return simulation, nil
}

// Tune is Simulate in the fork that the operator has focused.
func (r *Responder) Tune(ctx context.Context, actor witness.Actor, call witness.ToolCall) (Simulation, error) {
	name := r.Forks.Focused()
	if name == "" {
		return Simulation{}, problem.New(engine.Refuse(witness.CodeNoFocus, "the operator has focused no fork"),
			"ask the operator to focus one, or name a fork with scenario_simulate")
	}
	return r.Simulate(ctx, actor, name, call)
}

// act makes a call in a fork. An agent waits for the twin only until held ends.
func (r *Responder) act(ctx, held context.Context, actor witness.Actor, name string,
	call witness.ToolCall) (Simulation, *watch, error) {
	f, err := r.Forks.Lock(name)
	if err != nil {
		return Simulation{}, nil, err
	}
	defer f.Unlock()
	rewound, writes := false, f.Session.WouldWrite(engine.Intent{Actor: actor, ToolCall: call})
	if writes && actor.Role() != witness.Operator && f.AwaitFault(held) != nil {
		return Simulation{}, nil, problem.New(engine.Refuse(witness.CodeBusy,
			"the twin has yet to give data and show the fault, so nothing was done in it"),
			"make the same call again; the wait goes on where it stopped")
	}
	if writes && r.forecasts.of(name) != nil {
		r.forecasts.stop(name)
		if err = f.Rewind(ctx, actor, "the clock (its earlier actions have had a whole horizon)"); err != nil {
			return Simulation{}, nil, err
		}
		rewound = true
	}
	result, isAction, err := f.Act(ctx, actor, call)
	simulation := Simulation{Fork: name, Call: result}
	if err != nil || !isAction && !rewound {
		return simulation, nil, err
	}
	w, err := r.acted(actor, f)
	if !isAction {
		w = nil // the forecast is of the earlier actions alone
	}
	return simulation, w, err
}

// acted records a fork's actions, and starts watching it if there is anything to watch.
func (r *Responder) acted(actor witness.Actor, f *fork.Fork) (*watch, error) {
	_, err := r.live.RecordAbout(f.Name, actor, record.ForkActed{Name: f.Name, Calls: f.Calls, Watching: r.forecasting()})
	if err != nil || !r.forecasting() {
		return nil, err
	}
	return r.forecast(f), nil
}

// withDefaults gives a call with no arguments those that its action declares.
func (r *Responder) withDefaults(call witness.ToolCall) witness.ToolCall {
	if r.plan != nil && call.Arguments.Len() == 0 {
		if i := slices.IndexFunc(r.plan.Actions, func(a scenarios.Action) bool { return a.Name == call.Tool }); i >= 0 {
			call.Arguments = r.plan.Actions[i].Args
		}
	}
	call.Arguments = call.Arguments.Or(value.ObjectOf())
	return call
}

// Compare ranks the named forks, or all that are open. It returns the comparison with its entry.
func (r *Responder) Compare(ctx context.Context, actor witness.Actor,
	names []string) (record.Compared, witness.EvidenceID, error) {
	if len(names) == 0 {
		names = r.forecasts.withClosed(r.Forks.Names())
	}
	if len(names) == 0 {
		return record.Compared{}, "", problem.New(engine.Refuse(witness.CodeNotFound, "there is no fork to compare"),
			"open one with scenario_fork")
	}
	r.await(ctx, r.forecasts.pending(names)...)
	state, err := r.live.State().Observe(ctx)
	if err != nil {
		return record.Compared{}, "", err
	}
	sides, compared := []recovery.Side{{Name: recovery.Live, State: state}}, record.Compared{}
	for _, name := range names {
		ranked, side, err := r.describe(ctx, name)
		if err != nil {
			return record.Compared{}, "", err
		}
		compared.Ranking, sides = append(compared.Ranking, ranked), append(sides, side)
	}
	if compared.Differences = recovery.Differences(sides); r.plan != nil {
		recovery.Rank(compared.Ranking)
		compared.Reason = recovery.Order
	} else {
		recovery.RankByChecks(compared.Ranking)
		compared.Reason = recovery.OrderByChecks
	}
	entry, err := r.live.Record(actor, compared)
	return compared, entry.ID(), err
}

func (r *Responder) describe(ctx context.Context, name string) (record.Ranked, recovery.Side, error) {
	ranked, side := record.Ranked{Fork: name}, recovery.Side{Name: name}
	f, err := r.Forks.Lock(name)
	w := r.forecasts.of(name) // under the lock, it is the forecast of these very calls
	switch {
	case err == nil:
		defer f.Unlock()
		ranked.Actions, ranked.Diverged = report.List(f.Calls), f.Diverged
		if side.State, ranked.Checks, err = f.Session.Contract().Glance(ctx); err != nil {
			return ranked, side, err
		}
	case w == nil:
		return ranked, side, err
	default:
		ranked.Actions, ranked.Diverged = w.calls, w.diverged
	}
	if r.plan != nil {
		ranked.Figures = r.figures(w, ranked.Actions)
	}
	return ranked, side, nil
}
