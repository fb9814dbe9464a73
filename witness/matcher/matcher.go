// Package matcher reads the matchers of webmcp-evals: $pattern, $contains, $gt, $gte, $lt, $lte, $type and $any.
package matcher

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

var (
	operators = []string{"$pattern", "$contains", "$gt", "$gte", "$lt", "$lte", "$type", "$any"}
	types     = map[string]value.Kind{"string": value.String, "number": value.Number, "boolean": value.Bool,
		"array": value.List, "object": value.Object, "null": value.Null}
	// JavaScript's flags d, g, u and v do not change whether a pattern matches here.
	leadingFlags = regexp.MustCompile(`^\(\?([dgimsuvy]+)\)`)
	escapes      = regexp.MustCompile(`\\(?:\\|u[[:xdigit:]]{4}|u\{[[:xdigit:]]+\})`)
)

// IsMatcher reports whether v is an object of operators rather than a value.
func IsMatcher(v value.Value) bool {
	return len(v.Members()) > 0 && !slices.ContainsFunc(v.Keys(), func(key string) bool { return !strings.HasPrefix(key, "$") })
}

// Fixed returns the part of expected that is plain values, without the members that are matchers.
func Fixed(expected value.Value) value.Value {
	if IsMatcher(expected) {
		return value.Value{}
	}
	return expected.Map(func(_ string, child value.Value) value.Value {
		if fixed := Fixed(child); !fixed.IsZero() || expected.Kind() == value.Object {
			return fixed
		}
		return value.Nil() // an item keeps its place
	})
}

// Validate refuses an operator or operand that could never be met, at any depth.
func Validate(expected value.Value) (err error) {
	if !IsMatcher(expected) {
		expected.Map(func(_ string, child value.Value) value.Value {
			if err == nil {
				err = Validate(child)
			}
			return child
		})
		return err
	}
	for _, m := range expected.Members() {
		_, knownType := types[m.Value.Str()]
		switch {
		case !slices.Contains(operators, m.Key):
			return fmt.Errorf("there is no matcher %s; the nearest is %s", m.Key, problem.Nearest(m.Key, operators))
		case m.Key == "$type" && !knownType:
			return fmt.Errorf("$type cannot be %s", m.Value)
		case m.Key == "$pattern" && m.Value.Kind() != value.String:
			return fmt.Errorf("$pattern must be text, not %s", m.Value)
		case m.Key == "$pattern":
			if _, err := regexp.Compile(goPattern(m.Value.Str())); err != nil {
				return fmt.Errorf("$pattern must be RE2, with no lookaround: %w", err)
			}
		}
	}
	return nil
}

// goPattern turns a JavaScript pattern, which may start with flags, into RE2.
func goPattern(pattern string) string {
	pattern = escapes.ReplaceAllStringFunc(pattern, func(escape string) string {
		if code, isCode := strings.CutPrefix(escape, `\u`); isCode {
			return `\x{` + strings.Trim(code, "{}") + "}"
		}
		return escape
	})
	flags := leadingFlags.FindString(pattern)
	pattern = pattern[len(flags):]
	if strings.Contains(flags, "y") {
		pattern = `\A(?:` + pattern + ")"
	}
	for _, flag := range []string{"i", "m", "s"} {
		if strings.Contains(flags, flag) {
			pattern = "(?" + flag + ")" + pattern
		}
	}
	return pattern
}

// Matches reports whether actual meets expected. An object may have more members than are expected; a list may not.
func Matches(expected, actual value.Value) bool {
	switch {
	case actual.IsZero():
		return false
	case IsMatcher(expected):
		return !slices.ContainsFunc(expected.Members(), func(m value.Member) bool { return !meets(m.Key, m.Value, actual) })
	case expected.Kind() != actual.Kind():
		return false
	case expected.Kind() == value.List:
		return slices.EqualFunc(expected.Items(), actual.Items(), Matches)
	case expected.Kind() == value.Object:
		return !slices.ContainsFunc(expected.Members(), func(m value.Member) bool {
			return !Matches(m.Value, actual.Get(m.Key))
		})
	default:
		return value.Equal(expected, actual)
	}
}

func meets(operator string, operand, actual value.Value) bool {
	order, ordered := value.Compare(actual, value.ParseOrText(operand.Plain())) // as JavaScript takes "5" for 5
	ordered = ordered && actual.Kind() == value.Number
	switch operator {
	case "$pattern":
		pattern, err := regexp.Compile(goPattern(operand.Str()))
		return err == nil && actual.Kind() == value.String && pattern.MatchString(actual.Str())
	case "$contains":
		return actual.Kind() == value.String && strings.Contains(actual.Str(), operand.Plain())
	case "$gt":
		return ordered && order > 0
	case "$gte":
		return ordered && order >= 0
	case "$lt":
		return ordered && order < 0
	case "$lte":
		return ordered && order <= 0
	case "$type":
		return actual.Kind() == types[operand.Str()]
	default:
		return operator == "$any"
	}
}
