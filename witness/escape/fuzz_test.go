package escape_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"crosscheck/witness/escape"
)

func steersATerminal(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp, unicode.Co, unicode.Bidi_Control,
		unicode.Variation_Selector)
}

func FuzzNothingHiddenIsLeft(f *testing.F) {
	for _, seed := range []string{"plain é 漢", "\x1b]52;c;eA==\a\r\n", "\u009b2J\x9b\xc2",
		"\u202e\u200b\U000e0041\u2028\x7f", "e" + strings.Repeat("\u0301", 9)} {
		f.Add(seed, uint8(4))
	}
	f.Fuzz(func(t *testing.T, text string, width uint8) {
		line, limit := escape.Line(text), int(width)+1
		encoded, _ := json.Marshal(text)
		safeJSON, clipped := escape.JSON(string(encoded)), escape.Clip(line, limit)
		for _, drawn := range []string{line, clipped, safeJSON, strings.ReplaceAll(escape.Lines(text), "\n", "")} {
			if !utf8.ValidString(drawn) || strings.ContainsFunc(drawn, steersATerminal) {
				t.Fatalf("%+q is not safe to draw", drawn)
			}
		}
		if twice := escape.Line(line); twice != line {
			t.Errorf("%+q is escaped again as %+q", line, twice)
		}
		if utf8.RuneCountInString(clipped) > limit || clipped != line && !strings.HasSuffix(clipped, "…") {
			t.Errorf("%+q is no marked cut to %d characters", clipped, limit)
		}
		var decoded string
		if err := json.Unmarshal([]byte(safeJSON), &decoded); err != nil || decoded != string([]rune(text)) {
			t.Errorf("%s means %+q: %v", safeJSON, decoded, err)
		}
	})
}
