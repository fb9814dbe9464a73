package reference

import (
	"slices"
	"strings"
	"testing"

	"crosscheck/data/ledger"
	"crosscheck/runner/agent"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals"
	"crosscheck/runner/server"
	"crosscheck/scenarios"
	"crosscheck/witness/value"
)

func tools(t *testing.T, p *page) {
	store, err := ledger.Open(t.TempDir())
	enginetest.Must(t, err)
	defer store.Close()
	e := engine.New(engine.Options{Ledger: store})
	defer e.Close()
	b := server.New(server.Options{Evals: evals.Options{Engine: e, Ledger: store,
		Target: &scenarios.Scenario{Dir: t.TempDir()}}})
	defer b.Close()

	p.paragraph("# Agent tools")
	p.paragraph("Crosscheck's own tools, in the words that an agent gets. " +
		"[Agents](agents.md) says how to connect one and choose its toolsets.")
	for _, toolset := range agent.Toolsets {
		p.paragraph("## Toolset " + code(string(toolset)))
		for _, tool := range b.Registry {
			if tool.Toolset != toolset {
				continue
			}
			p.paragraph("### " + tool.Name)
			p.paragraph(map[agent.Effect]string{agent.Read: "*Reads.* ", agent.Write: "*Writes.* "}[tool.Effect] +
				prose(tool.Description))
			p.table(arguments("", tool.Schema), "Argument", "Type", "Required", "Holds")
		}
	}
}

// arguments has a row for each property, and for those of the objects within it.
func arguments(prefix string, schema value.Value) (rows [][]string) {
	for _, property := range schema.Get("properties").Members() {
		name, about, required := prefix+property.Key, property.Value, ""
		if slices.ContainsFunc(schema.Get("required").Items(), func(v value.Value) bool { return v.Str() == property.Key }) {
			required = "yes"
		}
		rows = append(rows, []string{code(name), typeOf(about), required, prose(about.Get("description").Str())})
		rows = slices.Concat(rows, arguments(name+".", about), arguments(name+"[].", about.Get("items")))
	}
	return rows
}

func typeOf(schema value.Value) string {
	var choices []string
	for _, choice := range slices.Concat(schema.Get("anyOf").Items(), schema.Get("oneOf").Items()) {
		choices = append(choices, typeOf(choice))
	}
	switch kind := schema.Get("type").Str(); {
	case choices != nil:
		return strings.Join(choices, " or ")
	case kind == "array":
		return "list of " + typeOf(schema.Get("items"))
	case kind == "":
		return "any"
	default:
		return kind
	}
}
