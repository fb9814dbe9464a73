package list

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/view"
	"crosscheck/tui/widget"
)

const (
	// From this width on the detail stands beside the panes, and not below them.
	sideBySide = 120
	// With fewer lines than this, only the focused pane shows.
	leastForPanes = 17
	// A pane's border and one row.
	leastPane = 3
)

// Split is a group whose selected row is always spelled out in a box of its own.
type Split[T any] struct {
	Group[T]
	Console *view.Context
	// Caption and Describe give an item's detail.
	Caption  func(T) string
	Describe func(*widget.Doc, T)
	// Aside, which may be nil, is a pane that a narrow screen shows only while it has the focus.
	Aside *Pane[T]
	// Single, which may be nil, is a pane that never has a second row, and so gets no spare lines.
	Single *Pane[T]
	// DetailKeys, which may be nil, gives the keys that also work while a row's detail is open.
	DetailKeys func() []view.Action

	place  widget.Rect
	key    string
	doc    *widget.Doc
	scroll widget.Scroll
	reveal *int
	pager  *view.Pager
}

// Refresh lists the rows again, and has their detail written again.
func (s *Split[T]) Refresh() {
	s.Reload()
	s.doc = nil
	if s.pager != nil {
		s.pager.Rewrite()
	}
}

// Opening completes a pane's row with a pager on its detail, which follows the row as it changes.
func (s *Split[T]) Opening(p *Pane[T], r Row[T]) Row[T] {
	r.Open = view.Now(func() {
		s.pager = s.Console.Page(s.Caption(r.Item), func(doc *widget.Doc) {
			if i := slices.IndexFunc(p.Rows, func(now Row[T]) bool { return now.Key == r.Key }); i >= 0 {
				r = p.Rows[i]
			}
			s.Describe(doc, r.Item)
		})
		s.pager.Keys = s.DetailKeys
	})
	return r
}

// Reveal scrolls the detail, when it is next drawn, so that the lines from that one on show.
func (s *Split[T]) Reveal(line int) { s.reveal = &line }

// Keys is the group's, with those that scroll the detail.
func (s *Split[T]) Keys(own []view.Action) []view.Action {
	by := func(sign int) func() tea.Cmd {
		return view.Now(func() { s.scroll.By(sign * max(1, s.scroll.Page()/2)) })
	}
	down := view.Action{Keys: []string{"J"}, Label: "J/K", Help: "scroll the detail down, up", InBurst: true, Run: by(1)}
	return s.Group.Keys(append(own, down, view.Action{Keys: []string{"K"}, InBurst: true, Run: by(-1)}))
}

// Mouse implements view.View.
func (s *Split[T]) Mouse(event tea.Mouse) tea.Cmd {
	switch {
	case !s.place.Holds(event.X, event.Y):
		return s.Point(event)
	case event.Button == tea.MouseWheelUp:
		s.scroll.By(-1)
	case event.Button == tea.MouseWheelDown:
		s.scroll.By(1)
	}
	return nil
}

// Draw implements view.Layer.
func (s *Split[T]) Draw(width, height int) []string {
	s.arrange(widget.Rect{Width: width, Height: height})
	var tiles []widget.Tile
	for _, p := range s.Panes() {
		if p.Place.Height > 0 {
			tiles = append(tiles, s.Tile(s.Console.Theme, p, s.Console.Theme.Faint))
		}
	}
	if s.place.Height > 0 {
		tiles = append(tiles, widget.Tile{Place: s.place, Lines: s.drawDetail()})
	}
	return widget.Compose(tiles, height)
}

func (s *Split[T]) arrange(room widget.Rect) {
	panes := slices.Clone(s.Panes())
	s.place = widget.Rect{}
	for _, p := range panes {
		p.Place = widget.Rect{}
	}
	if s.Zoomed {
		s.Focus.Place = room
		return
	}
	wide := room.Width >= sideBySide
	if room.Height < leastForPanes || !wide && s.Focus == s.Aside {
		panes = []*Pane[T]{s.Focus}
	} else if !wide {
		panes = slices.DeleteFunc(panes, func(p *Pane[T]) bool { return p == s.Aside })
	}
	if wide {
		room, s.place = room.Left(room.Width * 45 / 100)
		s.stack(panes, room, room.Height, true)
		return
	}
	s.place = s.stack(panes, room, max(room.Height*2/5, (leastPane+1)*len(panes)), false)
}

// stack deals up to that many lines among panes, to each as its rows need, and returns the room that is left.
func (s *Split[T]) stack(panes []*Pane[T], room widget.Rect, lines int, fill bool) widget.Rect {
	heights := slices.Repeat([]int{leastPane}, len(panes))
	spare := lines - leastPane*len(panes)
	deal := func(wants func(i int) bool) {
		for before := -1; spare != before; {
			before = spare
			for i := range panes {
				if spare > 0 && wants(i) {
					heights[i], spare = heights[i]+1, spare-1
				}
			}
		}
	}
	deal(func(i int) bool { return heights[i] < len(panes[i].Rows)+2 })
	deal(func(i int) bool { return fill && (panes[i] != s.Single || len(panes) == 1) })
	for i, p := range panes {
		p.Place, room = room.Top(heights[i])
	}
	return room
}

func (s *Split[T]) drawDetail() []string {
	t, selected := s.Console.Theme, s.Focus.Selected()
	if selected.Key != s.key {
		s.key, s.doc, s.scroll = selected.Key, nil, widget.Scroll{}
	}
	if width := s.place.Width - widget.BoxMargin; s.doc == nil || s.doc.Width != width {
		s.doc = &widget.Doc{Theme: t, Width: width}
		s.Describe(s.doc, selected.Item)
	}
	lines := s.scroll.Window(s.doc.Lines, s.place.Height-2)
	if s.reveal != nil {
		s.scroll.Reveal(*s.reveal, len(s.doc.Lines))
		s.reveal, lines = nil, s.scroll.Window(s.doc.Lines, len(lines))
	}
	box := widget.Box{Title: t.Strong.Draw(widget.Cell(s.Caption(selected.Item), s.place.Width)), Border: t.Faint}
	if more := s.scroll.More(); more != "" {
		box.Footer = t.Key.Draw("J/K") + " " + t.Faint.Draw(more)
	}
	return box.Draw(lines, s.place.Width, s.place.Height)
}
