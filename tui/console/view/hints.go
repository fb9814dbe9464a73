package view

import (
	"strings"

	"crosscheck/witness/problem"
)

// keyHints replace hints that name an agent's tool with ones that name a key. The first match is used.
var keyHints = []struct{ tool, hint string }{
	{"run_verification", "once the fix is applied, press v to verify, then D"},
	{"scenario_fork", "press n to open a fork, and t to try an action in it"},
	{"scenario_simulate", "press t to try an action in the fork"},
	{"scenario_close", "select a fork and press x to close it"},
	{"incident_snapshot", "read what has changed, then try again"},
}

// inKeys is an error and its hint on one line, for someone who has the console's keys and no agent tools.
func inKeys(err error) string {
	for _, keys := range keyHints {
		if strings.Contains(problem.Hint(err), keys.tool) {
			return err.Error() + "; " + keys.hint
		}
	}
	return problem.Sentence(err)
}
