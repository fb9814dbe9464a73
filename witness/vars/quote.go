package vars

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"unicode"

	"crosscheck/witness/value"
)

// Quote writes a value for the place that follows before.
type Quote func(before string, v value.Value) string

// AsIs writes a value as plain text.
func AsIs(_ string, v value.Value) string { return v.Plain() }

// URL fills in an address that may be relative to base. A value stays within its path segment or query parameter.
// One that starts the address is a link, and must stay on base's origin, since the page may have chosen it.
func URL(base *url.URL, text string, lookup Lookup) (*url.URL, error) {
	isLink, leavesSegment := false, false
	filled, err := Text(text, lookup, func(before string, v value.Value) string {
		switch {
		case before == "":
			isLink = true
			return v.Plain()
		case strings.ContainsAny(before, "?#"):
			return strings.ReplaceAll(url.QueryEscape(v.Plain()), "+", "%20")
		default:
			leavesSegment = leavesSegment || strings.HasSuffix(before, "/") && len(v.Plain()) <= 2 &&
				strings.Trim(v.Plain(), ".") == ""
			return url.PathEscape(v.Plain())
		}
	})
	if err != nil {
		return nil, err
	}
	if leavesSegment {
		return nil, fmt.Errorf("a variable in %s is empty or only dots, which would name another path", text)
	}
	address, err := base.Parse(filled)
	if err == nil && isLink && (address.Scheme != base.Scheme || address.Host != base.Host) {
		return nil, fmt.Errorf("%s leads away from the site", text)
	}
	return address, err
}

// InPattern makes a value match only itself.
func InPattern(_ string, v value.Value) string { return regexp.QuoteMeta(v.Plain()) }

// InPath writes a value as a JSONPath literal, or as part of the string that is open.
func InPath(before string, v value.Value) string {
	if mark := openQuote(before); mark != 0 {
		return escaped(v.Plain(), `\u%04x`, func(r rune) bool { return r == mark || r == '\\' })
	}
	return v.String()
}

// InSelector keeps a value within the CSS string that is open, or else within one name.
func InSelector(before string, v value.Value) string {
	const code = `\%06x `
	text := v.Plain()
	if mark := openQuote(before); mark != 0 {
		return escaped(text, code, func(r rune) bool { return r == mark || r == '\\' })
	}
	name := escaped(text, code, func(r rune) bool {
		return r <= unicode.MaxASCII && !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-'
	})
	if startsName.MatchString(before) && text != "" && unicode.IsDigit(rune(text[0])) {
		return fmt.Sprintf(code, text[0]) + name[1:]
	}
	return name
}

// A CSS name cannot start with a bare digit.
var startsName = regexp.MustCompile(`[#.=]$`)

// escaped writes control characters in the format code, and puts a backslash before special ones.
func escaped(text, code string, special func(rune) bool) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case unicode.IsControl(r):
			fmt.Fprintf(&out, code, r)
		case special(r):
			out.WriteString(`\` + string(r))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

func openQuote(text string) (mark rune) {
	skip := false
	for _, r := range text {
		switch {
		case skip:
			skip = false
		case r == '\\':
			skip = true
		case r == mark:
			mark = 0
		case mark == 0 && (r == '\'' || r == '"'):
			mark = r
		}
	}
	return mark
}
