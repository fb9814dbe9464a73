package list

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/view"
	"crosscheck/tui/theme"
	"crosscheck/tui/widget"
)

// Group is a view's panes, of which one has the focus. It implements view.Typist.
type Group[T any] struct {
	// Panes lists those on offer, in the order that Tab visits them.
	Panes func() []*Pane[T]
	// Refocused, which may be nil, is called when the focus moves.
	Refocused func()
	Focus     *Pane[T]
	Zoomed    bool

	filtering bool
}

// Reload reloads the panes. If the focused one is no longer on offer, the first takes the focus.
func (g *Group[T]) Reload() {
	panes := g.Panes()
	for _, p := range panes {
		p.Reload()
	}
	if !slices.Contains(panes, g.Focus) {
		g.Focus, g.filtering = panes[0], false
	}
}

// Typing reports whether a filter is being typed.
func (g *Group[T]) Typing() bool { return g.filtering }

// Type edits the filter.
func (g *Group[T]) Type(key tea.Msg) tea.Cmd {
	g.Focus.filter.Type(key)
	g.Focus.Reload()
	return nil
}

// Keys returns the keys that all lists have, with a view's own among them.
func (g *Group[T]) Keys(own []view.Action) []view.Action {
	focus := g.Focus
	unfilter := view.Action{Keys: []string{"esc"}, Label: "Esc", Run: view.Now(func() {
		g.filtering, g.Zoomed = false, g.Zoomed && (g.filtering || focus.filter.Text() != "")
		focus.filter.Set("")
		focus.Reload()
	})}
	if g.filtering || focus.filter.Text() != "" {
		unfilter.Hint = "clear filter"
	}
	if g.filtering {
		keep := view.Action{Keys: []string{"enter"}, Label: "Enter", Hint: "keep filter", InBurst: true, Run: view.Now(func() { g.filtering = false })}
		return append(view.Moves(focus.Move, focus.shown, false), keep, unfilter)
	}
	open := focus.Selected().Open
	return slices.Concat([]view.Action{
		unfilter,
		{Keys: []string{"enter"}, Label: "Enter", Hint: "detail", Help: "open the selected row", Disabled: view.Unless(open != nil, "nothing is selected"), Run: open},
		{Keys: []string{"tab"}, Label: "Tab", Hint: "pane", Help: "go to the next pane; Shift+Tab goes back", Run: view.Now(func() { g.cycle(1) })},
		{Keys: []string{"shift+tab"}, Run: view.Now(func() { g.cycle(-1) })},
	}, own, []view.Action{
		{Keys: []string{"/"}, Hint: "filter", Help: "filter the pane; Esc clears", InBurst: true, Run: view.Now(func() { g.filtering = true })},
		{Keys: []string{"z"}, Hint: "zoom", Help: "give the pane the whole screen, or take it back", Run: view.Now(func() { g.Zoomed = !g.Zoomed })},
	}, view.Moves(focus.Move, focus.shown, true))
}

func (g *Group[T]) cycle(by int) {
	panes := g.Panes()
	g.FocusOn(panes[(slices.Index(panes, g.Focus)+by+len(panes))%len(panes)])
}

// FocusOn gives a pane the focus.
func (g *Group[T]) FocusOn(p *Pane[T]) {
	if p == g.Focus {
		return
	}
	g.Focus, g.filtering = p, false
	if g.Refocused != nil {
		g.Refocused()
	}
}

// Point handles the mouse: a click selects a row, a second opens it, and the wheel moves.
func (g *Group[T]) Point(event tea.Mouse) tea.Cmd {
	panes := g.Panes()
	under := slices.IndexFunc(panes, func(p *Pane[T]) bool { return p.Place.Holds(event.X, event.Y) })
	if under < 0 {
		return nil
	}
	p := panes[under]
	hadFocus := g.Focus == p
	g.FocusOn(p)
	switch i, onRow := p.rowAt(event.Y); {
	case event.Button == tea.MouseWheelUp:
		p.Move(-1)
	case event.Button == tea.MouseWheelDown:
		p.Move(1)
	case event.Button != tea.MouseLeft || !onRow:
	case hadFocus && i == p.at:
		return p.Selected().Open()
	default:
		p.Move(i - p.at)
	}
	return nil
}

// Tile draws a pane at its place. The border's style counts while the pane has no focus.
func (g *Group[T]) Tile(t *theme.Theme, p *Pane[T], border theme.Style) widget.Tile {
	return widget.Tile{Place: p.Place, Lines: p.draw(t, border, p == g.Focus, p == g.Focus && g.filtering)}
}
