package value

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/theory/jsonpath"
	"github.com/theory/jsonpath/spec"
)

// Path is an RFC 9535 JSONPath without the leading "$.". It starts with a name, its root.
type Path struct {
	text string
	// query has the shape of the path, but not the numbers of its filters.
	query *jsonpath.Path
	// fixed is the leading part that names one place; all of it, for a singular path.
	fixed    spec.NormalizedPath
	singular bool
}

// ParsePath reads a path. A leading "$" or "$." is allowed.
func ParsePath(text string) (Path, error) {
	text = strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(text), "$."), "$")
	// The library refuses a number that is too large for Go. What it compares is settled for each document.
	query, err := parseQuery(replaceCompared(text, func(Value) string { return "1e+00" }))
	if err != nil {
		return Path{}, fmt.Errorf("%q is not a path: %s", text, strings.TrimPrefix(err.Error(), "jsonpath: "))
	}
	path := Path{text: text, query: query, singular: true}
	for _, segment := range query.Query().Segments() {
		step, ok := segment.Selectors()[0].(spec.NormalSelector)
		if !ok || segment.IsDescendant() || len(segment.Selectors()) > 1 {
			path.singular = false
			break
		}
		path.fixed = append(path.fixed, step)
	}
	if path.Root() == "" {
		return Path{}, errors.New("a path starts with an observer's name, which " + Text(text).String() + " does not")
	}
	return path, nil
}

func parseQuery(text string) (*jsonpath.Path, error) {
	if strings.HasPrefix(text, "[") {
		return jsonpath.Parse("$" + text)
	}
	return jsonpath.Parse("$." + text)
}

// MustPath is ParsePath for paths that are written in the source.
func MustPath(text string) Path {
	path, err := ParsePath(text)
	if err != nil {
		panic(err)
	}
	return path
}

func (p Path) String() string { return p.text }

// IsZero reports whether p is no path at all.
func (p Path) IsZero() bool { return p.query == nil }

// Root returns the name that p starts with.
func (p Path) Root() string {
	if len(p.fixed) == 0 {
		return ""
	}
	name, _ := p.fixed[0].(spec.Name)
	return string(name)
}

// Names returns the object keys of the part of p that names one place.
func (p Path) Names() []string {
	var names []string
	for _, step := range p.fixed {
		if name, ok := step.(spec.Name); ok {
			names = append(names, string(name))
		}
	}
	return names
}

// IsRoot reports whether p is just a name.
func (p Path) IsRoot() bool { return p.singular && len(p.fixed) == 1 }

// Singular reports whether p names one place, as a path with no filter, wildcard or slice does.
func (p Path) Singular() bool { return p.singular }

// Overlaps reports whether one path lies within the other, as far as their fixed parts tell.
func (p Path) Overlaps(other Path) bool { return overlap(p.fixed, other.fixed) }

// Select returns what a singular path names, or else the list of the path's matches.
func (p Path) Select(document Value) Value {
	if p.singular {
		return document.at(p.fixed)
	}
	var matches []Value
	for _, place := range p.places(document) {
		matches = append(matches, document.at(place))
	}
	return ListOf(matches...)
}

// Without returns document with p's matches removed. A list's item becomes null, so that the others keep their place.
func (p Path) Without(document Value) Value {
	for _, place := range p.places(document) {
		document = document.without(place)
	}
	return document
}

func (p Path) segments() []*spec.Segment { return p.query.Query().Segments() }

func (p Path) places(document Value) []spec.NormalizedPath {
	return p.placesAfter(len(p.segments()), document)
}

// placesAfter returns where the first n segments of p lead.
func (p Path) placesAfter(n int, document Value) []spec.NormalizedPath {
	var places []spec.NormalizedPath
	inObjects := false
	query, native := p.exactly(document)
	for _, node := range jsonpath.New(spec.Query(true, query.Query().Segments()[:n]...)).SelectLocated(native) {
		places = append(places, node.Path)
		inObjects = inObjects || !sameNames(node.Path, places[0])
	}
	// Go's maps have no order, and two reads of one document must agree.
	if inObjects {
		slices.SortStableFunc(places, document.documentOrder)
	}
	return places
}

func sameNames(a, b spec.NormalizedPath) bool {
	return slices.EqualFunc(a, b, func(x, y spec.NormalSelector) bool {
		_, xIsIndex := x.(spec.Index)
		_, yIsIndex := y.(spec.Index)
		return x == y || xIsIndex && yIsIndex
	})
}

func (v Value) documentOrder(a, b spec.NormalizedPath) int {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			parent := v.at(a[:i])
			return cmp.Compare(parent.position(a[i]), parent.position(b[i]))
		}
	}
	return cmp.Compare(len(a), len(b))
}

func (v Value) position(step spec.NormalSelector) int {
	if index, ok := step.(spec.Index); ok {
		return int(index)
	}
	return slices.IndexFunc(v.members, func(m Member) bool { return spec.Name(m.Key) == step })
}

func (v Value) at(place spec.NormalizedPath) Value {
	for _, step := range place {
		switch step := step.(type) {
		case spec.Name:
			v = v.Get(string(step))
		case spec.Index:
			if step < 0 {
				step += spec.Index(len(v.items))
			}
			v = v.item(int(step))
		}
	}
	return v
}

func (v Value) without(place spec.NormalizedPath) Value {
	if len(place) == 0 {
		return Value{}
	}
	child := v.at(place[:1])
	if child.IsZero() {
		return v
	}
	child = child.without(place[1:])
	if name, ok := place[0].(spec.Name); ok {
		return v.With(string(name), child)
	}
	items := slices.Clone(v.items)
	items[v.position(place[0])] = child.Or(Nil())
	return ListOf(items...)
}
