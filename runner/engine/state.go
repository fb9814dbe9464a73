package engine

import (
	"context"
	"slices"
	"time"

	"crosscheck/runner/engine/wake"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/mask"
	"crosscheck/witness/record"
)

// State reads the session's observers, and records each reading that shows something new.
type State struct {
	scenario *scenarios.Scenario
	mode     mode
	attended bool
	masker   *mask.Masker
	life     *lifetime
	history  *history
	log      *runLog
	tab      *Tab
	turn     *turn
	tools    *Tools

	// changed fires when something new has been recorded.
	changed wake.Signal
	// shownPage is the page's text as last recorded. The turn guards it.
	shownPage []string
}

// Observe reads the state between calls, and records it.
func (st *State) Observe(ctx context.Context) (state witness.Observation, err error) {
	err = st.turn.run(ctx, func() error {
		if state = st.tab.observers.Read(ctx); ctx.Err() == nil {
			st.history.begin(state)
			st.see(state)
		}
		return ctx.Err()
	})
	return state, err
}

// Seen returns the latest reading, and a channel that closes when another differs from it.
func (st *State) Seen() (witness.Observation, <-chan struct{}) {
	changed := st.changed.Next()
	return st.history.lastSeen(), changed
}

// see records a reading if it shows anything new.
func (st *State) see(state witness.Observation) { st.record(st.news(state)) }

// news keeps a reading, and returns the entry that is owed for it if it shows anything new.
func (st *State) news(state witness.Observation) []record.Payload {
	if !st.history.see(state) {
		return nil
	}
	st.learnPage()
	return []record.Payload{record.Observed{State: state}}
}

// learnPage comes before a new state is recorded, if an observer may have read a password field.
func (st *State) learnPage() {
	readsFields := func(o scenarios.Observer) bool {
		return runsPageCode(o) || o.Kind == scenarios.ObserveDOM || o.Kind == scenarios.ObserveDOMAll
	}
	if slices.ContainsFunc(st.scenario.Observe, readsFields) {
		st.tab.page.LearnSecrets(context.WithoutCancel(st.life))
	}
}

func runsPageCode(o scenarios.Observer) bool {
	return o.Kind == scenarios.ObserveTool || o.Kind == scenarios.ObserveJS
}

// pageNews returns the page's text, if it is new, for a console that has no observer to show. The turn is held.
func (st *State) pageNews(ctx context.Context) []record.Payload {
	if !st.attended || st.mode != liveMode || len(st.scenario.Observe) > 0 {
		return nil
	}
	lines, more := st.tab.page.Outline(ctx)
	if slices.Equal(lines, st.shownPage) {
		return nil
	}
	st.shownPage = lines
	return []record.Payload{record.PageShown{Lines: lines, More: more}}
}

// record records what has been seen.
func (st *State) record(seen []record.Payload) {
	for _, payload := range seen {
		st.log.tell(witness.System, payload)
	}
	if len(seen) > 0 {
		st.changed.Fire()
	}
}

// readBefore reads the state that checks will compare with, and waits for the roots that they need.
func (st *State) readBefore(ctx context.Context, checks []check.Check) witness.Observation {
	st.tools.note() // the call may take them away
	var needed []check.Check
	for _, c := range checks {
		if c.Relative() {
			needed = append(needed, c)
		}
	}
	next, began := rereads{}, time.Now()
	for {
		state := st.tab.observers.Read(ctx)
		lacking := slices.ContainsFunc(needed, func(c check.Check) bool {
			return state.Reading(c.Path.Root()).Unavailable != "" && time.Since(began) < c.Within
		})
		if !lacking || !next.wait(ctx) {
			return state
		}
	}
}
