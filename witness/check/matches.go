package check

import (
	"fmt"
	"slices"

	"crosscheck/witness/value"
)

// testMatches is test for a path that gives a list of matches. A list is compared with that list.
// Any other value must hold for every match, and there must be one.
func (c Check) testMatches(seen, reference selection) (bool, string) {
	switch c.Operator {
	case Exists, Absent, Count, Unchanged, Changed:
		return c.test(seen, reference)
	case ChangedBy:
		return c.eachChangedBy(seen.value, reference.value)
	case Contains:
		if contains(seen.value, reference.value) {
			return true, ""
		}
		holds, _ := c.testEach(seen, reference)
		return holds, ""
	case Matches:
		// The reading of a dom_all is a list in its own right.
		if c.Path.IsRoot() {
			return c.test(seen, reference)
		}
	case Like:
		if !seen.absent() && reference.value.Get("$type").Str() == "array" {
			return c.test(seen, reference)
		}
	default:
	}
	if reference.value.Kind() == value.List || reference.value.IsZero() {
		return c.test(seen, reference)
	}
	return c.testEach(seen, reference)
}

func (c Check) testEach(seen, reference selection) (bool, string) {
	for _, match := range seen.value.Items() {
		if holds, oddity := c.test(selection{value: match}, reference); !holds {
			if oddity == "" && seen.value.Len() > 1 {
				oddity = fmt.Sprintf("it must hold for each of the %d matches", seen.value.Len())
			}
			return false, oddity
		}
	}
	if seen.absent() {
		return false, "nothing matches the path"
	}
	return true, ""
}

// eachChangedBy compares the numbers in their order of size, since rows may move. Rows that are all new stood at zero.
func (c Check) eachChangedBy(got, want value.Value) (bool, string) {
	switch {
	case got.Len() == 0:
		return false, "nothing matches the path"
	case want.Len() == 0:
		want = got.Map(func(string, value.Value) value.Value { return c.Operand })
	case slices.ContainsFunc(want.Items(), value.Value.IsZero):
		return false, "it was not a number before the call"
	}
	bySize := func(list value.Value) []value.Value {
		return slices.SortedFunc(slices.Values(list.Items()), func(a, b value.Value) int {
			order, _ := value.Compare(a, b)
			return order
		})
	}
	return slices.EqualFunc(bySize(got), bySize(want), value.Equal), ""
}
