package scenarios

import (
	"crosscheck/scenarios/yamlnode"
	"crosscheck/witness"
	"crosscheck/witness/value"
)

type toolDraft struct {
	ToolPolicy
	scenario *Scenario
}

var toolTable = yamlnode.Table[*toolDraft]{
	What:    "a tool",
	Example: "proceed_to_checkout: {access: confirm}",
	Keys: []yamlnode.Key[*toolDraft]{
		{Name: "access", Read: func(d *toolDraft, n *node) (err error) {
			d.Access, err = yamlnode.OneOf(n, witness.AccessAllow, witness.AccessConfirm,
				witness.AccessOperator, witness.AccessDeny)
			return err
		}},
		{Name: "changes", Read: readChanges},
		{Name: "expect", Read: func(d *toolDraft, n *node) (err error) {
			d.Expect, err = readChecks(n, afterCall(d.scenario))
			return err
		}},
		{Name: "fails_when", Read: readFailsWhen},
		{Name: "idempotent", Read: func(d *toolDraft, n *node) (err error) {
			if yes, notBool := n.Bool(); notBool != nil {
				d.Idempotent, err = n.Text()
			} else if yes {
				d.Idempotent = SameArguments
			}
			return err
		}},
	},
}

func readTools(s *Scenario, n *node) error {
	entries, err := n.Entries("name each tool, as in " + toolTable.Example)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		draft := toolDraft{scenario: s}
		if err := toolTable.Decode(entry.Value, &draft); err != nil {
			return err
		}
		s.Tools[entry.Name] = draft.ToolPolicy
	}
	return nil
}

// readChanges keeps an empty list apart from a missing one: it says that the tool changes nothing.
func readChanges(d *toolDraft, n *node) error {
	if n.IsList() {
		d.Changes = []value.Path{}
	}
	for _, item := range n.OneOrMore() {
		path, err := atEnd(d.scenario).readPath(item)
		if err != nil {
			return err
		}
		d.Changes = append(d.Changes, path)
	}
	return nil
}

// readFailsWhen takes one operator a check: any one is enough here, so a range would match every reply.
func readFailsWhen(d *toolDraft, n *node) error {
	for _, item := range n.OneOrMore() {
		checks, err := readCheck(item, scope{reply: true})
		if err != nil {
			return err
		}
		if len(checks) > 1 {
			return item.Errorf("list separate checks, any of which means failure", "a check under fails_when takes one operator")
		}
		d.FailsWhen = append(d.FailsWhen, checks...)
	}
	return nil
}
