package form

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"crosscheck/tui/widget"
	"crosscheck/witness/plural"
	"crosscheck/witness/value"
)

// field is one property of a schema. Its checks catch slips early; preflight has the last word.
type field struct {
	name     string
	schema   value.Value
	required bool
	// kind is the schema's type, or "" where the value is typed as JSON.
	kind string
	// choices, if any, are all the values. The first is absent.
	choices []value.Value
	chosen  int
	input   widget.Area
	history *widget.History
	// emptyCounts says that no text is the empty string, as it is for a tool's required string.
	emptyCounts bool
	// touched says that a fault may be shown.
	touched bool
}

// fieldsOf returns nothing for a schema whose properties do not describe its arguments.
func fieldsOf(schema value.Value) []*field {
	var fields []*field
	for _, property := range schema.Get("properties").Members() {
		f := &field{name: property.Key, schema: property.Value, kind: kindOf(property.Value), choices: choicesOf(property.Value)}
		f.required = slices.ContainsFunc(schema.Get("required").Items(), func(name value.Value) bool {
			return name.Str() == f.name
		})
		f.emptyCounts = f.required && f.kind == "string"
		f.set(property.Value.Get("default"))
		fields = append(fields, f)
	}
	return fields
}

// kindOf sees through the ways in which a schema says that a value may be null or absent.
func kindOf(schema value.Value) string {
	var kinds []string
	for _, kind := range schema.Get("type").Items() {
		kinds = append(kinds, kind.Str())
	}
	for _, option := range schema.Get("anyOf").Or(schema.Get("oneOf")).Items() {
		if never := option.Get("not"); never.IsZero() || never.Len() > 0 {
			kinds = append(kinds, kindOf(option))
		}
	}
	if kinds = slices.DeleteFunc(kinds, func(kind string) bool { return kind == "null" }); len(kinds) == 1 {
		return kinds[0]
	}
	return schema.Get("type").Str()
}

func choicesOf(schema value.Value) []value.Value {
	choices := schema.Get("enum").Items()
	switch {
	case len(choices) > 0:
	case !schema.Get("const").IsZero():
		choices = []value.Value{schema.Get("const")}
	case kindOf(schema) == "boolean":
		choices = []value.Value{value.Boolean(true), value.Boolean(false)}
	default:
		for _, option := range schema.Get("oneOf").Or(schema.Get("anyOf")).Items() {
			if option.Get("const").IsZero() {
				return nil
			}
			choices = append(choices, option.Get("const"))
		}
	}
	if len(choices) == 0 {
		return nil
	}
	return append([]value.Value{{}}, choices...)
}

// set shows v, and reports whether the field holds exactly that.
func (f *field) set(v value.Value) bool {
	switch {
	case f.choices != nil:
		f.chosen = max(0, slices.IndexFunc(f.choices, func(choice value.Value) bool { return value.Equal(choice, v) }))
	case v.IsZero():
		f.input.Set("")
	case f.kind == "string":
		f.input.Set(v.Str())
	default:
		f.input.Set(v.String())
	}
	held, _ := f.parse()
	return value.Equal(held, v)
}

// parse returns what is typed or chosen. An empty field is absent, unless emptyCounts.
func (f *field) parse() (value.Value, error) {
	text := f.input.Text()
	switch {
	case f.choices != nil:
		return f.choices[f.chosen], nil
	case text == "" && !f.emptyCounts:
		return value.Value{}, nil
	case f.kind == "string":
		return value.Text(text), nil
	case f.kind == "number", f.kind == "integer":
		if number, ok := value.Num(strings.TrimSpace(text)); ok {
			return number, nil
		}
		return value.Value{}, errors.New("must be a number, such as 2 or 19.90")
	}
	v, err := value.Parse([]byte(text))
	if err != nil {
		return value.Value{}, errors.New(`must be JSON, such as "text", [1, 2] or {"a": 1}`)
	}
	return v, nil
}

func (f *field) fault() error {
	v, err := f.parse()
	switch {
	case err != nil:
		return err
	case v.IsZero() && f.required:
		return errors.New("is required")
	case v.IsZero() || f.choices != nil:
		return nil
	case f.kind == "array" && v.Kind() != value.List:
		return errors.New("must be a JSON list, such as [1, 2]")
	case f.kind == "object" && v.Kind() != value.Object:
		return errors.New(`must be a JSON object, such as {"a": 1}`)
	case f.kind == "integer" && !whole(v):
		return errors.New("must be a whole number")
	case v.Kind() == value.String:
		pattern := f.schema.Get("pattern").Str()
		if matcher, err := regexp.Compile(pattern); err == nil && !matcher.MatchString(v.Str()) {
			return fmt.Errorf("must match %s", pattern)
		}
		return f.within(value.Int(utf8.RuneCountInString(v.Str())), "minLength", "maxLength", " characters")
	case v.Kind() == value.List:
		return f.within(value.Int(v.Len()), "minItems", "maxItems", " items")
	default:
		return f.within(v, "minimum", "maximum", "")
	}
}

func whole(number value.Value) bool {
	decimal, ok := number.Decimal()
	if ok {
		decimal.Reduce(decimal)
	}
	return ok && decimal.Exponent >= 0
}

func (f *field) within(size value.Value, least, most, unit string) error {
	if order, ok := value.Compare(size, f.schema.Get(least)); ok && order < 0 {
		return fmt.Errorf("must be at least %s%s", f.schema.Get(least), unit)
	}
	if order, ok := value.Compare(size, f.schema.Get(most)); ok && order > 0 {
		return fmt.Errorf("must be at most %s%s", f.schema.Get(most), unit)
	}
	return nil
}

// expects says in a few words what the field takes.
func (f *field) expects() string {
	least, most := f.schema.Get("minimum"), f.schema.Get("maximum")
	switch {
	case f.choices != nil:
		return plural.Count(len(f.choices)-1, "choice")
	case !least.IsZero() && !most.IsZero():
		return fmt.Sprintf("%s %s to %s", f.kind, least, most)
	case f.emptyCounts && f.input.Text() == "" && f.fault() == nil:
		return `string, sent as ""`
	case f.kind == "string", f.kind == "number", f.kind == "integer":
		return f.kind
	default:
		return strings.TrimSpace("JSON " + f.kind)
	}
}
