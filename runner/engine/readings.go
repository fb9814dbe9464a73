package engine

import (
	"slices"

	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/judge"
	"crosscheck/witness/value"
)

// rootReadings are one root's readings at a run's start and in its first calls, less those that repeat the one before.
type rootReadings struct {
	calls  int
	states []witness.Observation
}

func (r *rootReadings) add(root string, state witness.Observation) {
	i := slices.IndexFunc(state, func(reading witness.Reading) bool { return reading.Name == root })
	if i >= 0 && (len(r.states) == 0 || !repeats(r.states[len(r.states)-1][0], state[i])) {
		r.states = append(r.states, state[i:i+1])
	}
}

// repeats leaves out what an observer's declaration fixes, such as its grade.
func repeats(a, b witness.Reading) bool {
	return a.Unavailable == b.Unavailable && a.Miss == b.Miss && a.Meant == b.Meant && a.Matches == b.Matches &&
		a.Opaque == b.Opaque && a.Secret == b.Secret && value.Equal(a.Value, b.Value)
}

// readings lists the earlier readings that checks may look through. A check that finds nothing looks through them all,
// so a long run gives only those of the checks' roots, and no repeats.
func (h *history) readings(checks []check.Check) (states []witness.Observation) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.calls) <= judgedCalls {
		return judge.Run{Start: h.start, Calls: h.calls}.Readings()
	}
	var roots []string
	for _, c := range checks {
		roots = append(roots, c.Roots()...)
	}
	slices.Sort(roots)
	for _, root := range slices.Compact(roots) {
		if read := slices.Clip(h.readingsOf(root)); states == nil {
			states = read
		} else {
			states = append(states, read...)
		}
	}
	return states
}

func (h *history) readingsOf(root string) []witness.Observation {
	if h.read == nil {
		h.read = map[string]*rootReadings{}
	}
	r := h.read[root]
	if r == nil {
		r = &rootReadings{}
		r.add(root, h.start)
		h.read[root] = r
	}
	for ; r.calls < len(h.calls); r.calls++ {
		r.add(root, h.calls[r.calls].Before)
		r.add(root, h.calls[r.calls].After)
	}
	return r.states
}
