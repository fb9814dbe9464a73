package printer_test

import (
	"strings"
	"testing"

	"crosscheck/tui/printer"
	"crosscheck/witness/explore"
)

func TestExploresLastLineCountsTheToolsThatItSaysNothingOf(t *testing.T) {
	worked, refused := explore.Coverage{Calls: 2, Succeeded: 2}, explore.Coverage{Calls: 2, Why: "no call worked"}
	for want, tools := range map[string][]explore.Coverage{
		"No finding in shop · ": {worked},
		"No finding in shop; 1 of 3 tools not tried; 1 tool not seen to work · ": {worked, refused, {}},
		"No tool could be tried in shop · ":                                      {{}},
	} {
		var out strings.Builder
		printer.New(&out).Explore(explore.Document{Site: "shop", Tools: tools}, "out")
		if !strings.Contains(out.String(), "\n"+want) {
			t.Errorf("want %q in\n%s", want, out.String())
		}
	}
}
