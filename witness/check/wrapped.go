package check

import (
	"slices"

	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/value"
)

// wrappedList is a list inside an object, with its path.
type wrappedList struct {
	path string
	list value.Value
}

// listsIn finds the lists in an object, and in the objects that it holds, down to a depth.
func listsIn(path string, object value.Value, depth int) (found []wrappedList) {
	for _, m := range object.Members() {
		switch {
		case m.Value.Kind() == value.List:
			found = append(found, wrappedList{value.KeyPath(path, m.Key), m.Value})
		case m.Value.Kind() == value.Object && depth > 1:
			found = append(found, listsIn(value.KeyPath(path, m.Key), m.Value, depth-1)...)
		}
	}
	return found
}

// wrapped is the gap of a check that fails on an object, and would hold on a list that the object wraps.
func (c Check) wrapped(e Evidence, seen selection) Gap {
	const deepest = 3 // as in data.contracts.nodes
	const longestPath = 120
	if c.Operator != Contains && c.Operator != Count || seen.value.Kind() != value.Object {
		return Gap{}
	}
	lists := listsIn(c.Path.String(), seen.value, deepest)
	if c.isAboutObject(e.pick(e.Before, c.Path).value, seen.value) || c.Operator == Count && len(lists) != 1 {
		return Gap{}
	}
	for _, inner := range lists {
		if holds, _ := c.test(selection{value: inner.list}, selection{value: c.Operand}); !holds {
			continue
		}
		why := "it is an object, and the check holds only for a list inside it"
		if slices.ContainsFunc(e.readings(c.Path.Root()), func(r witness.Reading) bool { return r.Secret }) {
			return Gap{why, "add the list's key to the path"}
		}
		return Gap{why, "write the path as " + escape.Clip(inner.path, longestPath)}
	}
	return Gap{}
}

// isAboutObject reports whether the check makes sense for the object itself: it names the object's keys, or counts keys
// that come and go.
func (c Check) isAboutObject(before, after value.Value) bool {
	if c.Operator == Count {
		return before.Kind() == value.Object && before.Len() != after.Len()
	}
	keys := c.Operand.Keys()
	if c.Operand.Kind() == value.String {
		keys = []string{c.Operand.Str()}
	}
	return len(keys) > 0 && !slices.ContainsFunc(keys, func(key string) bool {
		return before.Get(key).IsZero() && after.Get(key).IsZero()
	})
}
