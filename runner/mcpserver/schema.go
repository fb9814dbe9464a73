package mcpserver

import (
	"slices"

	"crosscheck/witness/mirror"
	"crosscheck/witness/value"
)

// Every MCP client must read this dialect. One that meets another may drop the tool.
const dialect = "https://json-schema.org/draft/2020-12/schema"

// mirroredSchema is the plain schema of a page's tool, with the root keywords that MCP expects a server to keep.
// It still accepts at least what the page's does.
func mirroredSchema(page value.Value) value.Value {
	plain := mirror.Schema(page)
	if page.Get("$schema").Str() == dialect {
		plain = plain.With("$schema", page.Get("$schema"))
	}
	lost := slices.ContainsFunc(page.Get("properties").Keys(), func(key string) bool { return plain.Get("properties").Get(key).IsZero() })
	// Older dialects ignore the keywords beside a $ref.
	if page.Get("additionalProperties").IsFalse() && !lost && page.Get("patternProperties").IsZero() && page.Get("$ref").IsZero() {
		plain = plain.With("additionalProperties", value.Boolean(false))
	}
	return plain
}
