package mask

import (
	"slices"
	"strings"
)

// findShapes returns what looks like a secret by itself or by the name before it. Each matcher reads a
// bounded stretch or has what it read skipped, so the scan is linear.
func findShapes(text string, cards bool) []span {
	var spans []span
	for i := 0; i < len(text); i++ {
		var found span
		switch c := text[i]; {
		case c == ':' && strings.HasPrefix(text[i:], "://"):
			found = userinfo(text, i+len("://"))
		case c == ':' || c == '=':
			found = field(text, i)
		case c == 'e' && strings.HasPrefix(text[i:], "eyJ") && !isBase64URL(at(text, i-1)):
			found = jwt(text, i)
		case c == ' ' && i >= len("bearer") && text[i-1]|0x20 == 'r' && strings.EqualFold(text[i-len("bearer"):i], "bearer"):
			found = bearer(text, i+1)
		case c == '-' && strings.HasPrefix(text[i:], "-----BEGIN "):
			found = privateKey(text, i)
		case cards && '2' <= c && c <= '6' && !isAlphanumeric(at(text, i-1)):
			found = card(text, i)
		}
		if found.end <= found.start && isTokenByte(text[i]) {
			found = longWord(text, i)
		}
		if found.end > found.start {
			spans, i = append(spans, found), found.end-1
		}
	}
	return spans
}

// longWord matches a key or a token. Most words are too short for either, which is quick to see.
func longWord(text string, start int) span {
	before := at(text, start-1)
	key, word := startsWord(text, start), text[start] != '/' && (before == '/' || !isTokenByte(before))
	if !key && !word || start+minRandom > len(text) || strings.IndexByte(text[start:start+minRandom], ' ') >= 0 {
		return span{}
	}
	var found span
	if key {
		found = issuedKey(text, start)
	}
	if word && found.end <= found.start {
		found = announced(text, start)
	}
	return found
}

func isBase64URL(c byte) bool { return isAlphanumeric(c) || c == '-' || c == '_' }

func userinfo(text string, start int) span {
	end := skip(text, start, func(c byte) bool { return c > ' ' && !oneOf(c, `/?#"<>\`) })
	return span{start, start + strings.LastIndexByte(text[start:end], '@')}
}

func jwt(text string, start int) span {
	end, parts := skip(text, start, isBase64URL), 1
	for parts < 5 && at(text, end) == '.' && (parts == 2 || isBase64URL(at(text, end+1))) {
		end, parts = skip(text, end+1, isBase64URL), parts+1
	}
	if parts < 3 {
		return span{}
	}
	return span{start, end}
}

func bearer(text string, start int) span {
	end := skip(text, start, func(c byte) bool { return isBase64URL(c) || oneOf(c, ".~+/=|%") })
	token := strings.TrimRight(text[start:end], ".")
	if isShort(token) || isProse(token) {
		return span{}
	}
	return span{start, start + len(token)}
}

// isProse tells the word in "bearer authentication" or "token: expired" from a credential.
func isProse(word string) bool {
	return len(word) < 16 && plainWords.MatchString(strings.TrimRight(word, ".!?"))
}

func privateKey(text string, start int) span {
	const label = "PRIVATE KEY-----"
	header := strings.Index(text[start:min(len(text), start+48)], label)
	if header < 0 {
		return span{}
	}
	body := start + header + len(label)
	if footer := strings.Index(text[body:], label); footer >= 0 {
		return span{start, body + footer + len(label)}
	}
	return span{start, len(text)}
}

// card matches a card number, whole or in groups, that is not part of a URL, an id or a fraction.
func card(text string, start int) span {
	before := at(text, start-1)
	if oneOf(before, "/=_-#") || before == '.' && isDigit(at(text, start-2)) {
		return span{}
	}
	var room [19]byte
	digits := room[:0]
	for i := start; ; {
		end := skip(text, i, isDigit)
		if len(digits)+end-i > len(room) || end-i < 3 {
			return span{}
		}
		digits = append(digits, text[i:end]...)
		next := at(text, end)
		continues := isLetter(next) || next == '_' || next == '.' && isDigit(at(text, end+1))
		if !continues && isCardNumber(digits) {
			return span{start, end}
		}
		if next != ' ' && next != '-' || i == start && len(digits) != 4 {
			return span{}
		}
		i = end + 1
	}
}

// issuers are the card networks' ranges of first four digits, with their numbers' lengths.
var issuers = []struct {
	from, to string
	lengths  []int
}{
	{"2200", "2720", []int{16}},         // Mir, Mastercard
	{"3000", "3059", []int{14, 16}},     // Diners Club
	{"3400", "3499", []int{15}},         // American Express
	{"3528", "3589", []int{16}},         // JCB
	{"3600", "3699", []int{14}},         // Diners Club
	{"3700", "3799", []int{15}},         // American Express
	{"4000", "4999", []int{16, 19}},     // Visa
	{"5000", "5899", []int{16}},         // Mastercard, Maestro
	{"6000", "6799", []int{16, 18, 19}}, // Discover, UnionPay, RuPay, Maestro
}

func isCardNumber(digits []byte) bool {
	for _, issuer := range issuers {
		if slices.Contains(issuer.lengths, len(digits)) && issuer.from <= string(digits[:4]) && string(digits[:4]) <= issuer.to {
			return passesLuhn(digits)
		}
	}
	return false
}

func passesLuhn(digits []byte) bool {
	sum := 0
	for i, c := range digits {
		n := int(c - '0')
		if (len(digits)-i)%2 == 0 {
			n = n*2/10 + n*2%10
		}
		sum += n
	}
	return sum%10 == 0
}
