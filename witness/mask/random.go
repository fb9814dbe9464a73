package mask

import "strings"

// An id and a token can look alike, so a random look makes a secret only together with a name or a place.
const (
	minRandom = 16
	// A word is announced by a name that starts at most this many bytes before it.
	maxAnnouncement = 48
)

func isTokenByte(c byte) bool { return isBase64URL(c) || c == '.' || c == '+' || c == '~' || c == '/' }

// looksRandom tells generated text from words, slugs, dates and serial numbers, which seldom change between letters
// and digits, or from small letters to capitals.
func looksRandom(text string) bool {
	text = strings.TrimRight(text, "=")
	if len(text) < minRandom || skip(text, 0, isTokenByte) < len(text) {
		return false
	}
	turns, digits := 0, false
	for i := 1; i < len(text); i++ {
		before, c := text[i-1], text[i]
		if isLetter(before) && isDigit(c) || isDigit(before) && isLetter(c) || isLower(before) && isUpper(c) {
			turns++
		}
		digits = digits || isDigit(c)
	}
	return digits && turns*6 >= len(text) || turns*4 >= len(text)
}

// looksLikeToken is looksRandom without UUIDs, hashes and paths, which are far more often ids.
func looksLikeToken(text string) bool {
	const shortest = 22 // Firestore's ids have 20 characters, and Nano IDs 21
	return len(text) >= shortest && text[0] != '/' && looksRandom(text) && strings.ToLower(text) != text &&
		strings.ToUpper(text) != text
}

// announced matches a random word that follows a secret's name, as in "bad token X", "your API key is X" or /auth/X.
func announced(text string, start int) span {
	inPath := at(text, start-1) == '/'
	end := skip(text, start, func(c byte) bool { return isTokenByte(c) && (c != '/' || !inPath) })
	if end-start < minRandom {
		return span{}
	}
	word := strings.TrimRight(text[start:skip(text, end, func(c byte) bool { return c == '=' })], ".")
	if !looksRandom(word) {
		return span{}
	}
	before := strings.TrimRight(text[max(0, start-maxAnnouncement):start], " \t:=/(\"'\\")
	for _, link := range []string{" is", " was"} {
		before = strings.TrimSuffix(before, link)
	}
	name := before[strings.LastIndexFunc(before, func(r rune) bool { return r > 'z' || r != ' ' && !isBase64URL(byte(r)) })+1:]
	words := strings.Fields(name)
	if secrecyOf(strings.Join(words[max(0, len(words)-2):], " ")) == public {
		return span{}
	}
	return span{start, start + len(word)}
}
