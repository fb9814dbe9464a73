package view_test

import (
	"testing"

	"crosscheck/tui/console/view"
)

func TestAQueryTakesWordsPatternsAndNegations(t *testing.T) {
	const text = "Error in cart.items[0]: total (EUR) is 25"
	for query, want := range map[string]bool{
		"": true, "!": true, "error": true, "TOTAL error": true, "total refund": false,
		"!refund": true, "total !error": false, "warn|error": true, "^total": false, `is.\d+$`: true, `!\d`: false,
		"items[0]": true, "(eur": true, "(usd": false, "items[": true, "*": false, "\xff": false,
	} {
		if got := view.ParseQuery(query).Matches(text); got != want {
			t.Errorf("%q matches: %t", query, got)
		}
	}
}
