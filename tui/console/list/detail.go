package list

import (
	"cmp"
	"slices"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/view"
	"crosscheck/tui/widget"
)

// Detail is the pane that spells out the selected row.
type Detail[T any] struct {
	Pane[T]
	// Of, which may be nil, is the list whose row it shows whichever has the focus. Its Title then stays.
	Of *Pane[T]
	// Blank writes what it says while no row is selected.
	Blank func(*widget.Doc)
	// Keys, which may be nil, gives the keys that also work while a row's detail is open as a page.
	Keys func() []view.Action

	// from and key say which row the text is about, and reveal which line to scroll to.
	from   *Pane[T]
	key    string
	reveal *int
}

// Reveal scrolls the detail, when it is next drawn, so that the lines from that one on show.
func (d *Detail[T]) Reveal(line int) { d.reveal = &line }

func (g *Group[T]) withDetail() []*Pane[T] { return append(slices.Clip(g.Panes()), &g.Detail.Pane) }

// followSelection turns the detail to the selected row. A search stays, so that it can be tried on row after row.
func (g *Group[T]) followSelection() {
	d, t := &g.Detail, g.Console.Theme
	if d.Place.Height == 0 {
		return
	}
	from := cmp.Or(d.Of, g.Focus)
	row := from.Selected()
	if from != d.from || row.Key != d.key {
		d.from, d.key, d.text.Scroll = from, row.Key, widget.Scroll{}
		d.Reload()
	}
	if d.Of == nil {
		d.Title = cmp.Or(row.Title, "Detail")
	}
	write := row.Describe
	if write == nil {
		write = d.Blank
	}
	d.Write = func(doc *widget.Doc, _ int) { write(doc) }
	d.Footer = func(int) string {
		if g.reading {
			return t.Key.Draw("←") + t.Faint.Draw(" back")
		}
		return t.Key.Draw("→") + t.Faint.Draw(" read")
	}
	if d.reveal != nil {
		d.text.Window(t, d.Place.Width-widget.BoxMargin, d.Place.Height-2, write)
		d.text.Scroll.By(*d.reveal - d.text.Scroll.Top())
		d.reveal = nil
	}
}

// read gives the detail the keys.
func (g *Group[T]) read() {
	if !g.reading {
		g.FocusOn(cmp.Or(g.Detail.Of, g.Focus))
		g.Focus.text.Typing, g.reading = false, true
	}
}

func (g *Group[T]) detailKeys() []view.Action {
	d := &g.Detail
	if d.Place.Height == 0 {
		return nil
	}
	by := func(sign int) func() tea.Cmd { return view.Now(func() { d.Move(sign * max(1, d.page()/2)) }) }
	return []view.Action{
		{Keys: []string{"J"}, Label: "J/K", Help: "scroll the detail down, up", InBurst: true, Run: by(1)},
		{Keys: []string{"K"}, InBurst: true, Run: by(-1)},
		{Keys: []string{"right"}, Label: "→ ←", Help: "go into the detail, to scroll, search or copy it; go back",
			Run: view.Now(g.read)},
		{Keys: []string{"left"}, Run: view.Now(func() { g.FocusOn(g.Focus) })},
	}
}
