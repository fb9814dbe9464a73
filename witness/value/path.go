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
	_, matches := p.matches(len(p.segments()), document)
	return ListOf(matches...)
}

// Without returns document with p's matches removed. A list's item becomes null, so that the others keep their place.
func (p Path) Without(document Value) Value {
	places, _ := p.matches(len(p.segments()), document)
	return document.without(places)
}

func (p Path) segments() []*spec.Segment { return p.query.Query().Segments() }

// matches returns where the first n segments of p lead, and what is there.
func (p Path) matches(n int, document Value) (places []spec.NormalizedPath, nodes []Value) {
	// The library is given no more than the path can reach, and a large list or object part by part.
	fixed := document.fromStart(p.fixed[:min(n, len(p.fixed))])
	if strings.Contains(p.text, "$") {
		fixed = nil
	}
	holder := document.at(p.fixed[:len(fixed)])
	if holder.IsZero() {
		return nil, nil
	}
	if len(fixed) == n {
		return []spec.NormalizedPath{fixed}, []Value{holder}
	}
	parts := []Value{holder}
	if holder.InParts() && fixed != nil && takesEachChild(p.segments()[len(fixed)]) {
		parts = holder.parts()
	}
	found := make([][]spec.NormalizedPath, len(parts))
	for i, part := range parts {
		found[i] = searchOnce(p.text, n, part, func() (places []spec.NormalizedPath) {
			query, native := p.exactly(part)
			for _, node := range jsonpath.New(spec.Query(true,
				query.Query().Segments()[len(fixed):n]...)).SelectLocated(native) {
				places = append(places, node.Path)
			}
			return places
		})
	}
	// Go's maps have no order, and two reads of one document must agree.
	all, first := slices.Concat(found...), 0
	inObjects := slices.ContainsFunc(all, func(place spec.NormalizedPath) bool { return !sameNames(place, all[0]) })
	for i, part := range parts {
		if len(found[i]) > 1 {
			part = part.opened()
		}
		if inObjects {
			slices.SortStableFunc(found[i], part.documentOrder)
		}
		for _, place := range found[i] {
			nodes, places = append(nodes, part.at(place)), append(places, slices.Concat(fixed, place))
			if index, inList := place[0].(spec.Index); inList {
				places[len(places)-1][len(fixed)] = index + spec.Index(first)
			}
		}
		first += part.Len()
	}
	return places, nodes
}

// takesEachChild reports whether a segment picks each child by itself, whatever its place.
func takesEachChild(segment *spec.Segment) bool {
	_, isWildcard := segment.Selectors()[0].(spec.WildcardSelector)
	return !segment.IsDescendant() && len(segment.Selectors()) == 1 && (isWildcard || isFilter(segment.Selectors()[0]))
}

// fromStart returns place with each index that counts from a list's end counted from its start.
func (v Value) fromStart(place spec.NormalizedPath) spec.NormalizedPath {
	place = slices.Clone(place)
	for i, step := range place {
		if index, ok := step.(spec.Index); ok && index < 0 {
			place[i] = index + spec.Index(v.at(place[:i]).Len())
		}
	}
	return place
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
	return slices.IndexFunc(v.Members(), func(m Member) bool { return spec.Name(m.Key) == step })
}

func (v Value) at(place spec.NormalizedPath) Value {
	for _, step := range place {
		switch step := step.(type) {
		case spec.Name:
			v = v.Get(string(step))
		case spec.Index:
			if step < 0 {
				step += spec.Index(v.Len())
			}
			v = v.item(int(step))
		}
	}
	return v
}

func (v Value) without(places []spec.NormalizedPath) Value {
	below := map[spec.NormalSelector][]spec.NormalizedPath{}
	for _, place := range places {
		if len(place) == 0 {
			return Value{}
		}
		below[place[0]] = append(below[place[0]], place[1:])
	}
	index := spec.Index(-1)
	return v.Map(func(key string, child Value) Value {
		if index++; v.kind == List && below[index] != nil {
			return child.without(below[index]).Or(Nil())
		}
		if places := below[spec.Name(key)]; places != nil {
			return child.without(places)
		}
		return child
	})
}
