package probe

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/value"
)

// A number this large is a time or an id, which is not to be added up.
const largestAmount = 1e9

// State is an observation in a form that can be compared between runs. The items of a list are pooled under one
// path, so that their order does not matter.
type State struct {
	// document has the readings by name, and places their measures.
	document value.Value
	places   map[place]measure
	host     string
	// grades holds the roots that could be read.
	grades map[string]witness.Grade
}

type place struct {
	root, path string
	aspect     aspect
}

type aspect uint8

const (
	content aspect = iota
	items
	members
	// whole is a root as one text, which also shows the order of its lists.
	whole
)

// measure is the sum of the amounts at a place, and its other values in sorted order.
type measure struct {
	amount float64
	texts  []string
}

func (m measure) equals(other measure) bool {
	const rounding = 1e-6
	return math.Abs(m.amount-other.amount) < rounding && slices.Equal(m.texts, other.texts)
}

func (m measure) value() value.Value {
	if len(m.texts) > 0 {
		return value.ParseOrText(strings.Join(m.texts, ", "))
	}
	return value.ParseOrText(strconv.FormatFloat(m.amount, 'g', 12, 64))
}

// StateOf leaves out the page's address, secrets and what is volatile. host is the site's, whose port may differ
// from run to run.
func StateOf(seen witness.Observation, host string) State {
	s, document := State{host: host, grades: map[string]witness.Grade{}}, value.ObjectOf()
	for _, reading := range seen.Stable() {
		if reading.Name != check.PageRoot && !reading.Secret && reading.Unavailable == "" && !check.IsErrorBody(reading) {
			s.grades[reading.Name], document = reading.Grade, document.With(reading.Name, reading.Value)
		}
	}
	return s.holding(document)
}

// holding returns s with other readings by the same observers.
func (s State) holding(document value.Value) State {
	s.document, s.places = document, map[place]measure{}
	for root := range s.grades {
		path, read := value.KeyPath("", root), document.Get(root)
		s.add(root, path, read)
		s.places[place{root, path, whole}] = measure{texts: []string{strings.ReplaceAll(read.String(), s.host, "site")}}
	}
	for _, m := range s.places {
		slices.Sort(m.texts)
	}
	return s
}

func (s State) add(root, path string, v value.Value) {
	at, found := place{root, path, content}, measure{}
	switch v.Kind() {
	case value.Absent, value.Null:
		return
	case value.List:
		at.aspect, found.amount = items, float64(v.Len())
		for _, item := range v.Items() {
			s.add(root, path+"[*]", item)
		}
	case value.Object:
		at.aspect, found.amount = members, float64(v.Len())
		for _, member := range v.Members() {
			s.add(root, value.KeyPath(path, member.Key), member.Value)
		}
	default:
		// A page shows its amounts as text.
		if amount, err := strconv.ParseFloat(v.Plain(), 64); err == nil && math.Abs(amount) < largestAmount {
			found.amount = amount
		} else {
			found.texts = []string{strings.ReplaceAll(v.String(), s.host, "site")}
		}
	}
	sum := s.places[at]
	s.places[at] = measure{sum.amount + found.amount, append(sum.texts, found.texts...)}
}

// Transition is the state on either side of a step.
type Transition struct {
	Before, After State
	// Start is that of the step's run. It is zero for the first.
	Start Start
}

// Changed reports whether any state differs.
func (t Transition) Changed() bool { return len(t.moved()) > 0 }

func (t Transition) read(root string) bool {
	return t.Before.grades[root] != "" && t.After.grades[root] != ""
}

func (t Transition) at(p place) (before, after measure) { return t.Before.places[p], t.After.places[p] }

func (t Transition) moved() []place {
	var moved []place
	for _, state := range []State{t.Before, t.After} {
		for p := range state.places {
			if before, after := t.at(p); t.read(p.root) && !before.equals(after) {
				moved = append(moved, p)
			}
		}
	}
	slices.SortFunc(moved, func(a, b place) int {
		if a.path == b.path {
			return int(a.aspect) - int(b.aspect)
		}
		return strings.Compare(a.path, b.path)
	})
	return slices.Compact(moved)
}
