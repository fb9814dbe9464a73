package engine

import (
	"cmp"
	"time"

	"crosscheck/scenarios"
	"crosscheck/witness"
)

// CountChecks counts the checks of a scenario, as a run's start records them.
func CountChecks(scenario *scenarios.Scenario) int {
	count := len(scenario.Given) + len(scenario.Expect)
	for _, step := range scenario.Steps {
		count += len(step.Expect)
	}
	for _, tool := range scenario.Tools {
		count += len(tool.Expect)
	}
	return count
}

func timeoutOf(scenario *scenarios.Scenario) time.Duration {
	return cmp.Or(scenario.Timeout, scenarios.DefaultTimeout)
}

func policyOf(scenario *scenarios.Scenario, tool string) scenarios.ToolPolicy {
	if policy, ok := scenario.Tools[tool]; ok {
		return policy
	}
	return scenario.Tools[witness.BaseName(tool)]
}
