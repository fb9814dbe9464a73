package fork

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"crosscheck/runner/agent/isolated"
	"crosscheck/runner/engine"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/incident/recovery"
	"crosscheck/witness/judge"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// Fork is one rehearsal copy. Its fields are for whoever has locked it.
type Fork struct {
	Spec
	// Session is nil once the fork has closed.
	Session *engine.Session
	// Calls are its actions, its parents' first. They are what a proposal would send.
	Calls    []witness.ToolCall
	Diverged []string
	// LiveWrites is the live session's count of writes when the fork was copied from it.
	LiveWrites int64
	// Started is when its twin came up. Unfit says why the twin can give no forecast, if it cannot.
	Started time.Time
	Unfit   string

	// awaited says that this twin has been waited for.
	awaited bool
	set     *Set
	mode    record.ForkMode
	busy    sync.Mutex
	twin    *twin
	// replayed is what brought a twin to the live site's state.
	replayed []witness.ToolCall
}

// Unlock gives the fork to its next user.
func (f *Fork) Unlock() { f.busy.Unlock() }

// build opens the fork's session and brings it to its parent's state. A nil parent is the live session.
func (f *Fork) build(ctx context.Context, actor witness.Actor, parent *Fork) error {
	source := f.set.Live
	if parent != nil {
		source = parent.Session
	}
	original, err := source.Copy(ctx)
	if err != nil {
		return err
	}
	f.LiveWrites = original.WriteCount
	if parent != nil {
		f.Calls, f.LiveWrites, f.replayed = slices.Clone(parent.Calls), parent.LiveWrites, parent.replayed
	} else if f.mode == record.Twin && !f.set.Live.Scenario.Twin.SkipReplay {
		f.replayed = original.Writes
	}
	if f.mode == record.Sealed {
		f.Session, f.Diverged, err = isolated.Open(ctx, actor, f.set.Live, f.Name, original)
		return err
	}
	failures, err := f.buildTwin(ctx, actor)
	if err != nil {
		return err
	}
	state, err := f.Session.State().Observe(ctx)
	f.Diverged = slices.Concat(failures, recovery.Diverged(original.State, state, true))
	return err
}

func (f *Fork) buildTwin(ctx context.Context, actor witness.Actor) (failures []string, err error) {
	live := f.set.Live
	f.set.StopLeftovers()
	if f.twin, err = startTwin(ctx, live, f.Name); err != nil {
		return nil, err
	}
	f.Started, f.Unfit, f.awaited = time.Now(), "", false
	scenario := live.Scenario.InTwin(f.twin.vars, live.URL(), f.twin.url)
	scenario.Site = scenarios.Site{Label: f.twin.url, URL: f.twin.url}
	f.Session, err = live.OpenFork(ctx, actor, engine.Fork{Name: f.Name, Scenario: scenario, Network: f.twin.policy})
	if err != nil {
		return nil, err
	}
	if failures, err = f.replay(ctx, f.replayed); err != nil {
		return nil, err
	}
	if f.set.Align != nil {
		failures = append(failures, f.set.Align(ctx, f.Session)...)
	}
	if len(f.Calls) > 0 {
		if err := f.AwaitFault(ctx); err != nil {
			return nil, err
		}
	}
	own, err := f.replay(ctx, f.Calls)
	return f.stillDiverged(append(failures, own...)), err
}

// WellAlready ends the divergence of a metric on which a twin does not show the fault.
const WellAlready = " (well in the twin, but not on the live site)"

// AwaitFault waits for a twin once, before its first action.
func (f *Fork) AwaitFault(ctx context.Context) error {
	if f.awaited || f.twin == nil || f.set.AwaitFault == nil {
		return nil
	}
	f.Unfit = f.set.AwaitFault(ctx, f)
	f.awaited = ctx.Err() == nil
	return ctx.Err()
}

// stillDiverged drops what a twin that has come to show the fault no longer differs in.
func (f *Fork) stillDiverged(diverged []string) []string {
	return slices.DeleteFunc(slices.Clone(diverged), func(path string) bool {
		return f.awaited && f.Unfit == "" && strings.HasSuffix(path, WellAlready)
	})
}

func (f *Fork) prepareToAct(ctx context.Context, actor witness.Actor) error {
	if err := f.AwaitFault(ctx); err != nil {
		return err
	}
	if diverged := f.stillDiverged(f.Diverged); len(diverged) < len(f.Diverged) {
		f.Diverged = diverged
		return f.recordOpened(actor)
	}
	return nil
}

// replay makes calls again, and names those that did not work this time.
func (f *Fork) replay(ctx context.Context, calls []witness.ToolCall) (failures []string, err error) {
	var results []judge.Call
	for _, call := range calls {
		result, err := f.Session.Make(ctx, engine.Intent{Actor: witness.System, ToolCall: call})
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return isolated.FailedReplays(results), nil
}

func (f *Fork) recordOpened(actor witness.Actor) error {
	_, err := f.set.Live.RecordAbout(f.Name, actor, record.ForkOpened{Name: f.Name, From: f.From, Hypothesis: f.Hypothesis,
		Mode: f.mode, Session: f.Session.Scope.Session, Diverged: f.Diverged})
	return err
}

// Rewind starts a twin anew and repeats its actions, so that the next one joins them at the same moment, as it would
// in a proposal. A twin that cannot be started anew is marked diverged, for the reason given.
func (f *Fork) Rewind(ctx context.Context, actor witness.Actor, otherwise string) error {
	if f.twin == nil {
		return nil
	}
	if !f.twin.renewable {
		f.Diverged = append(slices.Clip(f.Diverged), otherwise)
		return f.recordOpened(actor)
	}
	f.discard()
	_, err := f.buildTwin(ctx, actor)
	if err == nil {
		err = f.recordOpened(actor)
	}
	if err != nil {
		return cmp.Or(f.close(witness.System), err)
	}
	return nil
}

// Act makes a call in the fork, and reports whether it counts as one of the fork's actions.
func (f *Fork) Act(ctx context.Context, actor witness.Actor, call witness.ToolCall) (judge.Call, bool, error) {
	intent := engine.Intent{Actor: actor, ToolCall: call}
	if f.Session.WouldWrite(intent) {
		if err := f.prepareToAct(ctx, actor); err != nil {
			return judge.Call{}, false, err
		}
	}
	result, err := f.Session.Make(ctx, intent)
	// In a sealed fork a tool may fail only because its request could not leave.
	blocked := slices.ContainsFunc(result.Effects.Requests, func(r witness.Request) bool {
		return r.Blocked && f.mode == record.Sealed
	})
	if err != nil || !result.Wrote() {
		return result, false, err
	}
	if result.Status != witness.StatusOK && !blocked {
		// It may have had its effect all the same, and another action would get the credit.
		return result, false, f.Rewind(ctx, actor,
			fmt.Sprintf("%s (it ended %s, and may have had an effect)", call.Tool, result.Status))
	}
	f.Calls = append(slices.Clip(f.Calls), witness.ToolCall{Tool: call.Tool, Arguments: call.Arguments.Or(value.ObjectOf())})
	return result, true, nil
}

func (f *Fork) close(actor witness.Actor) error {
	f.discard()
	f.set.forget(f)
	_, err := f.set.Live.RecordAbout(f.Name, actor, record.ForkClosed{Name: f.Name})
	return err
}

func (f *Fork) discard() {
	if f.Session != nil {
		_ = f.Session.Stop(nil) // a ledger that fails here fails the next entry too
		f.Session = nil
	}
	if f.twin != nil {
		f.twin.stop()
		f.twin = nil
	}
}
