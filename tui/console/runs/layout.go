package runs

import (
	"crosscheck/tui/widget"
)

const (
	// From this width on there is room for the selected row's detail.
	wideLayout = 150
	// With fewer rows than this, only the focused pane shows.
	leastForPanes = 15
)

// preview is the selected row's detail.
type preview struct {
	place  widget.Rect
	key    string
	doc    *widget.Doc
	scroll widget.Scroll
}

func (v *runs) Draw(width, height int) []string {
	v.load()
	v.arrange(widget.Rect{Width: width, Height: height})
	var tiles []widget.Tile
	for _, p := range v.panes() {
		if p.Place.Height > 0 {
			tiles = append(tiles, v.Tile(v.Theme, p, v.Theme.Faint))
		}
	}
	if v.preview.place.Height > 0 {
		tiles = append(tiles, widget.Tile{Place: v.preview.place, Lines: v.drawPreview()})
	}
	return widget.Compose(tiles, height)
}

func (v *runs) arrange(room widget.Rect) {
	v.scenarios.Place, v.history.Place, v.activity.Place, v.preview.place = widget.Rect{}, widget.Rect{}, widget.Rect{}, widget.Rect{}
	if v.Zoomed || room.Height < leastForPanes {
		v.Focus.Place = room
		return
	}
	if room.Width >= wideLayout {
		room, v.preview.place = room.Left(room.Width * 58 / 100)
	}
	activity := 0
	if n := len(v.activity.Rows); n > 0 {
		activity = 2 + min(n, room.Height/8)
	}
	// The scenarios also get what the runs do not need.
	shared := room.Height - activity
	v.scenarios.Place, room = room.Top(min(max(len(v.shelf.scenarios)+3, 4), max(shared*2/5, shared-max(8, 2*len(v.history.Rows)+2))))
	v.history.Place, v.activity.Place = room.Top(room.Height - activity)
}

func (v *runs) drawPreview() []string {
	t, p, selected := v.Theme, &v.preview, v.Focus.Selected()
	box := widget.Box{Title: t.Strong.Draw("Detail"), Border: t.Faint}
	if selected.Item.describe == nil {
		return box.Draw([]string{t.Faint.Draw("The selected scenario or run shows here.")}, p.place.Width, p.place.Height)
	}
	if p.key != selected.Key {
		p.key, p.doc, p.scroll = selected.Key, nil, widget.Scroll{}
	}
	if width := p.place.Width - widget.BoxMargin; p.doc == nil || p.doc.Width != width {
		p.doc = &widget.Doc{Theme: t, Width: width}
		selected.Item.describe(p.doc)
	}
	lines := p.scroll.Window(p.doc.Lines, p.place.Height-2)
	box.Title, box.Footer = t.Strong.Draw(widget.Cell(selected.Item.title, p.place.Width)), t.Faint.Draw(p.scroll.More())
	return box.Draw(lines, p.place.Width, p.place.Height)
}
