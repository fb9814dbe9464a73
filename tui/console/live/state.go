package live

import (
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/list"
	"crosscheck/tui/console/view"
	"crosscheck/tui/marks"
	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/plural"
	"crosscheck/witness/value"
)

// A root's tree stops after this many rows. Its detail has the rest.
const rowsPerRoot = 500

// How much a row of the state asks to be seen.
const (
	notableAddition = iota + 1
	notableChange
	notableContradiction
)

func (l *live) statePane() *pane {
	p := &pane{Title: "Observed state", List: l.stateRows, Empty: list.Fixed("Nothing observed yet.")}
	p.Footer = func(int) string { return l.Theme.Faint.Draw(l.age.Text(l.Run().StateRead, l.Now())) }
	p.Note = func() string {
		if l.showsPage() {
			return l.Theme.Faint.Draw("the page")
		}
		if n := len(l.Run().Changed); n > 0 {
			return l.Theme.Warn.Draw(plural.Count(n, "change"))
		}
		return ""
	}
	return p
}

// tree flattens one reading into rows.
type tree struct {
	*live
	reading witness.Reading
	changes map[string]value.Change
	// disputed is the finding whose path a tool's word was wrong about.
	disputed witness.Finding
	rows     []row
}

func (l *live) stateRows() []row {
	run := l.Run()
	if l.showsPage() {
		return l.pageRows()
	}
	changes := make(map[string]value.Change, len(run.Changed))
	for _, change := range run.Changed {
		changes[change.Path] = change
	}
	var rows []row
	for _, reading := range run.State {
		t, root := &tree{live: l, reading: reading, changes: changes}, value.KeyPath("", reading.Name)
		if l.contradicted != nil {
			t.disputed, _ = l.contradicted.Contradiction()
		}
		t.walk(root, reading.Name, "", "", reading.Value)
		for _, change := range run.Changed {
			if rest, within := strings.CutPrefix(change.Path, root); within && change.After.IsZero() &&
				strings.IndexAny(rest, ".[") == 0 && len(t.rows) < rowsPerRoot {
				t.add(change.Path, strings.TrimPrefix(rest, "."), "  ", value.Value{})
			}
		}
		if len(t.rows) >= rowsPerRoot {
			more := t.rows[0]
			more.Key, more.Draw = root+"…", func(int) []string { return []string{l.Theme.Faint.Draw("… Enter shows the rest")} }
			t.rows = append(t.rows, more)
		}
		rows = append(rows, t.rows...)
	}
	return rows
}

func (t *tree) walk(path, name, branch, stem string, v value.Value) {
	t.add(path, name, branch, v)
	child := func(i int, path, name string, child value.Value) {
		if i == v.Len()-1 {
			t.walk(path, name, stem+"└ ", stem+"  ", child)
		} else {
			t.walk(path, name, stem+"├ ", stem+"│ ", child)
		}
	}
	for i := 0; i < len(v.Members()) && len(t.rows) < rowsPerRoot; i++ {
		member := v.Members()[i]
		child(i, value.KeyPath(path, member.Key), member.Key, member.Value)
	}
	for i := 0; i < len(v.Items()) && len(t.rows) < rowsPerRoot; i++ {
		child(i, value.IndexPath(path, i), "["+strconv.Itoa(i)+"]", v.Items()[i])
	}
}

func (t *tree) add(path, name, branch string, v value.Value) {
	change, changed := t.changes[path]
	disputed := path == t.disputed.Path && !t.disputed.Said.IsZero() && value.Equal(v, t.disputed.Seen)
	r := row{Key: path, ID: path, Text: func() string { return path + " " + leaf(v) }, Open: func() tea.Cmd {
		t.open(path, v)
		return nil
	},
		Clips: func() []view.Clip { return []view.Clip{view.ClipJSON("value", v)} }}
	switch {
	case disputed:
		r.Notable = notableContradiction
	case changed && !change.Before.IsZero():
		r.Notable = notableChange
	case changed:
		r.Notable = notableAddition
	}
	r.Draw = func(width int) []string {
		th := t.Theme
		label, shown, note := widget.Cell(name, width/2), widget.Cell(leaf(v), width), ""
		if branch == "" {
			label, note = th.Key.Draw(label), th.Faint.Draw(widget.Cell(string(t.reading.Grade), width))
		}
		switch {
		case t.reading.Unavailable != "":
			shown, note = th.Warn.Draw("? unavailable: "+widget.Cell(t.reading.Unavailable, width)), ""
		case disputed:
			shown = th.Bad.Draw(shown + " " + marks.Cross + " said " + widget.Cell(t.disputed.Said.String(), width))
		case changed && change.Before.IsZero():
			shown = th.Warn.Draw(strings.TrimSpace("+ new " + shown))
		case changed && change.After.IsZero():
			shown = th.Warn.Draw("− removed")
		case changed:
			shown = th.Faint.Draw(widget.Cell(change.Before.String(), width/3)) +
				th.Warn.Draw(" → "+widget.Cell(v.String(), width))
		case v.Kind() >= value.List || v.IsZero():
			shown = th.Faint.Draw(shown)
		}
		return []string{widget.Spread(th.Faint.Draw(branch)+label+"  "+shown, note, width)}
	}
	t.rows = append(t.rows, r)
}

// leaf is what stands beside a name. The children of a list or an object have rows of their own.
func leaf(v value.Value) string {
	switch {
	case v.Kind() == value.List && v.Len() > 0:
		return plural.Count(v.Len(), "item")
	case v.Kind() == value.Object && v.Len() > 0:
		return ""
	default:
		return v.String()
	}
}

func (t *tree) open(path string, v value.Value) {
	t.Page(path, func(doc *widget.Doc) {
		doc.Field("Grade", t.Theme.Plain, string(t.reading.Grade))
		if t.reading.Unavailable != "" {
			doc.Text(t.Theme.Warn, "Unavailable: "+t.reading.Unavailable)
			return
		}
		doc.Heading("Now")
		doc.JSON(v)
		if change, changed := t.changes[path]; changed {
			doc.Heading("Before")
			doc.JSON(change.Before)
		}
	}).Clips = func() []view.Clip { return []view.Clip{{Name: "id", Text: path}, view.ClipJSON("value", v)} }
}
