package escape_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"crosscheck/witness/escape"
)

func TestLine(t *testing.T) {
	for text, want := range map[string]string{
		"Zoë 日本 🙂": "Zoë 日本 🙂", "\x1b[2J\r\n": `\x1b[2J\r\n`, "a\u202eb\u200b": `a\u202eb\u200b`,
		"\u009b\xff": `\u009b\xff`, "\U000e0041\u3164\ufe0f": `\U000e0041\u3164\ufe0f`,
	} {
		if got := escape.Line(text); got != want {
			t.Errorf("%q is drawn as %q, want %q", text, got, want)
		}
	}
}

func TestAnyBytesAreDrawnSafely(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		drawn := escape.Line(rapid.String().Draw(t, "text") + string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")))
		if !utf8.ValidString(drawn) || strings.ContainsFunc(drawn, func(r rune) bool {
			return unicode.In(r, unicode.C, unicode.Zl, unicode.Zp)
		}) || escape.Line(drawn) != drawn {
			t.Fatalf("it is drawn as %q", drawn)
		}
	})
}

func TestJSONKeepsItsMeaning(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, back := rapid.String().Draw(t, "text"), ""
		encoded, _ := json.Marshal(text)
		safe := escape.JSON(string(encoded))
		if err := json.Unmarshal([]byte(safe), &back); err != nil || back != text ||
			strings.ContainsFunc(safe, unicode.IsControl) {
			t.Fatalf("it became %q: %v", safe, err)
		}
	})
}

func TestClipCutsOnlyWhatIsTooLong(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, limit := []rune(rapid.String().Draw(t, "text")), rapid.IntRange(1, 9).Draw(t, "limit")
		want := string(text)
		if len(text) > limit {
			want = string(text[:limit-1]) + "…"
		}
		if got := escape.Clip(string(text), limit); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
