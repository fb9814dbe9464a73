package audit

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"crosscheck/witness/preflight"
	"crosscheck/witness/value"
)

// A schema may nest without end.
const deepest = 6

// synonyms are the ends of the paths that may take an argument, the likeliest first.
var synonyms = map[string][]string{
	"variant_id": {"variantid", "merchandiseid", "item.id", "variant", "id"},
	"line_id":    {"lineid", "lineitemid", "id"},
	"quantity":   {"quantity", "qty"},
}

// Fits says why a tool's schema does not both name and accept the arguments, or returns nil.
// A tool may ignore an argument that it never named, and must not be blamed for that.
func Fits(arguments, schema value.Value) error {
	if name := unnamed(arguments, schema); name != "" {
		return fmt.Errorf("it has no argument %s", name)
	}
	compiled, _ := preflight.Compile(schema) // a broken schema refuses nothing
	return compiled.Check(arguments)
}

func unnamed(arguments, schema value.Value) string {
	for _, item := range arguments.Items() {
		if name := unnamed(item, schema.Get("items")); name != "" {
			return name
		}
	}
	for _, m := range arguments.Members() {
		properties := schema.Get("properties")
		if properties.Len() > 0 && properties.Get(m.Key).IsZero() {
			return m.Key
		}
		if name := unnamed(m.Value, properties.Get(m.Key)); name != "" {
			return name
		}
	}
	return ""
}

// Reshape puts each of a flat object's members where a schema seems to want it. The result is a guess.
func Reshape(flat, schema value.Value) (shaped value.Value, ok bool) {
	places := leaves(schema, nil)
	for _, m := range flat.Members() {
		at := -1
		for _, end := range append([]string{folded(m.Key)}, synonyms[m.Key]...) {
			if at < 0 {
				at = slices.IndexFunc(places, func(keys []string) bool { return endsIn(keys, end) })
			}
		}
		if at < 0 {
			return shaped, false
		}
		shaped = put(shaped, schema, places[at], m.Value)
		places = slices.Delete(places, at, at+1)
	}
	return shaped, !shaped.IsZero() && Fits(shaped, schema) == nil
}

func endsIn(keys []string, end string) bool {
	wanted := strings.Split(end, ".")
	return len(keys) >= len(wanted) && slices.EqualFunc(keys[len(keys)-len(wanted):], wanted, func(key, want string) bool {
		return folded(key) == want
	})
}

// leaves lists the keys that lead to each plain value. A list stands for its one item.
func leaves(schema value.Value, keys []string) (found [][]string) {
	properties := schema.Get("items").Or(schema).Get("properties")
	if properties.Len() == 0 {
		return [][]string{keys}
	}
	for _, m := range properties.Members() {
		if len(keys) < deepest {
			found = append(found, leaves(m.Value, append(slices.Clone(keys), m.Key))...)
		}
	}
	return found
}

func put(into, schema value.Value, keys []string, v value.Value) value.Value {
	if items := schema.Get("items"); !items.IsZero() {
		return value.ListOf(put(append(into.Items(), value.Value{})[0], items, keys, v))
	}
	if len(keys) > 0 {
		return into.Or(value.ObjectOf()).With(keys[0],
			put(into.Get(keys[0]), schema.Get("properties").Get(keys[0]), keys[1:], v))
	}
	// A global id ends in the plain number.
	if number, is := value.Num(path.Base(v.Plain())); is && slices.Contains([]string{"integer", "number"},
		schema.Get("type").Str()) {
		return number
	}
	return v
}
