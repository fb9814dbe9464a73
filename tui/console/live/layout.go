package live

import (
	"crosscheck/tui/widget"
	"crosscheck/witness/escape"
)

const (
	// From this width on there is room for the selected call's detail.
	wideLayout = 150
	// With fewer rows than this for them, only the focused pane shows.
	leastForPanes = 12
)

func (l *live) Draw(width, height int) []string {
	l.load()
	banner := l.drawBanner(width, height)
	var rest widget.Rect
	l.banner, rest = widget.Rect{Width: width, Height: height}.Top(len(banner))
	tiles := []widget.Tile{{Place: l.banner, Lines: banner}}
	if place := l.arrange(rest); place.Height > 0 {
		tiles = append(tiles, widget.Tile{Place: place, Lines: l.drawPreview(place)})
	}
	for _, p := range l.panes() {
		border := l.Theme.Faint
		if p == l.waiting {
			border = l.Theme.Warn
		}
		if p.Place.Height > 0 {
			tiles = append(tiles, l.Tile(l.Theme, p, border))
		}
	}
	return widget.Compose(tiles, height)
}

// arrange gives each pane its place, and returns the preview's, which may be empty.
func (l *live) arrange(room widget.Rect) (previewPlace widget.Rect) {
	for _, p := range l.panes() {
		p.Place = widget.Rect{}
	}
	if l.Zoomed || room.Height < leastForPanes {
		l.Focus.Place = room
		return previewPlace
	}
	waiting := 0
	if n := len(l.Board.Requests); n > 0 {
		waiting = 2 + min(n, max(1, room.Height/10))
	}
	if surface := l.Run().Surface; len(surface.Tools) == 0 && surface.Reason != "" {
		// Why there are no tools is all that matters then, so it gets the whole width.
		reason := widget.Wrap(escape.Line(surface.Reason), room.Width-widget.BoxMargin)
		l.tools.Place, room = room.Top(min(len(reason)+2, max(3, room.Height-waiting-7)))
	}
	l.calls.Place, room = room.Top(callsHeight(room.Height - waiting))
	l.waiting.Place, room = room.Top(waiting)
	if room.Width >= wideLayout {
		previewPlace, room = room.Left(room.Width * 36 / 100)
	}
	l.state.Place, room = room.Left(room.Width / 2)
	if l.tools.Place.Height > 0 {
		l.findings.Place = room
		return previewPlace
	}
	findings := max(3, min(2*len(l.findings.Rows)+2, room.Height/2))
	tools := max(3, min(room.Height-findings, max(len(l.tools.Rows), 4)+2))
	l.tools.Place, l.findings.Place = room.Top(min(tools, room.Height))
	return previewPlace
}

// callsHeight is even, since a call may take two lines.
func callsHeight(available int) int {
	if available < leastForPanes {
		return 4
	}
	return max(6, available*2/5/2*2)
}

// preview is the selected call's detail, kept until the call changes.
type preview struct {
	version callVersion
	width   int
	scroll  widget.Scroll
	lines   []string
}

func (l *live) drawPreview(place widget.Rect) []string {
	t, call, p := l.Theme, l.calls.Selected().Item.call, &l.preview
	box := widget.Box{Title: t.Strong.Draw("Selected call"), Border: t.Faint}
	if call == nil {
		return box.Draw([]string{t.Faint.Draw("A call's arguments, reply and effects show here.")}, place.Width, place.Height)
	}
	if version := versionOf(call); p.version != version || p.width != place.Width {
		doc := &widget.Doc{Theme: t, Width: place.Width - widget.BoxMargin}
		l.describeCall(doc, call)
		*p = preview{version: version, width: place.Width, lines: doc.Lines}
	}
	lines := p.scroll.Window(p.lines, place.Height-2)
	box.Note, box.Footer = widget.Cell(call.Tool, place.Width/2), t.Faint.Draw(p.scroll.More())
	return box.Draw(lines, place.Width, place.Height)
}
