package scenarios

import (
	"slices"
	"strconv"
	"strings"

	"crosscheck/scenarios/yamlnode"
	"crosscheck/witness"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// The command comes before the keys that depend on it.
var actionTable = yamlnode.Table[*Action]{
	What:    "an action",
	Example: "rollback_deploy: {risk: low, confidence: 0.9, reversible: true}",
	Keys: []yamlnode.Key[*Action]{
		{Name: "description", Read: func(a *Action, n *node) (err error) { a.Description, err = n.Text(); return err }},
		{Name: "command", Read: readActionCommand},
		{Name: "in_fork", Read: func(a *Action, n *node) (err error) {
			if !a.Command {
				return n.Errorf("remove it: a page's tool runs in the twin's own page", `"in_fork" needs a "command"`)
			}
			a.ForkArgv, err = readArgv(n, true)
			return err
		}},
		{Name: "args", Read: func(a *Action, n *node) (err error) {
			if a.Command {
				return n.Errorf("put the arguments in the command's list", `"args" does not go with "command"`)
			}
			a.Args, err = readArgs(n)
			return err
		}},
		{Name: "risk", Read: func(a *Action, n *node) (err error) {
			a.Declared.Risk, err = yamlnode.OneOf(n, "low", "medium", "high")
			return err
		}},
		{Name: "confidence", Read: readConfidence},
		{Name: "reversible", Read: func(a *Action, n *node) (err error) { a.Declared.Reversible, err = n.Bool(); return err }},
		{Name: "leaves", Read: func(a *Action, n *node) (err error) { a.Declared.Leaves, err = n.Text(); return err }},
	},
}

func readActions(s *Scenario, n *node) error {
	entries, err := n.Entries("name each action, as in " + actionTable.Example)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if strings.TrimSpace(entry.Name) == "" {
			return entry.Key.Errorf("write it like "+actionTable.Example, "this action has no name")
		}
		action := Action{Action: record.Action{Name: entry.Name, Args: value.ObjectOf()}}
		if err := actionTable.Decode(entry.Value, &action); err != nil {
			return err
		}
		policy := s.Tools[action.Name]
		if policy.Access == witness.AccessAllow || policy.Access == witness.AccessConfirm {
			return entry.Key.Errorf("remove its access under tools",
				"the action %s is the operator's alone, so it cannot have access: %s", entry.Key, policy.Access)
		}
		if policy.Access != witness.AccessDeny {
			policy.Access = witness.AccessOperator
		}
		s.Tools[action.Name] = policy
		s.Incident.Actions = append(s.Incident.Actions, action)
	}
	return nil
}

func readActionCommand(a *Action, n *node) error {
	written, err := readArgv(n, false)
	a.Command, a.Argv = true, liveVars.fillEach(written)
	if !slices.Equal(written, a.Argv) {
		a.ForkArgv = written
	}
	return err
}

func readConfidence(a *Action, n *node) error {
	number, _ := n.Number()
	confidence, err := strconv.ParseFloat(number.String(), 64)
	if err != nil || confidence < 0 || confidence > 1 {
		return n.Expected("a number from 0 to 1", "write 0.9 for 90%")
	}
	a.Declared.Confidence = confidence
	return nil
}
