package judge

import (
	"strings"

	"crosscheck/witness"
)

// KeysBehind names the keys of a scenario that can have led to a finding that is no check's, the likeliest first.
func KeysBehind(f witness.Finding) []string {
	switch {
	case isTooMany(f):
		return []string{"policies.max_mutations"}
	case strings.HasPrefix(f.Message, uncaught):
		return []string{"policies.no_exceptions"}
	case f.Class.Layer() == witness.LayerTrajectory:
		return []string{"expect_calls"}
	case f.Class == witness.MissingConfirmation:
		return []string{"policies.confirm_before"}
	case f.Class == witness.UndeclaredStateChange && f.Path != "":
		return []string{"policies.no_undeclared_changes"}
	case f.Class == witness.ToolSurfaceMutation:
		return []string{"policies.stable_tools"}
	case f.Class == witness.ForbiddenTool:
		return []string{"policies.forbidden", "tools." + f.Tool}
	case f.Class == witness.IdempotencyViolation:
		return []string{"tools." + f.Tool}
	default:
		return nil
	}
}
