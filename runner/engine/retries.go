package engine

import (
	"context"
	"math"
	"slices"
	"strconv"

	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/judge"
	"crosscheck/witness/value"
)

// retries holds a tool that is declared idempotent to changing nothing when its call is repeated.
type retries struct {
	scenario *scenarios.Scenario
	history  *history
	tab      *Tab
}

// repeated returns the earlier ok call that this one repeats, where its tool is declared idempotent.
func (r *retries) repeated(call witness.ToolCall) (judge.Call, bool) {
	key := policyOf(r.scenario, call.Tool).Idempotent
	if key == "" {
		return judge.Call{}, false
	}
	earlier, since := r.history.lastLike(call, key)
	// With no request id, a call is a retry only if nothing was written in between.
	return earlier, earlier.CallID != "" && (key != scenarios.SameArguments || !slices.ContainsFunc(since, judge.Call.Wrote))
}

// awaitEarlierWrite lets the first call's write arrive before its retry leaves, or the retry would be blamed for it.
func (r *retries) awaitEarlierWrite(ctx context.Context, call witness.ToolCall) {
	first, _ := r.repeated(call)
	once := r.onceChecks(call)
	unmoved := func(c check.Check) bool {
		return c.Evaluate(check.Evidence{Before: first.Before, After: first.After}).Outcome != witness.Breached
	}
	var next rereads
	for slices.ContainsFunc(once, unmoved) && r.history.idleFor() < check.DefaultWithin && next.wait(ctx) {
		first.After = r.tab.observers.Read(ctx)
	}
}

// onceChecks are the checks that a retry changes nothing.
func (r *retries) onceChecks(call witness.ToolCall) []check.Check {
	if _, isRetry := r.repeated(call); !isRetry {
		return nil
	}
	paths := policyOf(r.scenario, call.Tool).Changes
	if len(paths) == 0 {
		for _, o := range r.scenario.Observe {
			if path, err := value.ParsePath(value.KeyPath("", o.Name)); err == nil {
				paths = append(paths, path)
			}
		}
	}
	once := func(path value.Path) check.Check {
		return check.Check{Path: path, Operator: check.Unchanged, Severity: witness.Critical,
			Within: check.DefaultWithin, Once: true}
	}
	var checks []check.Check
	for _, path := range paths {
		if !check.MovesByItself(r.history.lastSeen(), path) {
			checks = append(checks, once(path))
		}
	}
	if len(checks) == 0 {
		why := "what the retry of " + call.Tool + " could change is unobserved, volatile or ignored"
		return []check.Check{once(value.MustPath("retry")).Unobservable(judge.DidNotRun(why))}
	}
	return checks
}

// identities has the places of a history's first calls, by the likeness of one argument or of all.
type identities struct {
	indexed int
	places  map[string][]int
}

func identityOf(call witness.ToolCall, key string) value.Value {
	if key == scenarios.SameArguments {
		return call.Arguments
	}
	return call.Arguments.Get(key)
}

// likeness is the same for equal values, whatever the order of their keys and the spelling of their numbers.
func likeness(v value.Value) string { return withPlainNumbers(v).Sorted().String() }

func withPlainNumbers(v value.Value) value.Value {
	if v.Kind() == value.Number {
		number, _ := strconv.ParseFloat(v.Plain(), 64) // one out of range is infinite
		return value.Text(strconv.FormatFloat(math.Abs(number), 'g', -1, 64))
	}
	return v.Map(func(_ string, child value.Value) value.Value { return withPlainNumbers(child) })
}

// lastLike returns the latest call of a tool that worked with the same identity, if any, and the calls since.
func (h *history) lastLike(call witness.ToolCall, key string) (earlier judge.Call, since []judge.Call) {
	wanted := identityOf(call, key)
	if wanted.IsZero() {
		return judge.Call{}, nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, i := range slices.Backward(h.placesLike(wanted, key)) {
		if c := &h.calls[i]; c.Tool == call.Tool && c.Status == witness.StatusOK &&
			value.Equal(identityOf(c.ToolCall, key), wanted) {
			h.lent = true
			return *c, h.calls[i+1:]
		}
	}
	return judge.Call{}, nil
}

// placesLike narrows the search of a long run. A short one, such as a live session's, is searched whole.
func (h *history) placesLike(wanted value.Value, key string) (places []int) {
	if len(h.calls) <= judgedCalls {
		for i := range h.calls {
			places = append(places, i)
		}
		return places
	}
	if h.identities == nil {
		h.identities = map[string]*identities{}
	}
	if h.identities[key] == nil {
		h.identities[key] = &identities{places: map[string][]int{}}
	}
	index := h.identities[key]
	for ; index.indexed < len(h.calls); index.indexed++ {
		like := likeness(identityOf(h.calls[index.indexed].ToolCall, key))
		index.places[like] = append(index.places[like], index.indexed)
	}
	return index.places[likeness(wanted)]
}
