package mirror

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"crosscheck/witness/value"
)

// A few definitions that each refer twice to the next would otherwise unfold without end.
const maxInlinedBytes = 256 << 10

// rewriter builds a schema from the keywords that are known to be safe. Whatever it leaves out only loosens it.
type rewriter struct {
	names  *argumentNames
	faults []Fault
	// open holds the references that are being inlined, so that a cycle ends.
	open    []string
	inlined int
}

func (r *rewriter) report(kind FaultKind, path string) {
	if fault := (Fault{kind, path}); !slices.Contains(r.faults, fault) {
		r.faults = append(r.faults, fault)
	}
}

func (r *rewriter) rewrite(page value.Value, path string) value.Value {
	if page.Kind() != value.Object {
		return value.ObjectOf()
	}
	schema := page.Map(func(keyword string, given value.Value) value.Value { return r.simple(page, keyword, given) })
	if pattern := page.Get("pattern").Str(); pattern != "" && schema.Get("pattern").IsZero() {
		r.report(UnsafePattern, path)
		schema = withNote(schema, "It must match /"+pattern+"/.")
	}
	schema = r.withItems(r.withProperties(schema, page, path), page, path)
	// Once loosened, two branches of a oneOf may both match.
	if choices := r.each(choicesOf(page), path); len(choices) > 0 {
		schema = schema.With("anyOf", value.ListOf(choices...))
	}
	for _, part := range append(r.each(page.Get("allOf").Items(), path), r.inline(page.Get("$ref").Str(), path)) {
		schema = both(schema, part)
	}
	schema = withOptional(schema, r.each(conditionalsOf(page), path))
	if isArray(schema) && schema.Get("items").IsZero() {
		r.report(NoItems, path)
		schema = schema.With("items", value.ObjectOf())
	}
	return schema
}

func (r *rewriter) each(pages []value.Value, path string) []value.Value {
	schemas := make([]value.Value, len(pages))
	for i, page := range pages {
		schemas[i] = r.rewrite(page, path)
	}
	return schemas
}

func (r *rewriter) inline(ref, path string) value.Value {
	if ref == "" {
		return value.Value{}
	}
	target := resolve(r.names.page, ref)
	if slices.Contains(r.open, ref) || r.inlined > maxInlinedBytes {
		return outline(value.ObjectOf(value.Field("type", validType(target.Get("type")))), 0)
	}
	r.inlined += len(target.String())
	r.open = append(r.open, ref)
	defer func() { r.open = r.open[:len(r.open)-1] }()
	return r.rewrite(target, path)
}

// simple returns the value of a keyword that holds no schema, or an absent one if it is unknown or invalid.
func (r *rewriter) simple(page value.Value, keyword string, given value.Value) value.Value {
	example := func(_ string, data value.Value) value.Value { return r.names.rename(data, []value.Value{page}, false) }
	valid := false
	switch keyword {
	case "type":
		return validType(given)
	case "const", "default":
		return example("", given)
	case "enum", "examples":
		if len(given.Items()) > 0 {
			return given.Map(example)
		}
	case "title", "description", "format", "contentEncoding", "contentMediaType":
		valid = given.Kind() == value.String
	case "pattern":
		valid = given.Kind() == value.String && portable(given.Str())
	case "uniqueItems", "deprecated":
		valid = given.Kind() == value.Bool
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum":
		valid = given.Kind() == value.Number
	case "multipleOf":
		order, isNumber := value.Compare(given, value.Int(0))
		valid = isNumber && order > 0
	case "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties":
		_, err := strconv.ParseUint(given.String(), 10, 63)
		valid = err == nil
	}
	if !valid {
		return value.Value{}
	}
	return given
}

var types = []string{"null", "boolean", "integer", "number", "string", "array", "object"}

func validType(given value.Value) value.Value {
	known := func(name value.Value) bool { return slices.Contains(types, name.Str()) }
	names := distinct(given.Items())
	switch {
	case known(given):
		return given
	case len(names) == 0 || slices.ContainsFunc(names, func(name value.Value) bool { return !known(name) }):
		return value.Value{}
	default:
		return value.ListOf(names...)
	}
}

func isArray(schema value.Value) bool {
	kind := schema.Get("type")
	return kind.Str() == "array" || slices.ContainsFunc(kind.Items(), func(name value.Value) bool {
		return name.Str() == "array"
	})
}

var (
	// Go reads named groups and Unicode classes, but not every API's validator does.
	unportableSyntax = regexp.MustCompile(`(^|[^\\])(\(\?[^:]|\\[pP]\{)`)
	unicodeEscape    = regexp.MustCompile(`\\u([0-9a-fA-F]{4})`)
)

// portable reports whether a pattern keeps to what all engines read. Go's has no lookaround and no backreferences.
func portable(pattern string) bool {
	_, err := regexp.Compile(unicodeEscape.ReplaceAllString(pattern, `\x{$1}`))
	return err == nil && !unportableSyntax.MatchString(pattern)
}

func withNote(schema value.Value, note string) value.Value {
	return schema.With("description", value.Text(strings.TrimSpace(schema.Get("description").Str()+" "+note)))
}

func (r *rewriter) withProperties(schema, page value.Value, path string) value.Value {
	var properties []value.Member
	var required []value.Value
	seen := map[string]bool{}
	for _, pageName := range declaredBy(page) {
		if seen[pageName] {
			continue
		}
		seen[pageName] = true
		name, at := r.names.of(pageName), value.KeyPath(path, pageName)
		property := r.rewrite(page.Get("properties").Get(pageName), at)
		if name != pageName {
			r.report(UnsafeName, at)
			// Refusals and the tool's description use the page's name.
			property = withNote(property, "The page calls it "+strconv.Quote(pageName)+".")
		}
		properties = append(properties, value.Field(name, property))
	}
	for _, pageName := range requiredBy(page) {
		required = append(required, value.Text(r.names.of(pageName)))
	}
	if len(properties) > 0 || page.Get("properties").Kind() == value.Object {
		schema = schema.With("properties", value.ObjectOf(properties...))
	}
	schema = withRequired(schema, required)
	others, patterned := page.Get("additionalProperties"), children(page.Get("patternProperties"))
	if others.Kind() == value.Object {
		patterned = append(patterned, others)
	}
	switch {
	case len(patterned) > 0:
		return schema.With("additionalProperties", either(r.each(patterned, path+".*")))
	case others.Kind() == value.Bool:
		return schema.With("additionalProperties", others)
	default:
		return schema
	}
}

// withItems turns a tuple into a list of any of its parts, and tells their order in the description.
func (r *rewriter) withItems(schema, page value.Value, path string) value.Value {
	places, rest := itemsOf(page)
	if len(places) == 0 {
		if rest.IsZero() {
			return schema
		}
		return schema.With("items", r.rewrite(rest, path+"[]"))
	}
	r.report(Tuple, path)
	parts := r.each(places, path+"[]")
	order := make([]string, len(parts))
	for i, part := range parts {
		order[i] = part.Get("description").Or(part.Get("title")).Or(part.Get("type")).Or(value.Text("any value")).Plain()
	}
	if rest.Kind() == value.Object {
		parts = append(parts, r.rewrite(rest, path+"[]"))
	}
	return withNote(schema, "Its items, in order: "+strings.Join(order, "; ")+".").With("items", either(parts))
}

// itemsOf returns the schemas of a tuple's places, in either dialect's spelling, and that of all other items.
func itemsOf(schema value.Value) (places []value.Value, rest value.Value) {
	if items := schema.Get("items"); items.Kind() == value.List {
		return items.Items(), schema.Get("additionalItems")
	}
	return schema.Get("prefixItems").Items(), schema.Get("items")
}

func choicesOf(schema value.Value) []value.Value {
	return slices.Concat(schema.Get("anyOf").Items(), schema.Get("oneOf").Items())
}

// conditionalsOf returns the schemas that apply only to some values.
func conditionalsOf(schema value.Value) []value.Value {
	all := slices.Concat([]value.Value{schema.Get("then"), schema.Get("else")},
		children(schema.Get("dependentSchemas")), children(schema.Get("dependencies")))
	return slices.DeleteFunc(all, func(part value.Value) bool { return part.Kind() != value.Object })
}
