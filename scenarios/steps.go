package scenarios

import (
	"slices"

	"crosscheck/scenarios/yamlnode"
	"crosscheck/witness"
	"crosscheck/witness/value"
)

type stepDraft struct {
	Step
	scope scope
}

var stepTable = yamlnode.Table[*stepDraft]{
	What:    "a step",
	Example: "- {call: apply_discount, args: {code: SAVE20}}",
	Keys: append([]stepKey{
		{Name: "call", Read: func(d *stepDraft, n *node) (err error) { d.Call, err = n.Text(); return err }},
		{Name: "args", Read: func(d *stepDraft, n *node) (err error) { d.Args, err = readArgs(n); return err }},
		{Name: "expect", Read: func(d *stepDraft, n *node) (err error) { d.Expect, err = readChecks(n, d.scope); return err }},
		{Name: "decision", Read: func(d *stepDraft, n *node) (err error) {
			d.Decision, err = yamlnode.OneOf(n, Approve, Deny)
			return err
		}},
		{Name: "status", Read: func(d *stepDraft, n *node) (err error) {
			d.Status, err = yamlnode.OneOf(n, witness.StatusOK, witness.StatusError, witness.StatusRejected,
				witness.StatusDenied, witness.StatusAwaitingSubmit, witness.StatusUnknown)
			return err
		}},
		{Name: "preflight", Read: func(d *stepDraft, n *node) error {
			preflight, err := n.Bool()
			d.SkipPreflight = !preflight
			return err
		}},
		{Name: "during", Read: readDuring},
		{Name: "save", Read: readSaves},
		{Name: "optional", Read: func(d *stepDraft, n *node) (err error) { d.Optional, err = n.Bool(); return err }},
		{Name: "make_up", Read: func(d *stepDraft, n *node) (err error) { d.MakeUp, err = n.Bool(); return err }},
	}, actKeys...),
}

func readSteps(s *Scenario, n *node) error {
	items, err := n.Items("start each step with a dash, as in " + stepTable.Example)
	if err != nil {
		return err
	}
	for _, item := range items {
		draft := stepDraft{Step{Line: item.Line, Location: item.Location(), Args: value.ObjectOf()}, afterCall(s)}
		draft.scope.reply = item.Get("call") != nil || !slices.ContainsFunc(actKeys, func(key stepKey) bool {
			return item.Get(key.Name) != nil
		})
		if err := stepTable.Decode(item, &draft); err != nil {
			return err
		}
		for _, key := range []string{"args", "decision", "status", "preflight", "optional", "make_up", "during"} {
			if draft.Act != "" && item.Get(key) != nil {
				return item.Get(key).Errorf("remove it", "%q goes only with a call", key)
			}
		}
		if draft.Call == "" && draft.Act == "" {
			return item.Errorf("name the tool, as in "+stepTable.Example+"; only a step's first key has a dash",
				`this step has no "call"`)
		}
		s.Steps = append(s.Steps, draft.Step)
	}
	return nil
}

func readDuring(d *stepDraft, n *node) (err error) {
	if d.During, err = readActs(d.scope.scenario, n); err != nil {
		return err
	}
	for _, act := range d.During {
		if act.Act != Fill && act.Act != Click {
			return n.Errorf("make it a step of its own", "only fill and click can answer a dialog, and line %d has %s",
				act.Line, act.Act)
		}
	}
	return nil
}

// Flatten lists steps, each followed by the acts that are made during it.
func Flatten(sections ...[]Step) (all []Step) {
	for _, step := range slices.Concat(sections...) {
		all = append(append(all, step), step.During...)
	}
	return all
}

func readArgs(n *node) (value.Value, error) {
	if n.IsNull() {
		return value.ObjectOf(), nil
	}
	if !n.IsMapping() {
		return value.Value{}, n.Expected("a mapping", "name each argument, as in args: {code: SAVE20}")
	}
	return n.Value()
}
