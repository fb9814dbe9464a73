package evals

import "crosscheck/tui/widget"

const (
	// From this width on there is room for the selected row's detail.
	wideLayout = 150
	// With fewer rows than this, only the focused pane shows.
	leastForPanes = 15
)

func (v *runs) Draw(width, height int) []string {
	v.load()
	return v.Lay(nil, width, height, leastForPanes, v.arrange)
}

func (v *runs) arrange(room widget.Rect) {
	if room.Width >= wideLayout {
		room, v.Detail.Place = room.Left(room.Width * 58 / 100)
	}
	activity := 0
	if len(v.activity.Rows) > 0 {
		activity = v.activity.Wants(v.Theme, room.Width, 2+max(2, room.Height/8))
	}
	// The scenarios also get what the runs do not need.
	shared := room.Height - activity
	v.scenarios.Place, room = room.Top(min(max(len(v.cache.scenarios)+3, 4),
		max(shared*2/5, shared-max(8, 2*len(v.history.Rows)+2))))
	v.history.Place, v.activity.Place = room.Top(room.Height - activity)
}
