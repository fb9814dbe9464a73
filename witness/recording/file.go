package recording

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"crosscheck/witness/value"
	"crosscheck/witness/vars"
)

// File writes the items that are on as a scenario file. A check goes with its step or its observer.
func (d Draft) File(site value.Value) []byte {
	document := d.document(site)
	var file strings.Builder
	file.WriteString("# Recorded with Crosscheck. Run it with: " + d.Command() + " FILE\n")
	for _, member := range document.Members() {
		writeBlock(&file, "", member)
	}
	return []byte(file.String())
}

// Command is what runs the file, less its name.
func (d Draft) Command() string {
	if slices.ContainsFunc(d.Items, func(item Item) bool {
		return item.On && item.Kind == Step && !item.Body.Get("decision").IsZero()
	}) {
		return "crosscheck run --scripted-decisions"
	}
	return "crosscheck run"
}

func (d Draft) document(site value.Value) value.Value {
	observe := value.ObjectOf()
	var off []string
	for _, item := range d.Items {
		if item.Kind == Observer && item.On {
			observe = observe.With(item.Observer, item.Body)
		} else if item.Kind == Observer {
			off = append(off, item.Observer)
		}
	}
	var steps []value.Value
	for _, item := range d.Items {
		if item.Kind == Step && item.On {
			steps = append(steps, item.Body.With("expect", filled(d.checks(item.Step, off))))
		}
	}
	document := value.ObjectOf(value.Field("name", value.Text(literal(d.Name))), value.Field("site", site))
	for _, key := range []string{"server", "state", "headers", "basic_auth", "trust_cert", "browser",
		"serial", "timeout", "sources", "setup", "teardown"} {
		document = document.With(key, d.Inherited.Get(key))
	}
	rules := d.Inherited.Get("tools").Map(func(_ string, rule value.Value) value.Value {
		return rule.With("changes", without(rule.Get("changes"), off)).With("expect", without(rule.Get("expect"), off))
	})
	policies := d.Inherited.Get("policies")
	given := slices.Concat(without(d.Inherited.Get("given"), off).Items(), d.checks(AtStart, off).Items())
	return document.With("observe", filled(observe)).With("given", filled(value.ListOf(given...))).
		With("steps", filled(value.ListOf(steps...))).With("expect", filled(d.checks(0, off))).With("tools", filled(rules)).
		With("policies", filled(value.ObjectOf(value.Field("forbidden", policies.Get("forbidden")),
			value.Field("no_exceptions", policies.Get("no_exceptions")))))
}

func (d Draft) checks(step int, observersOff []string) value.Value {
	var checks []value.Value
	for _, item := range d.Items {
		unsaved := slices.ContainsFunc(d.Items, func(saver Item) bool {
			return !saver.On && slices.ContainsFunc(vars.Names(item.Body.String()), func(name string) bool {
				return !saver.Body.Get("save").Get(name).IsZero()
			})
		})
		if item.Kind == Check && item.On && item.Step == step && !unsaved && !slices.Contains(observersOff, item.Observer) {
			checks = append(checks, item.Body)
		}
	}
	return value.ListOf(checks...)
}

// without takes from some paths or checks those that read one of the observers.
func without(list value.Value, observers []string) value.Value {
	items := list.Items()
	if list.Kind() != value.List && !list.IsZero() {
		items = []value.Value{list}
	}
	kept := slices.DeleteFunc(slices.Clone(items), func(item value.Value) bool {
		return slices.ContainsFunc([]value.Value{item, item.Get("path"), item.Get("same_as")}, func(text value.Value) bool {
			root, _, _ := strings.Cut(strings.ReplaceAll(text.Str(), "[", "."), ".")
			return slices.Contains(observers, root)
		})
	})
	if len(items) == 0 {
		return list
	}
	return filled(value.ListOf(kept...))
}

func filled(v value.Value) value.Value {
	if v.Len() == 0 {
		return value.Value{}
	}
	return v
}

// writeBlock gives lines of their own to sections, steps and checks, and writes all below them on one line.
func writeBlock(file *strings.Builder, indent string, member value.Member) {
	sections := []string{"observe", "tools", "steps", "given", "expect", "setup", "teardown"}
	inner := strings.Repeat(" ", len(indent)+2)
	file.WriteString(indent + flow(value.Text(member.Key)) + ":")
	if !slices.Contains(sections, member.Key) || member.Value.Len() == 0 {
		file.WriteString(" " + flow(member.Value) + "\n")
		return
	}
	file.WriteString("\n")
	for _, entry := range member.Value.Members() {
		file.WriteString(inner + flow(value.Text(entry.Key)) + ": " + flow(entry.Value) + "\n")
	}
	for _, item := range member.Value.Items() {
		if member.Key != "steps" {
			file.WriteString(inner + "- " + flow(item) + "\n")
			continue
		}
		dash := "- "
		for _, part := range item.Members() {
			writeBlock(file, inner+dash, part)
			dash = "  "
		}
	}
}

var plainText = regexp.MustCompile(`^[A-Za-z_/]([\w./ -]*[\w./-])?$`)

// flow writes a value as one line of YAML.
func flow(v value.Value) string {
	var parts []string
	switch v.Kind() {
	case value.Object:
		for _, member := range v.Members() {
			parts = append(parts, flow(value.Text(member.Key))+": "+flow(member.Value))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case value.List:
		for _, item := range v.Items() {
			parts = append(parts, flow(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case value.String:
		if plainText.MatchString(v.Str()) && !slices.Contains([]string{"true", "false", "null"}, strings.ToLower(v.Str())) {
			return v.Str()
		}
		return strconv.Quote(v.Str())
	default:
		return v.String()
	}
}
