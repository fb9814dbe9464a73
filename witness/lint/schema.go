package lint

import (
	"slices"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/preflight"
	"crosscheck/witness/value"
)

var choiceKeywords = []string{"anyOf", "oneOf"}

// argument is a property, or a list's items, at any depth of a schema. Items have no name.
type argument struct {
	path, name string
	depth      int
	schema     value.Value
}

func argumentsOf(schema value.Value) (found []argument) {
	var walk func(parent argument)
	visit := func(a argument) {
		found = append(found, a)
		walk(a)
	}
	walk = func(parent argument) {
		for _, property := range parent.schema.Get("properties").Members() {
			visit(argument{value.KeyPath(parent.path, property.Key), property.Key, parent.depth + 1, property.Value})
		}
		if items := parent.schema.Get("items"); items.Kind() == value.Object {
			visit(argument{parent.path + "[]", "", parent.depth, items})
		}
		for _, branch := range slices.Concat(branchesOf(parent.schema), parent.schema.Get("allOf").Items()) {
			walk(argument{parent.path, parent.name, parent.depth, branch})
		}
	}
	walk(argument{schema: schema})
	for _, shared := range slices.Concat(schema.Get("$defs").Members(), schema.Get("definitions").Members()) {
		visit(argument{path: shared.Key, schema: shared.Value})
	}
	return found
}

func branchesOf(schema value.Value) (branches []value.Value) {
	for _, keyword := range choiceKeywords {
		branches = append(branches, schema.Get(keyword).Items()...)
	}
	return branches
}

func pathsOf(arguments []argument, matches func(argument) bool) (paths []string) {
	for _, a := range arguments {
		if matches(a) {
			paths = append(paths, a.path)
		}
	}
	return slices.Compact(paths)
}

// choicesOf returns the only values that a schema takes, however it spells them, or nil if it is open.
func choicesOf(schema value.Value) (choices []value.Value) {
	if only := schema.Get("const"); !only.IsZero() {
		return []value.Value{only}
	}
	if enum := schema.Get("enum"); enum.Kind() == value.List {
		return append([]value.Value{}, enum.Items()...)
	}
	for _, branch := range branchesOf(schema) {
		more := choicesOf(branch)
		if more == nil {
			return nil
		}
		choices = append(choices, more...)
	}
	return choices
}

func (f *findings) schema(tool witness.Tool, arguments []argument) {
	if tool.Schema.IsZero() {
		return
	}
	// The browser writes a form's schema, so its shape is not the author's to fix.
	f.portability(tool, arguments, !tool.Form && f.validSchema(tool))
	f.list(undescribedArgument, tool.Name, "nothing describes %s", pathsOf(arguments, func(a argument) bool {
		return a.depth == 1 && a.name != "" && a.schema.Get("properties").IsZero() && a.schema.Get("$ref").IsZero() &&
			strings.TrimSpace(a.schema.Get("description").Str()+a.schema.Get("title").Str()) == ""
	}))
}

func (f *findings) validSchema(tool witness.Tool) bool {
	_, err := preflight.Compile(tool.Schema)
	switch types := typesOf(tool.Schema); {
	case tool.Schema.Kind() != value.Object:
		f.add(invalidSchema, tool.Name, "the schema is a %s, not an object", tool.Schema.Kind())
	case err != nil:
		f.add(invalidSchema, tool.Name, "the schema is not valid: %s", firstCause(err))
	case types != nil && !slices.Contains(types, "object"):
		f.add(invalidSchema, tool.Name, "the schema's type is %s, but arguments are always an object",
			strings.Join(types, " or "))
	default:
		return true
	}
	return false
}

// firstCause picks the first leaf of the validator's tree of causes, which it prints as an indented list.
func firstCause(err error) string {
	lines := strings.Split(err.Error(), "\n")
	cause := lines[0]
	for _, line := range lines[1:] {
		if strings.Index(line, "- at ") <= strings.Index(cause, "- at ") {
			break
		}
		cause = line
	}
	return strings.TrimLeft(cause, " -")
}

func requiredOf(schema value.Value) (names []string) {
	for _, name := range schema.Get("required").Items() {
		names = append(names, name.Str())
	}
	return names
}

// typesOf returns the types that a schema takes, or nil if it takes any.
func typesOf(schema value.Value) (types []string) {
	declared := schema.Get("type")
	if declared.Kind() == value.String {
		return []string{declared.Str()}
	}
	for _, name := range declared.Items() {
		types = append(types, name.Str())
	}
	if types != nil {
		return types
	}
	for _, choice := range choicesOf(schema) {
		types = append(types, typeOf(choice))
	}
	if types == nil {
		for _, branch := range branchesOf(schema) {
			more := typesOf(branch)
			if more == nil {
				return nil
			}
			types = append(types, more...)
		}
	}
	slices.Sort(types)
	return slices.Compact(types)
}

func typeOf(v value.Value) string {
	if v.Kind() == value.Number && !strings.ContainsAny(v.String(), ".eE") {
		return "integer"
	}
	return map[value.Kind]string{value.Null: "null", value.Bool: "boolean", value.Number: "number",
		value.String: "string", value.List: "array", value.Object: "object"}[v.Kind()]
}
