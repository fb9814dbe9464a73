package mask

import (
	"regexp"
	"strings"
)

// In a URL's query, these names hold a credential when the value is long: ?code=SAVE20 is not one.
var queryNames = setOf("key code sig signature auth sid session ticket")

const minQueryCredential = 16

// field matches the value after the : or = at separator, if the name before it is secret. That covers query
// parameters, headers, log lines, and JSON that is clipped, escaped or set in prose.
func field(text string, separator int) span {
	name, quoted := nameBefore(text, separator)
	if name == "" {
		return span{}
	}
	assigned, level := text[separator] == '=', secrecyOf(name)
	if strings.EqualFold(name, "value") {
		level = secrecyOf(pairedBefore(text, separator))
	}
	start := separator + 1
	if level < unlessNumber {
		if assigned && oneOf(at(text, separator-len(name)-1), "?&#") && queryNames[lastWord(name)] {
			if end := bareEnd(text, start, true); end-start >= minQueryCredential {
				return span{start, end}
			}
		}
		return span{}
	}
	start = skip(text, start, func(c byte) bool { return assigned && oneOf(c, "=>") })
	if !assigned || at(text, separator-1) == ' ' {
		start = skip(text, start, func(c byte) bool { return c == ' ' || c == '\t' })
	}
	if quote := skip(text, start, isBackslash); isQuote(at(text, quote)) {
		// In href="/reset?token=", the quote ends the URL.
		if oneOf(at(text, separator-len(name)-1), "?&") {
			return span{}
		}
		return span{quote + 1, closingQuote(text, quote, quote-start)}
	}
	if oneOf(at(text, start), "[{") {
		return span{start, closingBracket(text, start)}
	}
	if word := lastWord(name); !assigned && !quoted && (word == "authorization" || word == "cookie") {
		return header(text, start)
	}
	end := bareEnd(text, start, assigned)
	switch word := text[start:end]; {
	case word == "true", word == "false", word == "null",
		level == unlessNumber && skip(word, 0, isDigit) == len(word),
		!assigned && !quoted && isProse(word):
		return span{}
	}
	return span{start, end}
}

var pairStart = regexp.MustCompile(
	`(?i)\b(?:name|key|type|field)[\\"']* ?[:=] ?[\\"']*([\w .\[\]-]+?)[\\"']*[\s,;]+[\\"']*value[\\"']* ?$`)

// pairedBefore is pairedName for text, such as {name: password, value: …} or an input's HTML.
func pairedBefore(text string, separator int) string {
	const reach = 96
	if parts := pairStart.FindStringSubmatch(text[max(0, separator-reach):separator]); parts != nil {
		return parts[1]
	}
	return ""
}

func isBackslash(c byte) bool { return c == '\\' }

func nameBefore(text string, separator int) (name string, quoted bool) {
	end := separator
	if at(text, end-1) == ' ' {
		end--
	}
	if quoted = isQuote(at(text, end-1)); quoted {
		for end--; at(text, end-1) == '\\'; {
			end--
		}
	}
	start := end
	for end-start < maxName {
		c := at(text, start-1)
		if !isBase64URL(c) && !oneOf(c, ".[]%") && (c != ' ' || !quoted) {
			break
		}
		start--
	}
	name = text[start:end]
	if strings.Contains(name, "%5") {
		name = encodedBrackets.Replace(name)
	}
	return name, quoted
}

// The replacements are as long as the escapes, so that a name's length still tells where it starts.
var encodedBrackets = strings.NewReplacer("%5B", "___", "%5D", "___", "%5b", "___", "%5d", "___")

func bareEnd(text string, start int, assigned bool) int {
	stops := `"<>\;,)}]`
	if assigned {
		stops = `"<>\;&#`
	}
	return skip(text, start, func(c byte) bool { return c > ' ' && !oneOf(c, stops) })
}

// header matches the rest of an Authorization or Cookie line, unless it starts as prose does.
func header(text string, start int) span {
	first := text[start:skip(text, start, func(c byte) bool { return c > ' ' })]
	if isProse(first) && !authSchemes[strings.ToLower(first)] {
		return span{}
	}
	return span{start, skip(text, start, func(c byte) bool { return c >= ' ' && c != '"' && c != '\\' })}
}

var authSchemes = setOf("basic bearer digest token negotiate apikey")

// closingQuote returns where the string that opens at quote ends. In JSON within JSON its quotes follow
// escapes backslashes, and each backslash of its own is written as 2*(escapes+1).
func closingQuote(text string, quote, escapes int) int {
	backslashes := 0
	for i := quote + 1; i < len(text); i++ {
		if text[i] == text[quote] && backslashes%(2*(escapes+1)) == escapes {
			return i - escapes
		}
		if backslashes++; text[i] != '\\' {
			backslashes = 0
		}
	}
	return len(text)
}

// closingBracket returns the index after the bracket that closes the one at open.
func closingBracket(text string, open int) int {
	depth := 0
	for i := open; i < len(text); i++ {
		switch text[i] {
		case '[', '{':
			depth++
		case ']', '}':
			if depth--; depth == 0 {
				return i + 1
			}
		case '"', '\\':
			quote := skip(text, i, isBackslash)
			if at(text, quote) == '"' {
				i = closingQuote(text, quote, quote-i) + quote - i
			} else {
				i = quote - 1
			}
		}
	}
	return len(text)
}
