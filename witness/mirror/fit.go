package mirror

import (
	"cmp"
	"slices"

	"crosscheck/witness/escape"
	"crosscheck/witness/value"
)

// maxSchemaBytes keeps one tool from filling a model's context.
const maxSchemaBytes = 32 << 10

// fit shortens a long schema, its longest arguments first. They lose their details, and at worst their parts.
func fit(schema value.Value) value.Value {
	excess := len(schema.String()) - maxSchemaBytes
	if excess <= 0 {
		return schema
	}
	properties := slices.Clone(schema.Get("properties").Members())
	sizes, longest := make([]int, len(properties)), make([]int, len(properties))
	for i, property := range properties {
		sizes[i], longest[i] = len(property.Value.String()), i
	}
	slices.SortStableFunc(longest, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
	for _, depth := range []int{8, 2, 0} {
		for _, i := range longest {
			if excess > 0 {
				properties[i].Value = outline(properties[i].Value, depth)
				size := len(properties[i].Value.String())
				excess, sizes[i] = excess-sizes[i]+size, size
			}
		}
	}
	return schema.With("properties", value.ObjectOf(properties...))
}

// outline keeps a schema's type, the start of its description, and its parts down to a depth.
func outline(schema value.Value, depth int) value.Value {
	const descriptionCharacters = 200
	schema = flatten(schema)
	short := value.ObjectOf(value.Field("type", schema.Get("type")))
	if description := schema.Get("description").Str(); description != "" {
		short = withNote(short, escape.Clip(description, descriptionCharacters))
	}
	part := func(_ string, part value.Value) value.Value { return outline(part, depth-1) }
	if properties := schema.Get("properties"); depth > 0 && properties.Len() > 0 {
		short = short.With("properties", properties.Map(part)).With("required", schema.Get("required"))
	}
	if items := schema.Get("items"); depth > 0 && !items.IsZero() {
		return short.With("items", part("", items))
	}
	if isArray(short) {
		return short.With("items", value.ObjectOf())
	}
	return short
}
