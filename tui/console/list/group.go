package list

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/view"
	"crosscheck/tui/widget"
	"crosscheck/witness/escape"
)

// Group is a view's panes, of which one has the focus. It implements view.Typist.
type Group[T any] struct {
	Console *view.Context
	// Panes lists those on offer, in the order that Tab visits them.
	Panes func() []*Pane[T]
	// Refocused, which may be nil, is called when the focus moves.
	Refocused func()
	Focus     *Pane[T]
	Zoomed    bool
	// Detail shows only if the view gives it a place.
	Detail Detail[T]

	// reading says that the detail has the keys. The focus stays on its list.
	reading bool
	pager   *view.Pager
}

// Reload reloads the panes and what is open of them. If the focused one is no longer on offer, the first takes over.
func (g *Group[T]) Reload() {
	panes := g.Panes()
	for _, p := range panes {
		p.Reload()
	}
	g.Detail.Reload()
	if g.pager != nil {
		g.pager.Rewrite()
	}
	if !slices.Contains(panes, g.Focus) {
		// The rest of a filter must not be taken for commands.
		typing := g.Typing()
		g.FocusOn(panes[0])
		g.Focus.text.Typing = typing
	}
}

// active is the pane that has the keys.
func (g *Group[T]) active() *Pane[T] {
	if g.reading {
		return &g.Detail.Pane
	}
	return g.Focus
}

// Typing reports whether a filter or a search is being typed.
func (g *Group[T]) Typing() bool { return g.active().text.Typing }

// Type edits the filter or the search.
func (g *Group[T]) Type(key tea.Msg) tea.Cmd {
	p := g.active()
	if p.text.Type(key); p.List != nil {
		p.refilter()
	}
	return nil
}

// Keys returns the keys that all panes have, with a view's own among them.
func (g *Group[T]) Keys(own []view.Action) []view.Action {
	p := g.active()
	search, moves := p.text.SearchKeys(), view.Moves(p.Move, p.page(), !g.Typing())
	if p.List != nil {
		search = p.text.Keys("filter", p.refilter)
	}
	if g.Typing() {
		return append(moves, search...)
	}
	open := []view.Action{
		{Keys: []string{"enter"}, Label: "Enter", Hint: "detail", Help: "open the selected row, or all of the pane",
			Disabled: view.Unless(g.Focus.List == nil || g.Focus.Selected().Draw != nil, "nothing is selected"), Run: g.open},
		{Keys: []string{"tab"}, Label: "Tab", Hint: "pane", Help: "go to the next pane; Shift+Tab goes back",
			Run: view.Now(func() { g.FocusOn(g.neighbour(1)) })},
		{Keys: []string{"shift+tab"}, Run: view.Now(func() { g.FocusOn(g.neighbour(-1)) })},
	}
	keys := slices.Concat(open, own, search)
	if p.text.On() {
		// While a search stands, n is its key.
		own = slices.DeleteFunc(own, func(a view.Action) bool { return p.List == nil && a.Keys[0] == "n" })
		keys = slices.Concat(search, open, own)
	}
	return slices.Concat(keys, []view.Action{
		g.Console.CopyKey(g.clips),
		{Keys: []string{"z"}, Hint: "zoom", Help: "give the pane the whole screen, or take it back", Run: view.Now(func() {
			g.Zoomed = !g.Zoomed
		})},
		{Keys: []string{"esc"}, Run: view.Now(func() { g.reading, g.Zoomed = g.reading && g.Zoomed, false })},
	}, g.detailKeys(), moves)
}

func (g *Group[T]) neighbour(by int) *Pane[T] {
	panes := g.Panes()
	return panes[(slices.Index(panes, g.Focus)+by+len(panes))%len(panes)]
}

// FocusOn gives a pane the focus.
func (g *Group[T]) FocusOn(p *Pane[T]) {
	if p != g.active() {
		g.active().text.Typing, g.reading = false, false
	}
	if p == g.Focus {
		return
	}
	if g.Focus = p; g.Refocused != nil {
		g.Refocused()
	}
}

// open shows the selected row's detail, or all of a text, on a page of its own.
func (g *Group[T]) open() tea.Cmd {
	p, r := g.Focus, g.Focus.Selected()
	switch {
	case p.List == nil:
		g.pager = g.Console.Page(p.Title, func(doc *widget.Doc) { p.Write(doc, 0) })
	case r.Open != nil:
		return r.Open()
	case r.Describe != nil:
		g.pager = g.Console.Page(r.Title, func(doc *widget.Doc) {
			if i := slices.IndexFunc(p.Rows, func(now Row[T]) bool { return now.Key == r.Key }); i >= 0 {
				r = p.Rows[i]
			}
			r.Describe(doc)
		})
		g.pager.Keys, g.pager.Clips = g.Detail.Keys, func() []view.Clip { return r.Copies() } //nolint:gocritic // r follows the row
	}
	return nil
}

// Copies lists what can be copied of a row.
func (r Row[T]) Copies() []view.Clip {
	if r.Text == nil {
		return nil
	}
	clips := []view.Clip{{Name: "row", Text: escape.Line(r.Text())}, {Name: "id", Text: escape.Line(r.ID)}}
	if r.Clips != nil {
		clips = append(clips, r.Clips()...)
	}
	return clips
}

func (g *Group[T]) clips() []view.Clip {
	return append(g.active().text.Clips(), g.Focus.Selected().Copies()...)
}

// Mouse implements view.View: a click selects a row, a second opens it, and the wheel moves.
func (g *Group[T]) Mouse(event tea.Mouse) tea.Cmd {
	panes := g.withDetail()
	under := slices.IndexFunc(panes, func(p *Pane[T]) bool { return p.Place.Holds(event.X, event.Y) })
	if under < 0 {
		return nil
	}
	p, row := panes[under], -1
	hadKeys := p == g.active()
	if line := event.Y - p.Place.Y - 1; line >= 0 && line < len(p.onLine) {
		row = p.onLine[line]
	}
	if p != &g.Detail.Pane {
		g.FocusOn(p)
	} else if event.Button == tea.MouseLeft {
		g.read()
	}
	switch {
	case event.Button == tea.MouseWheelUp:
		p.Move(-1)
	case event.Button == tea.MouseWheelDown:
		p.Move(1)
	case event.Button != tea.MouseLeft:
	case hadKeys && (p.List == nil || row >= 0 && row == p.at):
		return g.open()
	case row >= 0:
		p.Move(row - p.at)
	}
	return nil
}

// Lay draws the panes below some lines, where arrange places them. The pane with the keys gets all the room when it
// is zoomed, or when there are fewer lines than least.
func (g *Group[T]) Lay(above []string, width, height, least int, arrange func(room widget.Rect)) []string {
	t, panes := g.Console.Theme, g.withDetail()
	top, room := widget.Rect{Width: width, Height: height}.Top(len(above))
	for _, p := range panes {
		p.Place = widget.Rect{}
	}
	if g.Zoomed || room.Height < least {
		g.active().Place = room
	} else {
		arrange(room)
	}
	if g.active().Place.Height == 0 && g.reading {
		// The screen has become too small for the detail.
		typing := g.Typing()
		g.FocusOn(g.Focus)
		g.Focus.text.Typing = typing
	}
	g.followSelection()
	tiles := []widget.Tile{{Place: top, Lines: widget.Block(above, width, len(above))}}
	for _, p := range panes {
		next := ""
		if hidden := g.neighbour(1); p == g.Focus && hidden.Place.Height == 0 && p.Footer == nil {
			next = t.Key.Draw("Tab") + " " + t.Faint.Draw(hidden.Title)
		}
		if p.Place.Height > 0 {
			tiles = append(tiles, widget.Tile{Place: p.Place, Lines: p.draw(t, p == g.active(), next)})
		}
	}
	return widget.Compose(tiles, height)
}
