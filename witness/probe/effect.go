package probe

import (
	"slices"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/value"
)

// Effect is what a step does to the state every time.
type Effect struct {
	marks []mark
	// unrepeatable is a path that the first run had used up for the second, such as a flag that stays set.
	unrepeatable string
	// Backend says that the effect is seen from outside the browser.
	Backend bool
	// alike says that both runs began in the same state, so that nothing is known of the step among leftovers.
	alike bool
}

// mark is one place that a step moves, with how the first run found and left it.
type mark struct {
	place
	before, after measure
	rule          rule
}

type rule uint8

const (
	// fromSameStart is all that is known when both runs began alike.
	fromSameStart rule = iota
	byAmount
	toValue
	// anyChange is for what differs every time, as ids and times do.
	anyChange
)

// Learn finds a step's effect from two runs without faults. What they do not share is no part of it.
func Learn(first, second Transition) Effect {
	moved, second := first.moved(), second.withoutLeftovers()
	// The page may show a write that never arrived, or miss one that did, so the backend alone counts if it moved.
	onPage := func(p place) bool { return first.After.grades[p.root] != witness.GradeBackend }
	e := Effect{Backend: slices.ContainsFunc(moved, func(p place) bool { return !onPage(p) }), alike: !second.Start.Differs()}
	if e.Backend {
		moved = slices.DeleteFunc(moved, onPage)
	}
	var stray []place
	for _, wanted := range []aspect{content, items, members, whole} {
		for _, p := range moved {
			if p.aspect == wanted && e.needs(p, stray) && !e.learn(p, first, second) {
				stray = append(stray, p)
			}
		}
	}
	if len(e.marks) == 0 && len(stray) > 0 {
		e.unrepeatable = stray[0].path
	}
	if e.counts() {
		e.marks = slices.DeleteFunc(e.marks, func(m mark) bool { return m.rule == anyChange })
	}
	return e
}

// needs keeps the coarse aspects for where the fine ones fail: objects keyed by new ids, and reordered lists.
func (e *Effect) needs(p place, stray []place) bool {
	switch p.aspect {
	case members:
		return slices.ContainsFunc(stray, func(s place) bool { return s.path != p.path && strings.HasPrefix(s.path, p.path) })
	case whole:
		return !slices.ContainsFunc(e.marks, func(m mark) bool { return m.root == p.root })
	default:
		return true
	}
}

// learn reports whether the second run moved p too.
func (e *Effect) learn(p place, first, second Transition) bool {
	m := mark{place: p}
	m.before, m.after = first.at(p)
	before, after := second.at(p)
	sameStart, sameEnd := before.equals(m.before), after.equals(m.after)
	switch {
	case !second.read(p.root):
		return false
	case before.equals(after):
		// A key that the second run never had is an id of the first.
		if _, had := second.Before.places[p]; had && !sameStart && e.unrepeatable == "" {
			e.unrepeatable = p.path
		}
		return false
	case sameStart && sameEnd:
		m.rule = fromSameStart
	case sameEnd:
		m.rule = toValue
	case m.isAmount() && after.equals(m.shifted(before)):
		m.rule = byAmount
	default:
		m.rule = anyChange
	}
	e.marks = append(e.marks, m)
	return true
}

func (m mark) isAmount() bool { return len(m.before.texts)+len(m.after.texts) == 0 }

func (m mark) shifted(from measure) measure {
	return measure{amount: from.amount + m.after.amount - m.before.amount}
}

// counts reports whether the effect is exact enough to tell once from twice.
func (e *Effect) counts() bool {
	return slices.ContainsFunc(e.marks, func(m mark) bool { return m.rule != anyChange })
}

// Extent is how much of an effect was seen.
type Extent uint8

// The extents. A later one outweighs an earlier.
const (
	// Invisible is for a step that moves no observed state.
	Invisible Extent = iota
	Once
	Unreadable
	// OtherStart is for state from which the step's effect cannot be foretold, or would not show.
	OtherStart
	Missing
	Different
	Excess
)

// Sighting is how much of an effect was seen, with a place that shows it.
type Sighting struct {
	Extent         Extent
	Path           string
	Expected, Seen value.Value
	// subject names the place in a sentence.
	subject string
}

// In looks for the effect in what a step did in another run.
func (e *Effect) In(t Transition) Sighting {
	if e.unrepeatable != "" {
		return Sighting{Extent: OtherStart, Path: e.unrepeatable, subject: e.unrepeatable}
	}
	var worst Sighting
	own, untried := t.withoutLeftovers(), e.AmongLeftovers(t.Start)
	for _, m := range e.marks {
		seen := m.in(own)
		if untried && e.leftoversExplain(m, seen.Extent) || seen.Extent == Missing && m.inPlace(t, own) {
			seen.Extent = OtherStart
		}
		if seen.Extent > worst.Extent {
			worst = seen
		}
	}
	return worst
}

// AmongLeftovers reports whether a run began among leftovers, as no run without faults did.
func (e *Effect) AmongLeftovers(start Start) bool { return e.alike && start.Differs() }

// leftoversExplain reports whether an honest tool may have left m so: by finding its row already there, or
// because a total or a latest entry takes in the leftovers.
func (e *Effect) leftoversExplain(m mark, extent Extent) bool {
	addsRows := slices.ContainsFunc(e.marks, func(m mark) bool { return m.aspect == items && m.after.amount > m.before.amount })
	return extent == Different || extent == Excess && m.rule == toValue || extent == Missing && addsRows
}

// inPlace reports whether the only rows in which the step could set its value are leftovers, which may have it already.
func (m mark) inPlace(all, own Transition) bool {
	_, inAll := all.Before.places[m.place]
	_, inOwn := own.Before.places[m.place]
	return m.rule == toValue && inAll && !inOwn
}

func (m mark) in(t Transition) Sighting {
	before, after := t.at(m.place)
	want := m.after
	if m.rule == byAmount {
		want = m.shifted(before)
	}
	s := Sighting{Path: m.path, Expected: want.value(), Seen: after.value(), subject: m.path}
	if m.aspect == items || m.aspect == members {
		s.subject = "the count of " + m.path
	}
	switch {
	case !t.read(m.root):
		s.Extent = Unreadable
	case m.rule == anyChange && after.equals(before):
		s.Extent, s.Expected = Missing, value.Value{}
	case m.rule == anyChange:
		s.Extent = Once
	case m.rule == fromSameStart && m.isAmount() && after.equals(m.shifted(before)):
		s.Extent = Once
	case m.rule == fromSameStart && !before.equals(m.before), want.equals(before):
		s.Extent = OtherStart
	case after.equals(want):
		s.Extent = Once
	case after.equals(before):
		s.Extent = Missing
	case (after.amount-want.amount)*(want.amount-before.amount) > 0:
		s.Extent = Excess
	default:
		s.Extent = Different
	}
	return s
}
