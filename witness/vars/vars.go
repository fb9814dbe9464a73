// Package vars fills in the ${name} references of a scenario, each quoted for the place that it stands in.
package vars

import (
	"errors"
	"net/url"
	"regexp"
	"strings"

	"crosscheck/witness/value"
)

// ErrUnknown is a Lookup's answer for a name that is no variable. Such a reference stays as it is written.
var ErrUnknown = errors.New("no such variable")

// Lookup returns a variable's value.
type Lookup func(name string) (value.Value, error)

// Quote writes a value for the place that follows before.
type Quote func(before string, v value.Value) string

var reference = regexp.MustCompile(`\$\{([A-Za-z_][\w.]*(?:[+-]\d{1,4})?)\}`)

// Names lists the names that text refers to. $${name} refers to none.
func Names(text string) []string {
	var names []string
	for _, at := range reference.FindAllStringSubmatchIndex(text, -1) {
		if at[0] == 0 || text[at[0]-1] != '$' {
			names = append(names, text[at[2]:at[3]])
		}
	}
	return names
}

// IsWhole reports whether text is one reference and nothing else.
func IsWhole(text string) bool { return text != "" && reference.FindString(text) == text }

// Text fills in text. What a variable holds is never read for further references.
func Text(text string, lookup Lookup, quote Quote) (string, error) {
	var out strings.Builder
	done := 0
	for _, at := range reference.FindAllStringSubmatchIndex(text, -1) {
		v, err := lookup(text[at[2]:at[3]])
		if errors.Is(err, ErrUnknown) {
			continue
		}
		if err != nil {
			return "", err
		}
		out.WriteString(text[done:at[0]] + quote(text[:at[0]], v))
		done = at[1]
	}
	return out.String() + text[done:], nil
}

// Value fills in every string of v. A string that is just one reference takes that variable's type.
func Value(v value.Value, lookup Lookup) (filled value.Value, err error) {
	if v.Kind() != value.String {
		filled = v.Map(func(_ string, child value.Value) value.Value {
			if err == nil {
				child, err = Value(child, lookup)
			}
			return child
		})
		return filled, err
	}
	if IsWhole(v.Str()) {
		if filled, err = lookup(Names(v.Str())[0]); !errors.Is(err, ErrUnknown) {
			return filled, err
		}
	}
	text, err := Text(v.Str(), lookup, AsIs)
	return value.Text(text), err
}

// AsIs writes a value as plain text.
func AsIs(_ string, v value.Value) string { return v.Plain() }

// InURL keeps a value within its path segment or query parameter.
func InURL(before string, v value.Value) string {
	if strings.ContainsAny(before, "?#") {
		return url.QueryEscape(v.Plain())
	}
	return url.PathEscape(v.Plain())
}

// InPattern makes a value match only itself.
func InPattern(_ string, v value.Value) string { return regexp.QuoteMeta(v.Plain()) }

// InPath writes a value as a JSONPath literal, or as part of the string that is open.
func InPath(before string, v value.Value) string {
	if mark := openQuote(before); mark != 0 {
		return escaped(v.Plain(), mark)
	}
	return v.String()
}

// InSelector keeps a value within the CSS string that is open.
func InSelector(before string, v value.Value) string {
	if mark := openQuote(before); mark != 0 {
		return escaped(v.Plain(), mark)
	}
	return selectorSyntax.ReplaceAllString(v.Plain(), `\$0`)
}

var selectorSyntax = regexp.MustCompile(`[^\pL\d_-]`)

func escaped(text string, mark rune) string {
	return strings.NewReplacer(`\`, `\\`, string(mark), `\`+string(mark)).Replace(text)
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
