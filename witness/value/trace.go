package value

import (
	"regexp"
	"slices"
	"strings"

	"github.com/theory/jsonpath/spec"

	"crosscheck/witness/problem"
)

// Trace follows a path through the documents that it could have been meant for, to tell a mistake from an absence.
type Trace struct {
	Path      Path
	Documents []Value
}

// nodes returns what the path's first n segments select in one document.
func (t Trace) nodes(n int, document Value) []Value {
	if n <= len(t.Path.fixed) {
		return slices.DeleteFunc([]Value{document.at(t.Path.fixed[:n])}, Value.IsZero)
	}
	_, nodes := t.Path.matches(n, document)
	return nodes
}

func (t Trace) finds(n int, wanted func(Value) bool) bool {
	return slices.ContainsFunc(t.Documents, func(document Value) bool {
		return slices.ContainsFunc(t.nodes(n, document), wanted)
	})
}

func anything(Value) bool { return true }

// HasValue reports whether the path selects something in any document.
func (t Trace) HasValue() bool { return t.finds(len(t.Path.segments()), anything) }

// HasParent reports whether any document has something that could hold what the path names. A root always has.
func (t Trace) HasParent() bool {
	last := len(t.Path.segments()) - 1
	segment := t.Path.segments()[last]
	return last == 0 || t.finds(last, func(parent Value) bool {
		// Servers write null for an empty list.
		if _, named := segment.Selectors()[0].(spec.Name); parent.kind == Null && !named {
			return true
		}
		switch segment.Selectors()[0].(type) {
		case spec.Name:
			return parent.kind == Object || parent.kind == List && segment.IsDescendant()
		case spec.Index, spec.SliceSelector:
			return parent.kind == List || parent.kind == Object && segment.IsDescendant()
		default:
			return parent.kind == List || parent.kind == Object
		}
	})
}

// NearestKey returns the real key that is most like the first one which the path names and no document has.
func (t Trace) NearestKey() string {
	for n, segment := range t.Path.segments() {
		if n == 0 || t.finds(n+1, anything) {
			continue
		}
		name, named := segment.Selectors()[0].(spec.Name)
		if !named {
			return ""
		}
		var nodes []Value
		for _, document := range t.Documents {
			nodes = append(nodes, t.nodes(n, document)...)
		}
		nearest := problem.Nearest(string(name), keysOf(nodes))
		if nearest == "" || n > len(t.Path.fixed) {
			return nearest
		}
		return KeyPath(pathOf("", t.Path.fixed[:n]), nearest)
	}
	return ""
}

func keysOf(nodes []Value) []string {
	const mostKeys = 1000
	var keys []string
	seen := map[string]bool{}
	for _, node := range nodes {
		for _, m := range node.Members() {
			if !seen[m.Key] && len(keys) < mostKeys {
				seen[m.Key], keys = true, append(keys, m.Key)
			}
		}
	}
	return keys
}

// filterTest finds a filter's tests of a row's member. Strings come first, so that their text is passed over.
var filterTest = regexp.MustCompile(quotedToken + `|@\.(` + nameToken + `)\s*(?:==\s*(` + quotedToken +
	`|` + numberToken + `))?`)

// FilterMistake says why the path's filter could not have picked a row, with the key that may have been meant.
// A member that no row has is no mistake by itself, since rows often leave out what is not set.
func (t Trace) FilterMistake() (mistake, meant string) {
	n := t.Path.filteredSegments()
	if n == 0 || t.Path.segments()[n-1].IsDescendant() || strings.Count(t.Path.text, "?") > 1 {
		return "", ""
	}
	var holders, rows []Value
	for _, document := range t.Documents {
		holders = append(holders, t.nodes(n-1, document)...)
	}
	for _, holder := range holders {
		rows = append(rows, holder.Items()...)
		for _, m := range holder.Members() {
			rows = append(rows, m.Value)
		}
	}
	for _, test := range filterTest.FindAllStringSubmatch(t.Path.text, -1) {
		if test[1] == "" || len(rows) == 0 {
			continue
		}
		if mistake, meant = testMistake(test[1], filterLiteral(test[2]), holders, rows); mistake != "" && !t.finds(n, anything) {
			return mistake, meant
		}
	}
	return "", ""
}

func filterLiteral(written string) Value {
	if inner, quoted := strings.CutPrefix(written, "'"); quoted {
		return Text(strings.TrimSuffix(inner, "'"))
	}
	literal, _ := Parse([]byte(written)) // absent where the test has none
	return literal
}

func testMistake(key string, literal Value, holders, rows []Value) (mistake, meant string) {
	has := func(wanted func(member Value) bool) bool {
		return slices.ContainsFunc(rows, func(row Value) bool { return wanted(row.Get(key)) })
	}
	if has(func(member Value) bool { return !member.IsZero() }) {
		if !literal.IsZero() && has(func(member Value) bool {
			return member.kind != literal.kind && member.Plain() == literal.Plain()
		}) {
			return "its filter compares " + key + " with a " + literal.kind.String() +
				", and the rows have another type there", ""
		}
		return "", ""
	}
	mistake, keys := "no row has the key "+key, keysOf(rows)
	for _, holder := range holders {
		// The filter was meant for a list one level down.
		if i := slices.IndexFunc(holder.Members(), func(m Member) bool { return m.Value.kind == List }); i >= 0 {
			return mistake, holder.Members()[i].Key
		}
	}
	for _, row := range rows {
		if i := slices.IndexFunc(row.Members(), func(m Member) bool { return Equal(m.Value, literal) }); i >= 0 {
			return mistake, row.Members()[i].Key
		}
	}
	if nearest := problem.Nearest(key, keys); nearest == "" || problem.IsSlip(key, nearest) {
		return mistake, nearest
	}
	return "", ""
}
