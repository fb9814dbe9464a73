package matcher

import (
	"math"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"time"

	"crosscheck/witness/preflight"
	"crosscheck/witness/value"
)

// MakeUp turns expected arguments into real ones. Each matcher, and each required argument that is missing, gets a
// value that meets both it and the schema, where there is one. It also returns the names that it made up.
func MakeUp(expected, schema value.Value, today time.Time) (arguments value.Value, madeUp []string) {
	if IsMatcher(expected) {
		expected = value.ObjectOf()
	}
	arguments = maker{today.AddDate(0, 0, 1)}.make("", expected, schema, 0)
	for _, m := range arguments.Members() {
		if !value.Equal(m.Value, expected.Get(m.Key)) {
			madeUp = append(madeUp, m.Key)
		}
	}
	return arguments, madeUp
}

type maker struct{ tomorrow time.Time }

// A schema may require itself without end.
const deepest = 8

var anything = value.MustParse(`{"$any":true}`)

func (m maker) make(name string, expected, schema value.Value, depth int) value.Value {
	switch {
	case depth > deepest:
		return expected
	case IsMatcher(expected):
		return m.pick(name, expected, schema, depth)
	case expected.Kind() == value.List:
		return expected.Map(func(_ string, item value.Value) value.Value {
			return m.make(name, item, schema.Get("items"), depth+1)
		})
	case expected.Kind() != value.Object:
		return expected
	}
	for _, required := range schema.Get("required").Items() {
		expected = expected.With(required.Str(), expected.Get(required.Str()).Or(anything))
	}
	return expected.Map(func(key string, member value.Value) value.Value {
		return m.make(key, member, schema.Get("properties").Get(key), depth+1)
	})
}

// pick returns the first candidate that meets the matcher and the schema, or else just the matcher.
func (m maker) pick(name string, matcher, schema value.Value, depth int) value.Value {
	compiled, _ := preflight.Compile(value.ObjectOf(value.Field("properties", value.ObjectOf(value.Field("v", schema)))))
	candidates := m.candidates(name, matcher, schema, depth)
	matching := slices.DeleteFunc(slices.Clone(candidates), func(v value.Value) bool { return !Matches(matcher, v) })
	for _, v := range matching {
		if compiled.Check(value.ObjectOf(value.Field("v", v))) == nil {
			return v
		}
	}
	return append(matching, candidates...)[0]
}

func (m maker) candidates(name string, matcher, schema value.Value, depth int) []value.Value {
	listed := slices.Concat([]value.Value{schema.Get("const"), schema.Get("default")},
		schema.Get("examples").Items(), schema.Get("enum").Items())
	for _, choice := range slices.Concat(schema.Get("oneOf").Items(), schema.Get("anyOf").Items()) {
		listed = append(append(listed, choice.Get("const")), choice.Get("enum").Items()...)
	}
	all := slices.DeleteFunc(listed, func(v value.Value) bool { return v.IsZero() || value.Equal(v, value.Text("")) })
	for _, text := range m.texts(name, matcher, schema) {
		if missing := int(number(schema.Get("minLength"), 0)) - len(text); missing > 0 && missing < 1000 {
			all = append(all, value.Text(text+strings.Repeat("x", missing)))
		}
		all = append(all, value.Text(text))
	}
	all = append(all, numbers(matcher, schema)...)
	item := m.make(name, anything, schema.Get("items"), depth+deepest/2)
	return append(all, value.Boolean(true), value.ListOf(item), value.ListOf(),
		m.make(name, value.ObjectOf(), schema, depth+1), value.Nil())
}

func (m maker) texts(name string, matcher, schema value.Value) []string {
	date := m.tomorrow.Format(time.DateOnly)
	var texts []string
	// A format is the best clue to what a site accepts, and the argument's name the next.
	for _, clue := range []string{schema.Get("format").Str(), strings.ToLower(name)} {
		for _, known := range [][2]string{{"date-time", date + "T12:00:00Z"}, {"date", date},
			{"time", "12:00"}, {"email", "sample@example.com"},
			{"phone", "555-010-0100"}, {"uri", "https://example.com/"}, {"url", "https://example.com/"},
			{"uuid", "00000000-0000-4000-8000-000000000000"}} {
			if strings.Contains(clue, known[0]) {
				texts = append(texts, known[1])
			}
		}
	}
	part := matcher.Get("$contains").Str()
	for _, pattern := range []string{goPattern(matcher.Get("$pattern").Str()), schema.Get("pattern").Str()} {
		if parsed, err := syntax.Parse(pattern, syntax.Perl); err == nil && pattern != "" {
			example := strings.TrimSpace(exampleOf(parsed))
			texts = append(texts, example, example+" "+part)
		}
	}
	return append(slices.DeleteFunc(append(texts, part), func(text string) bool { return text == "" }), "sample")
}

// exampleOf returns a short text that a pattern matches, with a space for each run of anything.
func exampleOf(re *syntax.Regexp) string {
	switch re.Op {
	case syntax.OpLiteral:
		if re.Flags&syntax.FoldCase != 0 {
			return strings.ToLower(string(re.Rune))
		}
		return string(re.Rune)
	case syntax.OpCharClass:
		return memberOf(re.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "a"
	case syntax.OpStar:
		if op := re.Sub[0].Op; op == syntax.OpAnyChar || op == syntax.OpAnyCharNotNL {
			return " "
		}
	case syntax.OpPlus, syntax.OpCapture, syntax.OpAlternate:
		return exampleOf(re.Sub[0])
	case syntax.OpRepeat:
		return strings.Repeat(exampleOf(re.Sub[0]), re.Min)
	case syntax.OpConcat:
		var text strings.Builder
		for _, sub := range re.Sub {
			text.WriteString(exampleOf(sub))
		}
		return text.String()
	}
	return ""
}

func memberOf(ranges []rune) string {
	for _, preferred := range "a1A -" {
		for i := 0; i < len(ranges); i += 2 {
			if ranges[i] <= preferred && preferred <= ranges[i+1] {
				return string(preferred)
			}
		}
	}
	return string(ranges[:min(1, len(ranges))])
}

func numbers(matcher, schema value.Value) []value.Value {
	low := max(number(matcher.Get("$gte"), math.Inf(-1)), number(matcher.Get("$gt"), math.Inf(-1)),
		number(schema.Get("minimum"), math.Inf(-1)), number(schema.Get("exclusiveMinimum"), math.Inf(-1)))
	high := min(number(matcher.Get("$lte"), math.Inf(1)), number(matcher.Get("$lt"), math.Inf(1)),
		number(schema.Get("maximum"), math.Inf(1)), number(schema.Get("exclusiveMaximum"), math.Inf(1)))
	step := number(schema.Get("multipleOf"), 1)
	var all []value.Value
	for _, n := range []float64{1, low, math.Floor(low) + 1, high, math.Ceil(high) - 1,
		(math.Floor(low/step) + 1) * step, step, (low + high) / 2} {
		if v, finite := value.Num(strconv.FormatFloat(n, 'f', -1, 64)); finite {
			all = append(all, v)
		}
	}
	return all
}

func number(v value.Value, fallback float64) float64 {
	if n, err := strconv.ParseFloat(v.String(), 64); err == nil {
		return n
	}
	return fallback
}
