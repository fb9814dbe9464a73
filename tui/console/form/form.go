// Package form lets an operator fill in a tool's arguments, in fields made from its JSON Schema. Start with Open for a
// tool, or with Ask for fields of your own.
package form

import (
	"errors"
	"slices"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/view"
	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

type form struct {
	c           *view.Context
	title, verb string
	// own marks the console's own questions, which have no tool and no raw JSON.
	own    bool
	tool   witness.Tool
	submit func(value.Value) tea.Cmd
	fields []*field
	at     int
	// raw has all the arguments typed as one JSON object.
	raw    bool
	json   widget.Area
	rawErr error
	first  int
	// check, which may be nil, judges the answers together. refusal is what it, or submit's work, last said.
	check   func(value.Value) error
	refusal string
	// working says that submit's work is on its way.
	working bool
}

// Open shows a tool's form, and hands the arguments to submit once they look right.
func Open(c *view.Context, tool witness.Tool, submit func(arguments value.Value) tea.Cmd) {
	OpenAs(c, "Call "+tool.Name, tool, submit)
}

// OpenAs is Open under another title, for a call that does not go straight to the live site.
func OpenAs(c *view.Context, title string, tool witness.Tool, submit func(arguments value.Value) tea.Cmd) {
	OpenFilled(c, title, tool, value.Value{}, submit)
}

// OpenFilled is OpenAs with arguments filled in, in place of those last sent.
func OpenFilled(c *view.Context, title string, tool witness.Tool, filled value.Value,
	submit func(arguments value.Value) tea.Cmd) {
	f := &form{c: c, title: title, verb: "call", tool: tool, submit: submit, fields: fieldsOf(tool.Schema)}
	if len(f.fields) == 0 && Needed(tool) {
		f.toggleRaw()
	}
	f.recall(filled)
	c.Push(f)
}

// Needed reports whether a tool's schema describes any arguments.
func Needed(tool witness.Tool) bool {
	return slices.ContainsFunc([]string{"$ref", "oneOf", "anyOf", "allOf", "patternProperties"},
		func(keyword string) bool { return !tool.Schema.Get(keyword).IsZero() }) || tool.Schema.Get("properties").Len() > 0
}

func (f *form) Actions() []view.Action {
	if f.working {
		return []view.Action{{Keys: []string{"esc"}, Label: "Esc", Hint: "let it go on", Run: view.Now(func() { f.c.Close(f) })}}
	}
	mode := "raw JSON"
	actions := []view.Action{{Keys: []string{"enter"}, Label: "Enter", Hint: f.verb, Run: f.send}}
	if f.raw {
		mode = "fields"
	} else if len(f.fields) > 0 {
		next, previous := []string{"tab", "down"}, []string{"shift+tab", "up"}
		if f.fields[f.at].input.Tall() {
			next, previous = next[:1], previous[:1]
		}
		actions = append(actions,
			view.Action{Keys: next, Label: "Tab", Hint: "next field", InBurst: true, Run: view.Now(func() { f.move(1) })},
			view.Action{Keys: previous, InBurst: true, Run: view.Now(func() { f.move(-1) })})
		if at := f.fields[f.at]; at.choices != nil {
			choose := func(by int) func() tea.Cmd {
				return view.Now(func() {
					at.chosen = (at.chosen + by + len(at.choices)) % len(at.choices)
					if f.own && at.chosen == 0 {
						// The console's own choices always have an answer.
						at.chosen = (by + len(at.choices)) % len(at.choices)
					}
				})
			}
			actions = append(actions,
				view.Action{Keys: []string{"right", "space"}, Label: "←→", Hint: "choose", InBurst: true, Run: choose(1)},
				view.Action{Keys: []string{"left"}, InBurst: true, Run: choose(-1)})
		} else {
			actions = append(actions, view.Recall(at.history, f.Type)...)
		}
	}
	if !f.own {
		actions = append(actions, view.Action{Keys: []string{"ctrl+r"}, Label: "Ctrl+R", Hint: mode, Run: view.Now(f.toggleRaw)})
	}
	return append(slices.Concat(actions, f.textActions()),
		view.Action{Keys: []string{"esc"}, Label: "Esc", Hint: "cancel", Run: view.Now(func() { f.c.Close(f) })})
}

// textActions are the keys for the text that has the focus, if any has.
func (f *form) textActions() []view.Action {
	area, extension := &f.json, ".json"
	if !f.raw {
		if len(f.fields) == 0 || f.fields[f.at].choices != nil {
			return nil
		}
		if area = &f.fields[f.at].input; f.fields[f.at].kind == "string" {
			extension = ".txt"
		}
	}
	actions := []view.Action{{Keys: []string{"ctrl+j"}, Label: "Ctrl+J", Hint: "new line", InBurst: true,
		Run: func() tea.Cmd { return f.Type(tea.KeyPressMsg{Code: 'j', Mod: tea.ModCtrl}) }}}
	if f.c.Edit != nil && !area.Secret {
		actions = append(actions, view.Action{Keys: []string{"ctrl+o"}, Label: "Ctrl+O", Hint: "editor",
			Help: "open the text in your editor; not over SSH",
			Run: func() tea.Cmd {
				return f.c.Edit(area.Text(), extension, func(edited string) { area.Set(edited); f.rawErr = nil })
			}})
	}
	return actions
}

func (f *form) move(by int) {
	f.fields[f.at].touched = true
	f.at = (f.at + by + len(f.fields)) % len(f.fields)
}

func (f *form) Guidance() string {
	if f.working {
		return "wait, or press Esc to let it go on without you"
	}
	if f.own {
		return "fill this in and press Enter, or press Esc"
	}
	if len(f.fields) == 0 && !f.raw {
		return "press Enter to call it, or press Esc"
	}
	return "fill in the arguments and press Enter, or press Esc"
}

func (f *form) Typing() bool { return true }

func (f *form) Type(key tea.Msg) tea.Cmd {
	switch {
	case f.working:
	case f.raw:
		f.json.Type(key)
		f.rawErr = nil
	case len(f.fields) > 0 && f.fields[f.at].choices == nil:
		f.fields[f.at].take(key)
	}
	return nil
}

func (f *form) arguments() (value.Value, error) {
	if f.raw {
		arguments, err := value.Parse([]byte(f.json.Text()))
		if err == nil && arguments.Kind() != value.Object {
			err = errors.New(`the arguments must be an object, such as {"a": 1}`)
		}
		return arguments, err
	}
	var members []value.Member
	for _, field := range f.fields {
		// A field that does not parse shows its own fault.
		v, _ := field.parse()
		members = append(members, value.Field(field.name, v))
	}
	return value.ObjectOf(members...), nil
}

func (f *form) toggleRaw() {
	arguments, err := f.arguments()
	if !f.raw {
		f.json.Set(arguments.String())
		f.raw = true
		return
	}
	if f.rawErr = err; err != nil {
		return
	}
	held := 0
	for _, field := range f.fields {
		if v := arguments.Get(field.name); field.set(v) && !v.IsZero() {
			held++
		}
	}
	if f.raw = held < arguments.Len(); f.raw {
		f.rawErr = errors.New("the fields cannot hold these arguments; Enter sends them as they are")
	}
}

func (f *form) send() tea.Cmd {
	arguments, err := f.arguments()
	if f.rawErr = err; err != nil {
		return nil
	}
	if faulty := slices.IndexFunc(f.fields, func(field *field) bool { return field.fault() != nil }); faulty >= 0 && !f.raw {
		for _, field := range f.fields {
			field.touched = true
		}
		f.at = faulty
		return nil
	}
	if f.check != nil {
		if err := f.check(arguments); err != nil {
			f.refusal = problem.Sentence(err)
			return nil
		}
	}
	f.refusal = ""
	f.remember(arguments)
	return f.await(f.attempt(func() tea.Cmd { return f.submit(arguments) }))
}
