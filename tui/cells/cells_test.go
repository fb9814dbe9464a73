package cells_test

import (
	"testing"

	"crosscheck/tui/cells"
)

func TestAClusterGetsTheLargestWidthThatATerminalGivesIt(t *testing.T) {
	for line, want := range map[string]int{"ab": 2, "漢": 2, "e\u0301": 1, "\x1b[1;31m│\x1b[m": 1, "किताब": 5, "👍🏽": 4, "नमस्ते": 4} {
		if got := cells.Width(line); got != want {
			t.Errorf("%q takes %d cells, not %d", line, got, want)
		}
	}
}

func TestACutKeepsStylesAndSplitsNoCluster(t *testing.T) {
	for _, c := range []struct {
		line       string
		start, end int
		want       string
	}{
		{"\x1b[1mab漢c\x1b[m", 0, 3, "\x1b[1mab…\x1b[m"},
		{"a漢bc", 2, 9, "bc"},
		{"ae\u0301b", 0, 2, "ae\u0301…"},
		{"ae\u0301b", 2, 3, "b"},
		{"aकिb", 0, 2, "a…"},
	} {
		if got := cells.Cut(c.line, c.start, c.end, "…"); got != c.want {
			t.Errorf("cells %d to %d of %q are %q, not %q", c.start, c.end, c.line, got, c.want)
		}
	}
}

func TestTheCursorIsPutBackAfterADisputedClusterOnly(t *testing.T) {
	if got, want := cells.Pin("│漢👍🏽é│"), "│漢\x1b[4X👍🏽\x1b[8Gé│"; got != want {
		t.Errorf("got %q, not %q", got, want)
	}
}
