// Package packs holds the scenarios that an audit offers.
package packs

import (
	"embed"
	"strings"
)

// VariantVariable is the environment variable through which a pack takes a product variant's id.
const VariantVariable = "CROSSCHECK_VARIANT"

// A pack's first line is a comment that sums it up.
//
//go:embed *.yaml
var files embed.FS

// Pack is a built-in pack.
type Pack struct {
	Name         string `json:"name"`
	Summary      string `json:"summary"`
	NeedsVariant bool   `json:"needs_variant"`
	Text         string `json:"-"`
}

// All lists the packs, the one that changes nothing first.
func All() []Pack {
	var all []Pack
	for _, name := range []string{"shopify-read-only", "shopify-cart"} {
		data, _ := files.ReadFile(name + ".yaml") // it is embedded
		text := string(data)
		first, _, _ := strings.Cut(text, "\n")
		all = append(all,
			Pack{name, strings.TrimSpace(strings.TrimPrefix(first, "#")), strings.Contains(text, VariantVariable), text})
	}
	return all
}
