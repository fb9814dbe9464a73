// Package reply reads what a tool said. A reply is evidence, never proof.
package reply

import (
	"slices"
	"strings"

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
			layers = append(layers, text.Decoded())
		}
	}
	return layers
}

// Unwrapped returns the reply without its MCP envelope: the structured content, or else what the content holds.
// Text that is JSON is parsed. Several blocks of prose give one text, and any other blocks give a list.
func (r Reply) Unwrapped() value.Value {
	if !isEnvelope(r.said) {
		return r.said
	}
	if structured := r.said.Get("structuredContent"); structured.Kind() > value.Null {
		return structured
	}
	var prose []string
	blocks := r.said.Get("content").Map(func(_ string, block value.Value) value.Value {
		if text := block.Get("text"); text.Kind() == value.String {
			block = text.Decoded()
		}
		if block.Kind() == value.String {
			prose = append(prose, block.Str())
		}
		return block
	})
	switch {
	case blocks.Len() == 1:
		return blocks.Items()[0]
	case len(prose) > 0 && len(prose) == blocks.Len():
		return value.Text(strings.Join(prose, "\n"))
	default:
		return blocks
	}
}

var envelopeKeys = []string{"content", "structuredContent", "isError", "_meta"}

// isEnvelope tells an MCP result from data that happens to have a member named content.
func isEnvelope(v value.Value) bool {
	foreignKey := func(key string) bool { return !slices.Contains(envelopeKeys, key) }
	foreignBlock := func(block value.Value) bool {
		if kind := block.Get("type"); !kind.IsZero() {
			return !slices.Contains([]string{"text", "image", "audio", "resource", "resource_link"}, kind.Str())
		}
		return block.Len() != 1 || block.Get("text").Kind() != value.String
	}
	if v.Len() > len(envelopeKeys) || slices.ContainsFunc(v.Keys(), foreignKey) {
		return false
	}
	content := v.Get("content")
	return v.Get("structuredContent").Kind() > value.Null ||
		content.Kind() == value.List && !slices.ContainsFunc(content.Items(), foreignBlock)
}

// Select returns what a path that starts with "reply" names, in the unwrapped reply or else the first layer that has it.
func (r Reply) Select(path value.Path) value.Value {
	var found value.Value
	layers := append([]value.Value{r.Unwrapped()}, r.Layers()...)
	switch names := path.Names(); {
	case !isEnvelope(r.said):
	case len(names) == 1:
		// A wildcard or filter right below the reply is not meant for the envelope's own members.
		layers = slices.Delete(layers, 1, 2)
	case names[1] == "content" && path.String() != path.Root()+".content":
		// reply.content[0].text names the envelope, whatever the value inside has under content.
		layers[0], layers[1] = layers[1], layers[0]
	}
	for _, layer := range layers {
		found = path.Select(value.ObjectOf(value.Field(path.Root(), layer)))
		if !found.IsZero() && (path.Singular() || found.Len() > 0) {
			break
		}
	}
	return found
}

// Bulky is the size from which a reply is not kept in memory once its call has been judged. The ledger has it.
const Bulky = 256 << 10

// WithoutBulk returns the reply, or if it is bulky, what it says beside its long lists and texts.
func (r Reply) WithoutBulk() value.Value {
	if r.said.Size() < Bulky {
		return r.said
	}
	return withoutBulk(r.Unwrapped())
}

func withoutBulk(v value.Value) value.Value {
	const mostMembers = 64
	switch {
	case v.Size() < Bulky/mostMembers:
		return v
	case v.Kind() == value.Object && v.Len() <= mostMembers:
		return v.Map(func(_ string, member value.Value) value.Value { return withoutBulk(member) })
	default:
		return value.Value{}
	}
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
