package incident

import (
	"fmt"
	"strings"
	"time"

	"crosscheck/tui/marks"
	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/board"
)

const (
	// From this size on, every pane shows at once.
	roomyWidth, roomyHeight = 150, 34
	// With fewer rows than this for them, only the focused pane shows.
	leastForPanes  = 14
	leastForCharts = 9
)

func (v *incident) Draw(width, height int) []string {
	v.load()
	return v.Lay(v.heading(width), width, height, leastForPanes, v.arrange)
}

func (v *incident) arrange(room widget.Rect) {
	switch {
	case !Declared(v.Run()):
		v.arrangeForks(room)
	case room.Width >= roomyWidth && room.Height >= roomyHeight:
		v.arrangeAll(room)
	default:
		lower := max(room.Height/3, v.lower.Wants(v.Theme, room.Width, room.Height-max(leastForCharts, room.Height*2/5)))
		v.charts.Place, v.lower.Place = room.Top(room.Height - lower)
	}
}

func (v *incident) arrangeAll(room widget.Rect) {
	var middle, left, right widget.Rect
	v.charts.Place, room = room.Top(room.Height * 46 / 100)
	t, third, most := v.Theme, room.Width/3, room.Height*2/5
	middle, room = room.Top(max(7, v.forks.Wants(t, third, most), v.ranking.Wants(t, room.Width-third, most)))
	v.forks.Place, v.ranking.Place = middle.Left(third)
	v.proposal.Place, room = room.Left(third)
	left, right = room.Left(third)
	v.closing.Place, v.activity.Place = left.Top(max(left.Height/3, v.closing.Wants(t, third, left.Height-4)))
	v.logs.Place = right
}

func (v *incident) arrangeForks(room widget.Rect) {
	var top widget.Rect
	if room.Width >= roomyWidth && room.Height >= roomyHeight {
		top, v.sides.Place = room.Top(room.Height / 4)
		v.forks.Place, top = top.Left(room.Width / 3)
		v.proposal.Place, v.activity.Place = top.Left(room.Width / 3)
		return
	}
	lower := v.lower
	if lower == v.forks {
		lower = v.sides
	}
	v.forks.Place, lower.Place = room.Top(v.forks.Wants(v.Theme, room.Width, room.Height/3))
}

// heading is the title line, the progress strip and the banners.
func (v *incident) heading(width int) []string {
	t, run := v.Theme, v.Run()
	if !Declared(run) {
		return nil
	}
	title, about := v.headline(width), ""
	if now := run.Incident; now != nil {
		about = fmt.Sprintf("revision %d · ", now.Revision)
	}
	clock := t.Strong.Draw(run.Signals.Now.Format(time.TimeOnly))
	if run.Signals.Now.IsZero() || run.Signals.Gaps["clock"] != "" {
		clock = t.Warn.Draw("? unknown")
	}
	lines := []string{widget.Spread(title, t.Faint.Draw(about+"site time ")+clock+" ", width)}
	if run.Incident != nil {
		lines = append(lines, v.strip(width))
	}
	lines = append(lines, v.healthBanners(width)...)
	if p := run.Proposal(); p != nil && p.Watched != nil && p.Watched.Finding != nil &&
		(run.Receipt == nil || !run.Receipt.Passed) {
		style, word := t.BadBadge, " "+missTitle(p)+"  "
		if p.Watched.Finding.Class == witness.ObservationUnavailable {
			style = t.WarnBadge
		} else if p.Watched.Observed.Recovered {
			style, word = t.WarnBadge, " ! RECOVERED SLOWLY  "
		}
		room := width - widget.Width(word)
		for _, line := range widget.Wrap(widget.Cell(p.Watched.Finding.Message, room*3/2), room) {
			lines, word = append(lines, style.Draw(widget.Fit(word+line, width))), widget.Spaces(widget.Width(word))
		}
	}
	return lines
}

// missTitle is "FORECAST MISSED" if a forecast promised recovery, and else "NOT RECOVERED".
func missTitle(p *board.Proposal) string {
	switch unseen := p.Watched.Finding.Class == witness.ObservationUnavailable; {
	case unseen && p.Promised():
		return "? FORECAST NOT CHECKED"
	case unseen:
		return "? RECOVERY NOT SEEN"
	case p.Promised():
		return marks.Cross + " FORECAST MISSED"
	default:
		return marks.Cross + " NOT RECOVERED"
	}
}

// strip shows the steps that were taken, and points at the one after the last of them.
func (v *incident) strip(width int) string {
	t, stages, next := v.Theme, v.Run().Progress(), 0
	for i, stage := range stages {
		if stage.Done {
			next = i + 1
		}
	}
	steps := make([]string, len(stages))
	for i, stage := range stages {
		switch {
		case stage.Done:
			steps[i] = t.Draw(marks.Pass(stage.Name))
		case i == next:
			steps[i] = t.Key.Draw("▸ " + stage.Name)
		default:
			steps[i] = t.Faint.Draw("○ " + stage.Name)
		}
	}
	between := min(10, (width-2-widget.Width(strings.Join(steps, "")))/(len(steps)-1))
	if between < 3 {
		return " " + strings.Join(steps, widget.Spaces(max(1, between)))
	}
	return " " + strings.Join(steps, t.Faint.Draw(" "+strings.Repeat("─", between-2)+" "))
}
