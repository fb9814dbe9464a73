package mask

import (
	"slices"
	"strings"
)

const (
	// Text that was clipped with an ellipsis gives a secret away once this much of it shows.
	minClipped = 8
	// A search may compare this many bytes for each byte of text. Only text made to stall it needs more.
	effortPerByte = 32
	effortAtLeast = 1 << 20
)

// finder searches text for many secrets at once. It never changes; nil finds nothing.
type finder struct {
	sorted []string
	// starts has a bit set for the first four bytes of each of sorted, which rules out most places at once.
	starts [1 << 12]uint64
	// wholeNumbers keeps a secret of digits alone, such as a PIN, from matching inside a longer number.
	wholeNumbers bool
}

// with returns a finder for every form of secrets, and for all that f finds.
func (f *finder) with(secrets []string, wholeNumbers bool) *finder {
	var next finder
	if f != nil {
		next = *f
	}
	var fresh []string
	for _, secret := range secrets {
		fresh = append(fresh, forms(secret)...)
	}
	slices.Sort(fresh)
	older := next.sorted
	next.sorted, next.wholeNumbers = make([]string, 0, len(older)+len(fresh)), wholeNumbers
	for _, form := range fresh {
		before, _ := slices.BinarySearch(older, form)
		next.sorted, older = append(append(next.sorted, older[:before]...), form), older[before:]
		word, bit := startBit(form)
		next.starts[word] |= bit
	}
	next.sorted = append(next.sorted, older...)
	return &next
}

func startBit(text string) (word uint32, bit uint64) {
	hash := (uint32(text[0]) | uint32(text[1])<<8 | uint32(text[2])<<16 | uint32(text[3])<<24) * 2654435761 >> 14
	return hash >> 6, 1 << (hash & 63)
}

// find appends the places of f's secrets in text. Rather than take quadratic time, it gives the rest up as secret.
func (f *finder) find(spans []span, text string) []span {
	if f == nil {
		return spans
	}
	effort := effortAtLeast + effortPerByte*int64(len(text))
	for i := 0; i+minHunted <= len(text); i++ {
		if word, bit := startBit(text[i:]); f.starts[word]&bit == 0 {
			continue
		}
		length, compared := f.longest(text[i:])
		if effort -= int64(compared); effort < 0 {
			return append(spans, span{i, len(text)})
		}
		if found := (span{i, i + length}); length > 0 && (!f.wholeNumbers || !insideNumber(text, found)) {
			spans = extend(spans, found)
		}
	}
	return spans
}

// mayFind is false only if find would find nothing in any stretch of text.
func (f *finder) mayFind(text string) bool {
	for i := 0; f != nil && i+minHunted <= len(text); i++ {
		if word, bit := startBit(text[i:]); f.starts[word]&bit != 0 {
			if length, compared := f.longest(text[i:]); length > 0 || compared >= minClipped {
				return true
			}
		}
	}
	return false
}

// longest returns the length of the longest secret that text starts with, or of one that is clipped there.
func (f *finder) longest(text string) (length, compared int) {
	for rest := text; len(rest) >= minHunted; {
		after, exact := slices.BinarySearch(f.sorted, rest)
		if exact {
			return len(rest), compared + len(rest)
		}
		var below, above int
		if after < len(f.sorted) {
			above = sharedPrefix(f.sorted[after], rest)
		}
		if after > 0 {
			below = sharedPrefix(f.sorted[after-1], rest)
		}
		shared := max(below, above)
		compared += shared
		if shared >= minClipped && (strings.HasPrefix(text[shared:], "…") || strings.HasPrefix(text[shared:], "...")) {
			return shared, compared
		}
		// Any secret that rest starts with sorts no later than its lower neighbour, so it starts that too.
		rest = rest[:below]
	}
	return 0, compared
}

func sharedPrefix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

func insideNumber(text string, s span) bool {
	return (isDigit(at(text, s.start-1)) || isDigit(at(text, s.end))) && skip(text[:s.end], s.start, isDigit) == s.end
}
