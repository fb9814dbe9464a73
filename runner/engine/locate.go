package engine

import (
	"cmp"

	"crosscheck/witness"
	"crosscheck/witness/judge"
)

// locate says where in the scenario's files to look for a finding: at its check, or else at the policy, the step or
// the tool's rule that it comes from.
func (s *Session) locate(f witness.Finding) witness.Location {
	var step witness.Location
	if at, ok := s.stepAt.Load(f.CallID); ok {
		step, _ = at.(witness.Location)
	}
	// A step's tool may be missing in a scenario that expects calls too.
	if f.Class == witness.MissingExpectedTool {
		return cmp.Or(f.Location, step, s.Scenario.Locate("expect_calls"))
	}
	var policies witness.Location
	if f.Class == witness.ObservationUnavailable && f.Path != "" {
		policies = s.Scenario.Locate("policies")
	}
	return cmp.Or(f.Location, s.Scenario.Locate(judge.KeysBehind(f)...), step, s.Scenario.Locate("tools."+f.Tool), policies)
}
