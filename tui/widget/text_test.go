package widget_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"crosscheck/tui/theme"
	"crosscheck/tui/widget"
	"crosscheck/witness/escape"
)

func text() *rapid.Generator[string] {
	joining := []rune("ab  漢😀🏽🇩कि\u094d\u0301\u20e3\u0d4e\u0e33\u1100\u1161\u11a8\uff9e")
	return rapid.OneOf(rapid.String(), rapid.StringOf(rapid.RuneFrom(joining)))
}

func TestAClusterWiderThanTheLineIsBroken(t *testing.T) {
	for line, want := range map[string][]string{
		"漢🏽🏽":                              {"漢🏽", "🏽"},
		"aकिििििb":                         {"aकिि", "िििb"},
		"\u1100\u1100\u1100":               {"\u1100\u1100", "\u1100"},
		"\u0d4e\u0d4e\u0d4e\u0d4e\xffabcd": {"\u0d4e\u0d4e\u0d4e\u0d4e", "\xffabc", "d"},
		"a👍🏽":                              {"a", "👍🏽"},
	} {
		if got := widget.Wrap(line, 4); !slices.Equal(got, want) {
			t.Errorf("%q became %q, not %q", line, got, want)
		}
	}
}

func TestWrapDropsNothingAndFits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		line, width := escape.Line(text().Draw(t, "text")), rapid.IntRange(4, 30).Draw(t, "width")
		lines := widget.Wrap(line, width)
		if strings.Join(lines, "") != line {
			t.Fatalf("%q became %q", line, lines)
		}
		for _, line := range lines {
			if widget.Width(line) > width {
				t.Fatalf("%q is wider than %d", line, width)
			}
		}
	})
}

func TestABoxIsExactlyItsSize(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		line, width := escape.Line(text().Draw(t, "text")), rapid.IntRange(0, 40).Draw(t, "width")
		box := widget.Box{Title: line, Note: line, Footer: line, Border: theme.New(nil).Accent}
		for _, drawn := range box.Draw([]string{line}, width, 4) {
			if widget.Width(drawn) != width {
				t.Fatalf("%q is not %d wide", drawn, width)
			}
		}
	})
}
