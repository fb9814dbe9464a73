package cells_test

import (
	"testing"

	"crosscheck/tui/cells"
)

func TestAClusterGetsTheLargestWidthThatATerminalGivesIt(t *testing.T) {
	for line, want := range map[string]int{"ab": 2, "漢": 2, "e\u0301": 1, "\x1b[1;31m│\x1b[m": 1,
		"किताब": 5, "👍🏽": 4, "नमस्ते": 4} {
		if got := cells.Width(line); got != want {
			t.Errorf("%q takes %d cells, not %d", line, got, want)
		}
	}
}

func TestACutKeepsStylesAndSplitsNoCluster(t *testing.T) {
	for line, want := range map[string]string{"\x1b[1ma漢c\x1b[m": "\x1b[1ma…\x1b[m", "ae\u0301b": "ae\u0301…", "aकिb": "a…"} {
		if got := cells.Cut(line, 2, "…"); got != want {
			t.Errorf("two cells of %q are %q, not %q", line, got, want)
		}
	}
}

func TestOnlyADisputedClusterIsBlanked(t *testing.T) {
	if got, want := cells.Undisputed("\x1b[1m│漢👍🏽é│\x1b[m"), "│漢    é│"; got != want {
		t.Errorf("got %q, not %q", got, want)
	}
}
