package saw_test

import (
	"slices"
	"testing"

	"crosscheck/witness"
	"crosscheck/witness/saw"
	"crosscheck/witness/value"
)

func TestALineSaysEachThingOnceAndLeadsWithWhatMatters(t *testing.T) {
	const site, search = "http://a.test", "/search?from=London&to=Paris&on=2027-02-01"
	const long = "Choose the seats for your journey to the south"
	observed := func(to string) []value.Change {
		return []value.Change{{Path: "page.url", Before: value.Text(site + "/products"), After: value.Text(site + to)}}
	}
	address := witness.PageChange{Kind: witness.Changed, Role: "address", Before: site + "/products", After: site + "/cart"}
	count := witness.PageChange{Kind: witness.Changed, Role: "text", Before: "2", After: "1"}
	onPage := func(changes ...witness.PageChange) saw.Seen { return saw.Seen{Effects: effects{Page: changes}} }
	for want, seen := range map[string]saw.Seen{
		`address "/products" → "/cart"`: {Changes: observed("/cart"), Effects: effects{Page: page{address}}},
		`address "/products" → "/pay"`:  {Changes: observed("/pay")},
		`address now "` + search + `"`:  {Changes: observed(search)},

		`text "🍄" added (3 times), text "2" → "1"`: onPage(append(
			slices.Repeat(page{{Kind: witness.Added, Role: "text", After: "🍄"}}, 3), count)...),
		`3 rows added ("item 0", "item 1", "item 2"), text "2" → "1"`: onPage(append(page{count}, rows(3)...)...),
		`row "milk" removed, text "2" → "1"`: onPage(count,
			witness.PageChange{Kind: witness.Removed, Role: "row", Before: "milk"}),
		`row "milk" moved, text "2" → "1"`: onPage(count, witness.PageChange{Kind: witness.Removed, Role: "row", Before: "milk"},
			witness.PageChange{Kind: witness.Added, Role: "row", After: "milk"}),
		`dialog "` + long + `" opened, address now "` + search + `", 9 rows added`: {Changes: observed(search), Effects: effects{
			Page: append(rows(9), witness.PageChange{Kind: witness.Added, Role: "dialog", Name: long})}},
		`address "/products" → "/products?red", row "Shoes" removed, text "2" → "1"`: {Changes: observed("/products?red"),
			Effects: effects{
				Page: page{count, {Kind: witness.Removed, Role: "row", Before: "Shoes"}}}},

		`address "/products" → "/cart", section "Cart" added, row "Shoes" removed; 2 tool changes`: {Effects: effects{
			ToolsAdded: []string{"pay", "empty"},
			Page: page{address, {Kind: witness.Removed, Role: "row", Before: "Shoes"},
				{Kind: witness.Added, Role: "section", After: "Cart"}}}},
	} {
		if got := seen.Line(); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
