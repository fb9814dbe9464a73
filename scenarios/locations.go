package scenarios

import (
	"crosscheck/witness"
)

// locationsOf finds a file's keys, and the keys of its policies and tools, as "site" or "policies.forbidden".
func locationsOf(root *node) map[string]witness.Location {
	found := map[string]witness.Location{}
	note := func(prefix string, n *node) {
		entries, _ := n.Entries("") // the file has been read, so it is a mapping
		for _, entry := range entries {
			found[prefix+entry.Name] = entry.Key.Location()
		}
	}
	note("", root)
	for _, key := range []string{"policies", "tools"} {
		if n := root.Get(key); n != nil {
			note(key+".", n)
		}
	}
	return found
}

// Locate returns the first of some keys, such as "policies.forbidden", that the scenario's files have.
func (s *Scenario) Locate(keys ...string) witness.Location {
	for _, key := range keys {
		if at := s.locations[key]; at.File != "" {
			return at
		}
	}
	return witness.Location{}
}

// locateSuiteSteps gives the steps made from a webmcp-evals case the lines of its expected calls.
func locateSuiteSteps(steps []Step, expected *node) (rest []Step) {
	for _, call := range expected.OneOrMore() {
		if group := groupOf(call); group != nil {
			steps = locateSuiteSteps(steps, group)
			continue
		}
		steps[0].Location = call.Location()
		for i := range steps[0].Expect {
			steps[0].Expect[i].Location = call.Get("result").Location()
		}
		steps = steps[1:]
	}
	return steps
}
