// Package mirror gives a page's tools names and schemas that MCP clients and model APIs accept, and maps their calls
// back. Offer a tool with Tools.Offer, and pass each call through Tools.ForPage.
package mirror

import (
	"slices"

	"crosscheck/witness/value"
)

// Tools is the page's tools as one client has been offered them. Its zero value is ready.
type Tools struct {
	Names
	inputs map[string]*Input
}

// Offer returns the name and the input under which to offer a page's tool.
func (t *Tools) Offer(pageName string, schema value.Value) (string, *Input) {
	name := t.Of(pageName)
	if t.inputs == nil {
		t.inputs = map[string]*Input{}
	}
	if known := t.inputs[name]; known == nil || !value.Equal(known.names.page, schema) {
		t.inputs[name] = InputOf(schema)
	}
	return name, t.inputs[name]
}

// ForPage returns a call in the page's own names. For a tool that was never offered, the arguments come back as they are.
func (t *Tools) ForPage(name string, arguments value.Value) (pageName string, pageArguments value.Value, offered bool) {
	if pageName, offered = t.Original(name); offered {
		arguments = t.inputs[name].ForPage(arguments)
	}
	return pageName, arguments, offered
}

// Input is a tool's input as clients are shown it. It is looser than the page's schema, which preflight still checks.
type Input struct {
	// Schema is a plain object schema that has every argument of the page's.
	Schema value.Value
	// MCPSchema is Schema with the root keywords that MCP expects a server to keep.
	MCPSchema value.Value
	// Faults are the parts of the page's schema that had to be rewritten.
	Faults []Fault

	names *argumentNames
}

// Fault is a part of a schema that some client or model API refuses.
type Fault struct {
	Kind FaultKind
	// Path names the argument, in the page's names.
	Path string
}

// FaultKind says what is refused.
type FaultKind string

// The kinds of fault.
const (
	UnsafeName    FaultKind = "an unsafe name"
	NoItems       FaultKind = "an array without items"
	Tuple         FaultKind = "a tuple"
	UnsafePattern FaultKind = "a pattern with lookaround or other syntax of JavaScript's own"
)

// Every MCP client must read this dialect. One that meets another may drop the tool.
const dialect = "https://json-schema.org/draft/2020-12/schema"

// InputOf mirrors a page's input schema, which may be anything.
func InputOf(page value.Value) *Input {
	r := &rewriter{names: namesOf(page), open: []string{"#"}}
	root := flatten(r.rewrite(page, ""))
	plain := fit(value.ObjectOf(value.Field("type", value.Text("object")),
		value.Field("properties", root.Get("properties").Or(value.ObjectOf())), value.Field("required", root.Get("required"))))
	in := &Input{Schema: plain, MCPSchema: plain, Faults: slices.Clip(r.faults), names: r.names}
	if root.Get("additionalProperties").IsFalse() {
		in.MCPSchema = plain.With("additionalProperties", value.Boolean(false))
	}
	if page.Get("$schema").Str() == dialect {
		in.MCPSchema = in.MCPSchema.With("$schema", page.Get("$schema"))
		if shared := page.Get("$defs"); shared.Kind() == value.Object {
			shared = shared.Map(func(name string, schema value.Value) value.Value { return r.rewrite(schema, name) })
			if len(plain.String())+len(shared.String()) <= maxSchemaBytes {
				in.MCPSchema = in.MCPSchema.With("$defs", shared)
			}
		}
	}
	return in
}

// ForPage gives arguments the page's own names. Those that have them already, and unknown ones, stay as they are.
func (in *Input) ForPage(arguments value.Value) value.Value {
	return in.names.rename(arguments, []value.Value{in.names.page}, true)
}
