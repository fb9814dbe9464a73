package widget_test

import (
	"slices"
	"strings"
	"testing"

	"crosscheck/tui/theme"
	"crosscheck/tui/widget"
)

func TestParagraphsAreWhatWasWrittenAtAnyWidth(t *testing.T) {
	texts := []string{strings.Repeat("x", 24), "the next line", "two  spaces  between  all  the  words",
		"ends in a space ", "漢字漢字漢字漢字漢字漢字漢字"}
	for width := 8; width < 50; width++ {
		doc := widget.Doc{Theme: theme.New(nil), Width: width}
		var want []string
		for _, text := range texts {
			doc.Item("· ", doc.Theme.Strong, text)
			want = append(want, "· "+text)
		}
		doc.Quote("Said", texts[0]+"\n"+texts[2])
		want = append(want, "Said (untrusted text)", "▎ "+texts[0], "▎ "+texts[2])
		var got []string
		for _, paragraph := range doc.Paragraphs() {
			got = append(got, paragraph.Text)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("at width %d the paragraphs are %q", width, got)
		}
	}
}
