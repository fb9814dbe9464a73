package list

import (
	"slices"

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
	// Aside, which may be nil, is a pane that a narrow screen shows only while it has the focus.
	Aside *Pane[T]
	// Single, which may be nil, is a pane that never has a second row, and so gets no spare lines.
	Single *Pane[T]
}

// Draw implements view.Layer.
func (s *Split[T]) Draw(width, height int) []string { return s.Lay(nil, width, height, 0, s.arrange) }

func (s *Split[T]) arrange(room widget.Rect) {
	panes := slices.Clone(s.Panes())
	wide := room.Width >= sideBySide
	if room.Height < leastForPanes || !wide && s.Focus == s.Aside {
		panes = []*Pane[T]{s.Focus}
	} else if !wide {
		panes = slices.DeleteFunc(panes, func(p *Pane[T]) bool { return p == s.Aside })
	}
	if wide {
		room, s.Detail.Place = room.Left(room.Width * 45 / 100)
		s.stack(panes, room, room.Height, true)
		return
	}
	s.Detail.Place = s.stack(panes, room, max(room.Height*2/5, (leastPane+1)*len(panes)), false)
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
