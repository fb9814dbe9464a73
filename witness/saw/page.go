package saw

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/value"
)

const (
	// This many rows that came or went are one item of a line, which names as many of them as fit in namesCharacters.
	manyRows        = 3
	namesCharacters = 70
)

// withOneAddress returns the observed changes and the page's, with a new address or title only among the page's.
func (s Seen) withOneAddress() (observed []value.Change, page []witness.PageChange) {
	page = slices.Clone(s.Page)
	for _, c := range s.Changes {
		role := map[string]string{"page.url": "address", "page.title": "title"}[c.Path]
		switch {
		case role == "":
			observed = append(observed, c)
		case !slices.ContainsFunc(page, func(p witness.PageChange) bool { return p.Role == role && p.Frame == "" }):
			page = append(page,
				witness.PageChange{Kind: witness.Changed, Role: role, Before: c.Before.Str(), After: c.After.Str()})
		}
	}
	return observed, page
}

// pageListing lists the changes to the page as a person would notice them, and says alike ones once.
func pageListing(changes []witness.PageChange) channel {
	moved := slices.ContainsFunc(changes, leadsElsewhere)
	changes = slices.SortedStableFunc(slices.Values(changes), func(a, b witness.PageChange) int {
		return rank(a, moved) - rank(b, moved)
	})
	listed := channel{total: len(changes), noun: "page change"}
	for len(changes) > 0 && len(listed.items) < mostItems {
		next, covered := leadingItem(changes)
		before := len(changes)
		changes = slices.DeleteFunc(changes, covered)
		next.words, next.count = escape.Clip(next.words, itemCharacters), before-len(changes)
		listed.items = append(listed.items, next)
	}
	return listed
}

// leadingItem words the first change together with those like it, and returns the test for them.
func leadingItem(changes []witness.PageChange) (item, func(witness.PageChange) bool) {
	first := changes[0]
	sameRow := func(c witness.PageChange) bool {
		return isRow(first) && isRow(c) && c.Before+c.After == first.Before+first.After
	}
	if pair := only(changes, sameRow); len(pair) == 2 && pair[0].Kind != pair[1].Kind {
		return item{words: part(first, briefCharacters) + " moved"}, sameRow
	}
	sameWay := func(c witness.PageChange) bool { return isRow(first) && isRow(c) && c.Kind == first.Kind }
	if rows := only(changes, sameWay); len(rows) >= manyRows {
		counted := fmt.Sprintf("%d rows %s", len(rows), first.Kind)
		return item{words: counted + " (" + rowNames(rows) + ")", short: counted}, sameWay
	}
	alike := func(c witness.PageChange) bool {
		return c.Kind == first.Kind && c.Role == first.Role && c.Name == first.Name && c.Before == first.Before &&
			c.After == first.After
	}
	words := pageChange(first, briefCharacters)
	if times := len(only(changes, alike)); times > 1 {
		words = fmt.Sprintf("%s (%d times)", words, times)
	}
	return item{words: words}, alike
}

// leadsElsewhere reports whether a change is a new address, by more than its query: a filter changes only that.
func leadsElsewhere(c witness.PageChange) bool {
	before, _, _ := strings.Cut(c.Before, "?")
	after, _, _ := strings.Cut(c.After, "?")
	return c.Role == "address" && before != after
}

// rank is lowest for what a person would notice first. With moved, the page has a new address, and what it shows now
// matters more than what it has left behind.
func rank(c witness.PageChange, moved bool) int {
	switch {
	case c.Role == "dialog" || c.Role == "address":
		return 0
	case isRow(c) && (c.Kind == witness.Added || !moved),
		moved && c.Kind == witness.Added && (c.Role == "section" || c.Role == "heading"):
		return 1
	case c.Kind == witness.Removed:
		return 4
	case c.Role == "title" || c.Role == "icon":
		return 3
	default:
		return 2
	}
}

func isRow(c witness.PageChange) bool {
	return c.Role == "row" && (c.Kind == witness.Added || c.Kind == witness.Removed)
}

func rowNames(rows []witness.PageChange) string {
	var names []string
	for _, row := range rows {
		name := quoted(cmp.Or(row.Name, row.After, row.Before), briefCharacters)
		if len(names) == manyRows || len(names) > 0 && utf8.RuneCountInString(strings.Join(names, ", ")+name) > namesCharacters {
			return strings.Join(names, ", ") + ", …"
		}
		names = append(names, name)
	}
	return strings.Join(names, ", ")
}

func only[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}
