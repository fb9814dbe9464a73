// Package reply reads what a tool said. A reply is evidence, never proof.
package reply

import (
	"slices"
	"strings"

	"crosscheck/witness/escape"
	"crosscheck/witness/value"
)

// Reply is what a tool returned.
type Reply struct{ said value.Value }

// Of wraps a tool's return value.
func Of(said value.Value) Reply { return Reply{said} }

// Value returns the reply as it came.
func (r Reply) Value() value.Value { return r.said }

// Layers returns the reply, then whatever it wraps as an MCP result: structured content, and text or JSON in content.
func (r Reply) Layers() []value.Value {
	layers := []value.Value{r.said}
	if structured := r.said.Get("structuredContent"); !structured.IsZero() {
		layers = append(layers, structured)
	}
	for _, block := range r.said.Get("content").Items() {
		if text := block.Get("text"); text.Kind() == value.String {
			layers = append(layers, value.ParseOrText(text.Str()))
		}
	}
	return layers
}

// Gist returns the reply without an MCP result's wrapping, where that holds one text and nothing else.
func (r Reply) Gist() value.Value {
	if blocks := r.said.Get("content").Items(); r.said.Len() == 1 && len(blocks) == 1 && blocks[0].Get("text").Str() != "" {
		return blocks[0].Get("text")
	}
	return r.said
}

// Select returns what a path that starts with "reply" names, in the first layer that has it.
func (r Reply) Select(path value.Path) value.Value {
	var found value.Value
	for _, layer := range r.Layers() {
		found = path.Select(value.ObjectOf(value.Field(path.Root(), layer)))
		if !found.IsZero() && (path.Singular() || found.Len() > 0) {
			break
		}
	}
	return found
}

// Claim returns what the reply gives under the last name of a state path, such as total for cart.total.
func (r Reply) Claim(statePath value.Path) value.Value {
	names := statePath.Names()
	if !statePath.Singular() {
		return value.Value{}
	}
	for start := range names {
		for _, layer := range r.Layers() {
			for _, name := range names[start:] {
				layer = layer.Get(name)
			}
			if !layer.IsZero() {
				return layer
			}
		}
	}
	return value.Value{}
}

// Failure returns the reason, if the reply itself says that the call failed. Plain prose never does.
func (r Reply) Failure() (string, bool) {
	layers := r.Layers()
	if !slices.ContainsFunc(layers, saysFailed) {
		return "", false
	}
	for _, layer := range slices.Backward(layers) {
		for _, reason := range []value.Value{layer.Get("error").Get("message"), layer.Get("error"), layer.Get("message"), layer} {
			if reason.Str() != "" {
				return escape.Clip(reason.Str(), reasonCharacters), true
			}
		}
	}
	return escape.Clip(layers[len(layers)-1].String(), reasonCharacters), true
}

const reasonCharacters = 300

func saysFailed(v value.Value) bool {
	return v.Get("isError").IsTrue() || v.Get("success").IsFalse() || v.Get("ok").IsFalse() ||
		strings.EqualFold(v.Get("status").Str(), "error") || nonEmpty(v.Get("error")) || HasGraphQLErrors(v)
}

func nonEmpty(v value.Value) bool {
	switch v.Kind() {
	case value.String:
		return strings.TrimSpace(v.Str()) != ""
	case value.Number:
		return !value.Equal(v, value.Int(0))
	default:
		return v.IsTrue() || v.Len() > 0
	}
}

// HasGraphQLErrors reports whether v is a GraphQL response that lists errors.
func HasGraphQLErrors(v value.Value) bool {
	foreign := func(key string) bool { return key != "data" && key != "errors" && key != "extensions" }
	errs := v.Get("errors").Items()
	return len(errs) > 0 && errs[0].Get("message").Kind() == value.String && !slices.ContainsFunc(v.Keys(), foreign)
}
