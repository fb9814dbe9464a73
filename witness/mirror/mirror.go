// Package mirror gives a page's tools names and schemas that every MCP client and model API accepts.
package mirror

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"crosscheck/witness/preflight"
	"crosscheck/witness/value"
)

const maxNameLength = 40

var (
	camelHump = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	unsafeRun = regexp.MustCompile(`[^a-z0-9_]+`)
)

// Names maps page names to safe ones. A name, once given, never comes to mean another tool. Its zero value is ready.
type Names struct {
	safe     map[string]string
	original map[string]string
	reserved []string
}

// Reserve keeps names from being given to a page's tools.
func (n *Names) Reserve(names ...string) { n.reserved = append(n.reserved, names...) }

// Of returns the safe name of a page's tool.
func (n *Names) Of(pageName string) string {
	if name, ok := n.safe[pageName]; ok {
		return name
	}
	if n.safe == nil {
		n.safe, n.original = map[string]string{}, map[string]string{}
	}
	stem := unsafeRun.ReplaceAllString(strings.ToLower(camelHump.ReplaceAllString(pageName, "${1}_$2")), "_")
	if stem == "" || stem[0] < 'a' || slices.Contains(n.reserved, stem) {
		stem = "page_" + stem
	}
	name := stem[:min(len(stem), maxNameLength)]
	for i := 2; n.original[name] != "" || slices.Contains(n.reserved, name); i++ {
		suffix := "_" + strconv.Itoa(i)
		name = stem[:min(len(stem), maxNameLength-len(suffix))] + suffix
	}
	n.safe[pageName], n.original[name] = name, pageName
	return name
}

// Original returns the page's name for a safe one.
func (n *Names) Original(name string) (string, bool) {
	pageName, ok := n.original[name]
	return pageName, ok
}

// Schema returns a plain object schema that accepts at least what the page's does. Preflight still uses the page's own.
func Schema(schema value.Value) value.Value {
	const maxSchemaBytes = 32 << 10
	properties := value.ObjectOf()
	sources := []value.Value{schema}
	for _, keyword := range []string{"allOf", "oneOf", "anyOf"} {
		sources = append(sources, schema.Get(keyword).Items()...)
	}
	for _, source := range sources {
		for _, property := range source.Get("properties").Members() {
			if known := properties.Get(property.Key); !known.IsZero() && !value.Equal(known, property.Value) || property.Value.Kind() != value.Object {
				property.Value = value.ObjectOf()
			}
			properties = properties.With(property.Key, property.Value)
		}
	}
	plain := value.ObjectOf(value.Field("type", value.Text("object")), value.Field("properties", properties))
	for _, keyword := range []string{"required", "$defs", "definitions"} {
		if schema.Get(keyword).Len() > 0 {
			plain = plain.With(keyword, schema.Get(keyword))
		}
	}
	plain = withoutHazards(plain)
	if len(plain.String()) <= maxSchemaBytes {
		if _, err := preflight.Compile(plain); err == nil {
			return plain
		}
	}
	return value.MustParse(`{"type":"object","properties":{}}`)
}

// withoutHazards drops a required that is no list, and the keyword by which a schema has MCP clients set HTTP headers.
func withoutHazards(schema value.Value) value.Value {
	return schema.Map(func(key string, child value.Value) value.Value {
		if key == "x-mcp-header" || key == "required" && child.Kind() != value.List && child.Kind() != value.Object {
			return value.Value{}
		}
		return withoutHazards(child)
	})
}
