// Package vars fills in the ${name} references of a scenario, each quoted for the place that it stands in.
package vars

import (
	"errors"
	"regexp"
	"strings"

	"crosscheck/witness/value"
)

// ErrUnknown is a Lookup's answer for a name that is no variable. Such a reference stays as it is written.
var ErrUnknown = errors.New("no such variable")

// Lookup returns a variable's value.
type Lookup func(name string) (value.Value, error)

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
		if at[0] > 0 && text[at[0]-1] == '$' {
			out.WriteString(text[done:at[0]])
			done = at[0] + 1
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

// Escape returns text so that filling it in gives text again. isVariable must know the names that the lookup does.
func Escape(text string, isVariable func(name string) bool) string {
	return reference.ReplaceAllStringFunc(text, func(written string) string {
		if isVariable(Names(written)[0]) {
			return "$" + written
		}
		return written
	})
}
