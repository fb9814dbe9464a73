package scenarios

import (
	"path/filepath"

	"crosscheck/scenarios/yamlnode"
)

// Act is what a step does besides calling a tool. No agent can make one.
type Act string

// The acts.
const (
	Goto    Act = "goto"
	Fill    Act = "fill"
	Click   Act = "click"
	Command Act = "command"
)

// Field is one control of a fill, with its text.
type Field struct{ Selector, Text string }

type stepKey = yamlnode.Key[*stepDraft]

var actKeys = []stepKey{
	actKey(Goto, func(d *stepDraft, n *node) (err error) { d.Target, err = readEndpoint(n, false); return err }),
	actKey(Fill, readFields),
	actKey(Click, func(d *stepDraft, n *node) (err error) { d.Target, err = n.Selector(); return err }),
	actKey(Command, func(d *stepDraft, n *node) (err error) {
		if d.Argv, err = readArgv(n, false); err == nil {
			d.Dir, err = folderOf(d.scope.scenario, n)
		}
		return err
	}),
}

var setupTable = yamlnode.Table[*stepDraft]{What: "a setup or teardown step", Example: `- click: "[type=submit]"`, Keys: actKeys}

func actKey(act Act, read func(*stepDraft, *node) error) stepKey {
	return stepKey{Name: string(act), Read: func(d *stepDraft, n *node) error {
		if d.Act != "" || d.Call != "" {
			return n.Errorf("start each with its own dash", "a step does one thing, and this one also has %q", act)
		}
		d.Act = act
		return read(d, n)
	}}
}

func readFields(d *stepDraft, n *node) error {
	const hint = `give each control's selector its text, as in fill: {"#email": ci@example.com}`
	entries, err := n.Entries(hint)
	if err == nil && len(entries) == 0 {
		return n.Errorf(hint+"; a selector that starts with # needs quotes", "there is nothing to fill")
	}
	for _, entry := range entries {
		field := Field{Selector: entry.Name}
		if entry.Value.Written() != "" || entry.Value.IsNull() {
			if field.Text, err = entry.Value.Text(); err != nil {
				return err
			}
		}
		d.Fields = append(d.Fields, field)
	}
	return err
}

func readActs(s *Scenario, n *node) ([]Step, error) {
	items, err := n.Items("start each step with a dash, as in " + setupTable.Example)
	var steps []Step
	for _, item := range items {
		draft := stepDraft{Step{Line: item.Line, Location: item.Location()}, atEnd(s)}
		if err := setupTable.Decode(item, &draft); err != nil {
			return nil, err
		}
		if draft.Act == "" {
			return nil, item.Errorf("give it goto, fill, click or command", "this step does nothing")
		}
		steps = append(steps, draft.Step)
	}
	return steps, err
}

// folderOf is where the relative paths of a node start from: an included file has its own.
func folderOf(s *Scenario, n *node) (string, error) {
	if n.Source() == s.Source {
		return s.Dir, nil
	}
	return filepath.Abs(filepath.Dir(n.Source()))
}
