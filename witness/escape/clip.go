package escape

import "strings"

// Clip shortens text to at most limit characters, marking the cut.
func Clip(text string, limit int) string {
	seen, cut := 0, 0
	for i := range text {
		if seen == limit-1 {
			cut = i
		}
		if seen++; seen > limit {
			return text[:cut] + "…"
		}
	}
	return text
}

// ClipBytes is Clip for a bound on memory: it keeps at most limit bytes, in whole characters, and then marks the cut.
func ClipBytes(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
