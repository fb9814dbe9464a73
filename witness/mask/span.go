package mask

import (
	"cmp"
	"slices"
	"strings"
)

// span is the bytes of a text from start up to end.
type span struct{ start, end int }

// extend appends next, or joins it to a last span that it overlaps.
func extend(spans []span, next span) []span {
	if n := len(spans); n > 0 && next.start >= spans[n-1].start && next.start < spans[n-1].end {
		spans[n-1].end = max(spans[n-1].end, next.end)
		return spans
	}
	return append(spans, next)
}

// cover puts one mask over each run of overlapping spans.
func cover(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	// Masks that are there already count as spans, so that masking twice changes nothing.
	for from := 0; ; {
		i := strings.Index(text[from:], Masked)
		if i < 0 {
			break
		}
		from += i + len(Masked)
		spans = append(spans, span{from - len(Masked), from})
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	done := 0
	for _, s := range spans {
		if s.start >= done {
			out.WriteString(text[done:s.start])
			out.WriteString(Masked)
		}
		done = max(done, s.end)
	}
	out.WriteString(text[done:])
	return out.String()
}

// at returns 0 outside text.
func at(text string, i int) byte {
	if i < 0 || i >= len(text) {
		return 0
	}
	return text[i]
}

// skip returns the first index from i on whose byte is not wanted.
func skip(text string, i int, wanted func(byte) bool) int {
	for i < len(text) && wanted(text[i]) {
		i++
	}
	return i
}

func isDigit(c byte) bool        { return '0' <= c && c <= '9' }
func isUpper(c byte) bool        { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool        { return 'a' <= c && c <= 'z' }
func isLetter(c byte) bool       { return isLower(c) || isUpper(c) }
func isAlphanumeric(c byte) bool { return isLetter(c) || isDigit(c) }
func isQuote(c byte) bool        { return c == '"' || c == '\'' }
func oneOf(c byte, set string) bool {
	return strings.IndexByte(set, c) >= 0
}
