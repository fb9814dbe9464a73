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
	// A pane's border and one row.
	leastPane = 3
)

func (l *live) Draw(width, height int) []string {
	l.load()
	banner := l.drawBanner(width, height)
	l.banner = widget.Rect{Width: width, Height: len(banner)}
	return l.Lay(banner, width, height, leastForPanes, l.arrange)
}

func (l *live) arrange(room widget.Rect) {
	waiting := 0
	if n := len(l.Board.Requests); n > 0 {
		waiting = 2 + min(n, max(1, room.Height/10))
	}
	if surface := l.Run().Surface; len(surface.Tools) == 0 && surface.Reason != "" {
		// Why there are no tools is all that matters then, so it gets the whole width.
		reason := widget.Wrap(escape.Line(surface.Reason), room.Width-widget.BoxMargin)
		l.tools.Place, room = room.Top(min(len(reason)+2, max(3, room.Height-waiting-7)))
	}
	l.calls.Place, room = room.Top(callsHeight(room.Height-waiting, len(l.calls.Rows)))
	l.waiting.Place, room = room.Top(waiting)
	if room.Width >= wideLayout {
		l.Detail.Place, room = room.Left(room.Width * 36 / 100)
	}
	l.state.Place, room = room.Left(room.Width / 2)
	if l.tools.Place.Height == 0 && room.Height < 2*leastPane && l.Focus == l.tools {
		l.tools.Place = room
		return
	}
	if l.tools.Place.Height > 0 || room.Height < 2*leastPane {
		l.findings.Place = room
		return
	}
	findings := max(3, min(2*len(l.findings.Rows)+2, room.Height/2))
	tools := max(3, min(room.Height-findings, max(len(l.tools.Rows), 4)+2))
	l.tools.Place, l.findings.Place = room.Top(min(tools, room.Height))
}

// callsHeight is even, since a call may take two lines. On a small screen the calls grow at the others' expense.
func callsHeight(available, calls int) int {
	const roomForThree, roomForFour = 8, 10
	most := max(min(roomForThree, available-leastPane-1), min(roomForFour, available-2*leastPane))
	return max(4, available*2/5, min(max(6, 2*calls+2), most)) / 2 * 2
}
