package probe

import (
	"slices"

	"crosscheck/witness/value"
)

// Start is how a run found the site, beside how the first run found it. The difference is what earlier runs have left.
type Start struct{ First, This State }

// Differs reports whether earlier runs have left anything.
func (s Start) Differs() bool { return Transition{Before: s.First, After: s.This}.Changed() }

// withoutLeftovers takes from both sides the rows that earlier runs have left and this one has not touched.
func (t Transition) withoutLeftovers() Transition {
	before, after := withoutLeftovers(t.Start.First.document, t.Start.This.document, t.Before.document, t.After.document)
	t.Before, t.After = t.Before.holding(before), t.After.holding(after)
	return t
}

func withoutLeftovers(first, start, before, after value.Value) (value.Value, value.Value) {
	switch {
	case value.Equal(first, start) || before.Kind() != after.Kind():
	case before.Kind() == value.Object:
		for _, m := range start.Members() {
			was, now := withoutLeftovers(first.Get(m.Key), m.Value, before.Get(m.Key), after.Get(m.Key))
			before, after = before.With(m.Key, was), after.With(m.Key, now)
		}
	case before.Kind() == value.List:
		return withoutLeftoverRows(first.Items(), start.Items(), slices.Clone(before.Items()), slices.Clone(after.Items()))
	}
	return before, after
}

func withoutLeftoverRows(first, start, before, after []value.Value) (value.Value, value.Value) {
	inFirst, inStart := value.MatchRows(first, start), value.MatchRows(start, before)
	for now, was := range value.MatchRows(before, after) {
		if was == value.NoRow || inStart[was] == value.NoRow {
			continue
		}
		found := start[inStart[was]]
		switch original := inFirst[inStart[was]]; {
		case original != value.NoRow:
			before[was], after[now] = withoutLeftovers(first[original], found, before[was], after[now])
		// A reset may give the same rows new ids, so only a list that has grown holds leftovers.
		case len(start) > len(first) && value.Equal(found, before[was]) && value.Equal(found, after[now]):
			before[was], after[now] = value.Value{}, value.Value{}
		}
	}
	return value.ListOf(slices.DeleteFunc(before, value.Value.IsZero)...),
		value.ListOf(slices.DeleteFunc(after, value.Value.IsZero)...)
}
