package judge

import (
	"fmt"
	"slices"
	"strings"

	"crosscheck/witness"
)

// LegacyTools warns of the tools that exist only because Crosscheck supplies navigator.modelContext.
func LegacyTools(tools []witness.Tool) []witness.Finding {
	const named = 5
	var names []string
	for _, tool := range tools {
		if tool.Route == witness.RouteLegacy {
			names = append(names, tool.Name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	slices.Sort(names)
	list := strings.Join(names[:min(named, len(names))], ", ")
	if len(names) > named {
		list += fmt.Sprintf(" and %d more", len(names)-named)
	}
	return []witness.Finding{{Class: witness.HarnessError, Severity: witness.Warning,
		Message: "the page registers " + list +
			" with navigator.modelContext, which Crosscheck supplies and visitors' browsers lack",
		Hint: "register tools with document.modelContext.registerTool"}}
}
