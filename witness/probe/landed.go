package probe

import (
	"maps"
	"slices"
)

// Same reports whether the same observers could be read for both states, and showed the same.
func (s State) Same(other State) bool {
	return maps.Equal(s.grades, other.grades) && !Transition{Before: s, After: other}.Changed()
}

// Covers reports whether t has moved all that the same step moved in another run. A place that t never had may be
// named by an id of that run, and then another must stand for it.
func (t Transition) Covers(other Transition) bool {
	own, wanted := t.moved(), other.moved()
	return len(own) >= len(wanted) && !slices.ContainsFunc(wanted, func(p place) bool {
		_, had := t.Before.places[p]
		_, has := t.After.places[p]
		return !t.read(p.root) || (had || has) && t.Before.places[p].equals(t.After.places[p])
	})
}

// Without returns the part of the effect that other observers show.
func (e *Effect) Without(observer func(name string) bool) Effect {
	rest := *e
	rest.marks = slices.DeleteFunc(slices.Clone(e.marks), func(m mark) bool { return observer(m.root) })
	return rest
}
