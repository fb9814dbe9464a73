package markdown_test

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"pgregory.net/rapid"

	md "crosscheck/witness/markdown"
)

var (
	tags  = regexp.MustCompile(`<[^>]*>`)
	spans = regexp.MustCompile(`<code>.*?</code>`)
)

func render(t interface{ Fatal(...any) }, d *md.Document) string {
	var out strings.Builder
	if err := goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote)).Convert([]byte(d.String()),
		&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestUntrustedTextAddsNoStructure(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", " ", " ", "\n", "\r", "`", "``", "|", `\`, "<img src=x>",
		"<!--", "![a](//b.example)", "[a]: b", "[^1]", "[x]",
		"http://a.example", "www.a.example", "a@b.example", "@team", "#1", "#", "**", "_", "~~", "1.",
		"1)", "-", "---", "=", ">", "&lt;", "$", "(", ")", ":", "\u202e"})
	rapid.Check(t, func(r *rapid.T) {
		text := strings.Join(rapid.SliceOfN(pieces, 1, 8).Draw(r, "pieces"), "")
		if got, want := structure(r, text+" a"), structure(r, "a"); !slices.Equal(got, want) {
			r.Fatalf("%q gave %v", text, got)
		}
	})
}

func TestAQuotedCommandStaysInOneSpan(t *testing.T) {
	if got := md.Text("run `crosscheck show last` first").String(); got != "run `` `crosscheck show last` `` first" {
		t.Errorf("got %s", got)
	}
}

func TestTextReadsAsItWasWritten(t *testing.T) {
	const text = "Errors fell to 0.4% at 14:38, so ask @ops to run `a | b` (see <b>this</b>)."
	var d md.Document
	d.Table([]string{""}, [][]md.Inline{{md.Text(text)}})
	if got := strings.TrimSpace(html.UnescapeString(tags.ReplaceAllString(render(t, &d), ""))); got != text {
		t.Errorf("got %q", got)
	}
	if got := md.Text(text).String(); !strings.HasPrefix(got, "Errors fell to 0.4% at 14:38, so ask `@ops` to") {
		t.Errorf("plain words must stay plain: %s", got)
	}
}

func TestJSONStaysInOneSpan(t *testing.T) {
	if got := md.Text(`it lacks {"title":"Buy milk now"} here`).String(); got != "it lacks `{\"title\":\"Buy milk now\"}` here" {
		t.Errorf("got %s", got)
	}
}
