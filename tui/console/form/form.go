// Package form lets an operator fill in a tool's arguments, in fields made from its JSON Schema.
package form

import (
	"errors"
	"slices"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/view"
	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/escape"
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
	json   widget.Input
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
	f := &form{c: c, title: title, verb: "call", tool: tool, submit: submit, fields: fieldsOf(tool.Schema)}
	if len(f.fields) == 0 && Needed(tool) {
		f.toggleRaw()
	}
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
		actions = append(actions,
			view.Action{Keys: []string{"tab", "down"}, Label: "Tab", Hint: "next field", InBurst: true, Run: view.Now(func() { f.move(1) })},
			view.Action{Keys: []string{"shift+tab", "up"}, InBurst: true, Run: view.Now(func() { f.move(-1) })})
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
		}
	}
	if !f.own {
		actions = append(actions, view.Action{Keys: []string{"ctrl+r"}, Label: "Ctrl+R", Hint: mode, Run: view.Now(f.toggleRaw)})
	}
	return append(actions, view.Action{Keys: []string{"esc"}, Label: "Esc", Hint: "cancel", Run: view.Now(func() { f.c.Close(f) })})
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
		f.fields[f.at].input.Type(key)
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
	return f.await(f.attempt(func() tea.Cmd { return f.submit(arguments) }))
}

func (f *form) Draw(width, height int) []string {
	t := f.c.Theme
	width = view.OverlayWidth(width, 90)
	doc := &widget.Doc{Theme: t, Width: width - widget.BoxMargin}
	if f.tool.Description != "" {
		doc.Text(t.Faint, escape.Clip(f.tool.Description, 2*doc.Width-20))
		doc.Gap()
	}
	if f.refusal != "" {
		doc.Item(t.Bad.Draw("✗ "), t.Bad, escape.Clip(f.refusal, 3*doc.Width))
	}
	footer := ""
	switch {
	case f.raw:
		doc.Lines = append(doc.Lines, t.Strong.Draw("Arguments as JSON"), t.Key.Draw("▸ ")+f.json.Draw(t, doc.Width-2, true))
		if f.rawErr != nil {
			doc.Item(t.Bad.Draw("✗ "), t.Bad, f.rawErr.Error())
		}
	case len(f.fields) == 0:
		doc.Text(t.Plain, "This tool takes no arguments. Press Enter to call it.")
	default:
		footer = f.drawFields(doc, height-2-len(doc.Lines))
	}
	if f.working {
		footer = t.Accent.Draw("working…")
	}
	box := widget.Box{Title: t.Strong.Draw(escape.Line(f.title)), Note: t.Faint.Draw(escape.Line(f.tool.Origin)),
		Footer: footer, Border: t.Accent, Heavy: true}
	return box.Draw(doc.Lines, width, min(height, len(doc.Lines)+2))
}

// drawFields gives each field two lines, keeps the focused one in sight, and returns the box's footer.
func (f *form) drawFields(doc *widget.Doc, height int) string {
	t, shown, nameWidth := f.c.Theme, max(1, height/2), 0
	for _, field := range f.fields {
		nameWidth = min(doc.Width/3, max(nameWidth, widget.Width(escape.Line(field.name))+2))
	}
	f.first = max(f.at-shown+1, min(f.first, f.at))
	end := min(len(f.fields), f.first+shown)
	for i := f.first; i < end; i++ {
		field := f.fields[i]
		mark, style := "  ", t.Strong
		if i == f.at {
			mark, style = t.Key.Draw("▸ "), t.Key
		}
		name := style.Draw(widget.Clip(escape.Line(field.name), nameWidth-2))
		if field.required {
			name += t.Warn.Draw("*")
		}
		room := doc.Width - nameWidth - 6
		entry := t.Faint.Draw("[") + widget.Fit(field.input.Draw(t, room, i == f.at), room) + t.Faint.Draw("]")
		if field.choices != nil {
			chosen := t.Faint.Draw("not set")
			if field.chosen > 0 {
				chosen = widget.Clip(escape.Line(field.choices[field.chosen].Plain()), room-2)
			}
			entry = style.Draw("‹ ") + chosen + style.Draw(" ›")
		}
		about := field.expects()
		if description := field.schema.Get("description").Str(); f.own {
			about = description
		} else if description != "" {
			about += " · " + escape.Clip(description, doc.Width)
		}
		about = t.Faint.Draw(escape.Line(about))
		if err := field.fault(); err != nil && (field.touched || field.input.Text() != "") {
			about = t.Bad.Draw("✗ " + escape.Line(err.Error()))
		}
		doc.Lines = append(doc.Lines, mark+widget.Fit(name, nameWidth)+" "+entry, widget.Spaces(nameWidth+4)+about)
	}
	if hidden := len(f.fields) - (end - f.first); hidden > 0 {
		return widget.Count(hidden, "more field") + " · * required"
	}
	return t.Faint.Draw("* required")
}
