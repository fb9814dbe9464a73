package markdown_test

import (
	"slices"
	"strings"
	"testing"

	md "crosscheck/witness/markdown"
)

// structure returns the tags that text gives, outside code, in every kind of block.
func structure(t interface{ Fatal(...any) }, text string) []string {
	var d md.Document
	for _, inline := range []md.Inline{md.Text(text), md.Code(text)} {
		d.Heading(2, inline)
		d.Paragraph("%s", inline)
		d.List(inline, inline)
		d.Table([]string{"a", "b"}, [][]md.Inline{{inline, md.Format("*last*")}})
	}
	d.Quote(strings.ReplaceAll(text, "\n", "\r"))
	outside := spans.ReplaceAllString(render(t, &d), "")
	if strings.ContainsAny(outside, "@#`$|\u202e") {
		t.Fatal("outside code:", outside)
	}
	return tags.FindAllString(outside, -1)
}

func FuzzTextAddsNoStructure(f *testing.F) {
	for _, seed := range []string{"1. <b>x</b> | y", "``` `a` \\|", "[a](//b.example) www.a.example @team\n# h"} {
		f.Add(seed)
	}
	want := structure(f, "a")
	f.Fuzz(func(t *testing.T, text string) {
		if got := structure(t, text+" a"); !slices.Equal(got, want) {
			t.Errorf("got %v", got)
		}
	})
}
