// Package recorder is the dialog that turns a session's calls and changes into a scenario file.
package recorder

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/view"
	"crosscheck/tui/widget"
	"crosscheck/witness/problem"
	"crosscheck/witness/recording"
)

type dialog struct {
	c       *view.Context
	session string
	draft   recording.Draft
	at      int
	scroll  widget.Scroll
	file    widget.Input
	// naming says that the file name has the focus.
	naming bool
	// proposing and saving say what is being waited for.
	proposing, saving bool
	// trouble is why the last save failed.
	trouble string
}

// Open shows the dialog, and asks for a draft of the session on show.
func Open(c *view.Context) tea.Cmd {
	d := &dialog{c: c, session: c.Session, proposing: true}
	c.Push(d)
	return view.Await(func() (recording.Draft, error) {
		return c.EvalControls.Propose(c.Lifetime, d.session)
	}, func(draft recording.Draft, err error) tea.Cmd {
		if err != nil {
			c.Close(d)
			c.Fail(err)
			return nil
		}
		d.draft, d.proposing = draft, false
		d.file.Set(fileName(draft.Name))
		return nil
	})
}

var notInNames = regexp.MustCompile(`[^a-z0-9]+`)

func fileName(name string) string {
	const longest = 40
	name = notInNames.ReplaceAllString(strings.ToLower(name), "-")
	return cmp.Or(strings.Trim(name[:min(len(name), longest)], "-"), "recorded") + ".yaml"
}

// needs returns the unticked observer or step that a check cannot do without, or nil.
func (d *dialog) needs(item recording.Item) *recording.Item {
	for i, other := range d.draft.Items {
		if item.Kind == recording.Check && !other.On &&
			(other.Kind == recording.Observer && other.Observer == item.Observer ||
				other.Kind == recording.Step && other.Step == item.Step) {
			return &d.draft.Items[i]
		}
	}
	return nil
}

func (d *dialog) kept(item recording.Item) bool { return item.On && d.needs(item) == nil }

// toggle unticks the selected item, or ticks it with all that it needs.
func (d *dialog) toggle() {
	item := &d.draft.Items[d.at]
	item.On = !d.kept(*item)
	for item.On && d.needs(*item) != nil {
		d.needs(*item).On = true
	}
}

func (d *dialog) Actions() []view.Action {
	cancel := view.Action{Keys: []string{"esc"}, Label: "Esc", Hint: "cancel", InBurst: true, Run: view.Now(func() {
		d.c.Close(d)
	})}
	if d.proposing || d.saving {
		return []view.Action{cancel}
	}
	other := "file name"
	if d.naming {
		other = "checklist"
	}
	actions := []view.Action{
		{Keys: []string{"tab", "shift+tab"}, Label: "Tab", Hint: other, InBurst: true, Run: view.Now(func() {
			d.naming = !d.naming
		})},
		{Keys: []string{"enter"}, Label: "Enter", Hint: "save", InBurst: d.naming,
			Disabled: view.Unless(d.path() != "", "the file needs a name"), Run: d.save},
		cancel,
	}
	if d.naming || len(d.draft.Items) == 0 {
		return actions
	}
	moves := view.Moves(func(by int) { d.at = max(0, min(d.at+by, len(d.draft.Items)-1)) }, d.scroll.Page(), true)
	moves[0].Label, moves[0].Hint = "j/k", "move"
	return slices.Concat(moves,
		[]view.Action{{Keys: []string{"space"}, Label: "Space", Hint: "tick", Run: view.Now(d.toggle)}}, actions)
}

func (d *dialog) path() string { return strings.TrimSpace(d.file.Text()) }

func (d *dialog) save() tea.Cmd {
	draft, path := d.draft, d.path()
	draft.Items = slices.Clone(draft.Items)
	for i, item := range d.draft.Items {
		draft.Items[i].On = d.kept(item)
	}
	d.saving, d.trouble = true, ""
	return view.Await(func() (string, error) {
		return path, d.c.EvalControls.Save(d.session, draft, path)
	}, func(path string, err error) tea.Cmd {
		switch d.saving = false; {
		case err == nil:
			d.c.Close(d)
			d.c.SayHowToRun("Saved.", draft.Command(), path)
		case slices.Contains(d.c.Overlays, view.Overlay(d)):
			d.trouble, d.naming = problem.Sentence(err), true
		default:
			d.c.Fail(err)
		}
		return nil
	})
}

func (d *dialog) Typing() bool { return d.naming }

func (d *dialog) Type(key tea.Msg) tea.Cmd {
	if !d.saving {
		d.file.Type(key)
	}
	return nil
}

func (d *dialog) Guidance() string {
	switch {
	case d.proposing:
		return "wait for the draft, or press Esc"
	case d.naming:
		return "name the file, then press Enter to save"
	default:
		return "untick what should not be checked, then press Enter to save"
	}
}

// Working implements view.Worker.
func (d *dialog) Working() bool { return d.proposing }
