package value

import (
	"slices"

	"github.com/theory/jsonpath/spec"
)

// filteredSegments counts p's segments up to its last filter. It is 0 for a path with none.
func (p Path) filteredSegments() int {
	for i, segment := range slices.Backward(p.segments()) {
		if slices.ContainsFunc(segment.Selectors(), isFilter) {
			return i + 1
		}
	}
	return 0
}

func isFilter(selector spec.Selector) bool {
	_, is := selector.(*spec.FilterSelector)
	return is
}

// Reach is the part of a changing document that a path stands for. With a filter, that is the rows which the filter
// picks before or after the change. Otherwise it is all below the part of the path that names one place.
type Reach struct {
	filtered bool
	was, now reached
}

// reached is a Reach in one document.
type reached struct {
	fixed spec.NormalizedPath
	// rows are those picked, and holders all that lies above them.
	rows, holders map[string]bool
	// whole says that the filter left out no row.
	whole bool
}

// Reach returns what p stands for while a document goes from before to after.
func (p Path) Reach(before, after Value) Reach {
	return Reach{p.filteredSegments() > 0, p.reachIn(before), p.reachIn(after)}
}

func (p Path) reachIn(document Value) reached {
	r := reached{fixed: document.fromStart(p.fixed), rows: map[string]bool{}, holders: map[string]bool{}}
	if n := p.filteredSegments(); n > 0 {
		rows, _ := p.matches(n, document)
		for _, row := range rows {
			r.rows[row.String()] = true
			for depth := range row {
				r.holders[row[:depth].String()] = true
			}
		}
		r.whole = len(r.rows) >= document.at(r.fixed).Len()
	}
	return r
}

// Covers reports whether a change lies within the reach.
func (r Reach) Covers(change Located) bool {
	onPath := overlap(r.was.fixed, change.was) || overlap(r.now.fixed, change.now)
	switch {
	case !onPath || !r.filtered:
		return onPath
	case r.was.inRow(change.was) || r.now.inRow(change.now):
		return true
	case change.Reordered:
		// Which of the rows moved cannot be told.
		return r.was.holders[change.was.String()] || r.now.holders[change.now.String()]
	case max(len(change.was), len(change.now)) <= len(r.now.fixed):
		// The list itself came or went, with all its rows.
		return r.was.whole && r.now.whole
	default:
		return change.was != nil && r.was.holders[change.was.String()] || change.now != nil && r.now.holders[change.now.String()]
	}
}

// Apart reports whether two filters each pick rows, and none that the other picks.
func (r Reach) Apart(other Reach) bool {
	picks := func(r Reach) bool { return len(r.was.rows)+len(r.now.rows) > 0 }
	return picks(r) && picks(other) && !r.was.meets(other.was) && !r.now.meets(other.now)
}

func (r reached) meets(other reached) bool {
	for row := range r.rows {
		if other.rows[row] || other.holders[row] {
			return true
		}
	}
	for row := range other.rows {
		if r.holders[row] {
			return true
		}
	}
	return false
}

func (r reached) inRow(place spec.NormalizedPath) bool {
	for depth := range place {
		if r.rows[place[:depth+1].String()] {
			return true
		}
	}
	return false
}

func overlap(a, b spec.NormalizedPath) bool {
	shared := min(len(a), len(b))
	return shared > 0 && slices.Equal(a[:shared], b[:shared])
}
