package incident

import (
	"cmp"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/view"
	"crosscheck/tui/widget"
	"crosscheck/witness/board"
	"crosscheck/witness/incident/series"
)

// ranges are the spans of the past that the keys step through.
var ranges = []time.Duration{15 * time.Second, 30 * time.Second, time.Minute, 2 * time.Minute, 5 * time.Minute, 15 * time.Minute,
	30 * time.Minute, time.Hour, 2 * time.Hour, 6 * time.Hour, 12 * time.Hour, 24 * time.Hour, 48 * time.Hour}

// looking is how this console looks at the signals. The zero one shows the scenario's window, no cursor and all logs.
type looking struct {
	back   time.Duration
	cursor time.Time
	// level is the least weight of a log line that shows.
	level int
}

// lookingActions are the keys that change only what this console shows. Viewers have them too.
func (v *incident) lookingActions() []view.Action {
	actions := []view.Action{v.evidenceAction()}
	if v.Detail.Keys = func() []view.Action { return []view.Action{v.evidenceAction()} }; !Declared(v.Run()) {
		return actions
	}
	const far = 10
	onCharts, none := v.Focus == v.charts, view.Unless(len(v.Run().Signals.Metrics) > 0, "no metric has been read yet")
	move := func(key string, steps int) view.Action {
		return view.Action{Keys: []string{key}, InBurst: true, Disabled: none, Run: view.Now(func() { v.moveCursor(steps) })}
	}
	back := view.Action{Keys: []string{"b"}, Label: "b f", Hint: hint(onCharts, "cursor"), InBurst: true, Disabled: none,
		Help: "move the charts' cursor back, forward; B F by ten steps; Esc hides it", Run: view.Now(func() {
			v.moveCursor(-1)
		})}
	actions = append(actions, back, move("f", 1), move("B", -far), move("F", far),
		view.Action{Keys: []string{"w"}, Label: "w W", Hint: hint(onCharts, "range"),
			Help:     "widen, narrow the charts' time range",
			Disabled: none, Run: view.Now(v.widen)},
		view.Action{Keys: []string{"W"}, Disabled: none, Run: view.Now(v.narrow)},
		v.levelAction())
	if !v.cursor.IsZero() && !v.Focus.Filtered() {
		actions = append(actions, view.Action{Keys: []string{"esc"}, Run: view.Now(func() { v.cursor = time.Time{} })})
	}
	return actions
}

// step is the time between two points.
func (v *incident) step() time.Duration {
	step := time.Duration(0)
	for _, metric := range v.Run().Signals.Metrics {
		step = max(step, metric.Step())
	}
	return cmp.Or(step, time.Second)
}

// earliest is the first point that this run has read.
func (v *incident) earliest() time.Time {
	earliest := v.Run().Signals.Now
	for _, metric := range slices.Concat(v.Run().AllMetrics, v.Run().Signals.Metrics, v.Run().Signals.Stale) {
		if len(metric.Points) > 0 && metric.Start.Before(earliest) {
			earliest = metric.Start
		}
	}
	return earliest
}

// shownRange is how far back the charts go now.
func (v *incident) shownRange() time.Duration {
	chart := v.charted()[0]
	return cmp.Or(v.back, chart.Now.Sub(chart.From))
}

func (v *incident) widen() {
	shown, all := v.shownRange(), v.Run().Signals.Now.Sub(v.earliest())
	if i := slices.IndexFunc(ranges, func(r time.Duration) bool { return r > shown }); i >= 0 && shown < all {
		v.back = ranges[i]
	} else {
		v.Say("That is as far back as the readings go.")
	}
}

func (v *incident) narrow() {
	const leastSteps = 4
	shown := min(v.shownRange(), v.Run().Signals.Now.Sub(v.earliest()))
	for _, r := range slices.Backward(ranges) {
		if r < shown && r >= leastSteps*v.step() {
			v.back = r
			return
		}
	}
	v.Say("That is the narrowest range.")
}

// inRange gives a chart the chosen range. That ends at now, unless the cursor has been moved out of it.
func (v *incident) inRange(chart widget.Chart) widget.Chart {
	end := chart.To
	if chart.Cursor = v.cursor; v.back > 0 {
		chart.From = chart.Now.Add(-min(v.back, chart.Now.Sub(v.earliest())))
		chart.To = chart.Now.Add(min(end.Sub(chart.Now), v.back))
	}
	var shift time.Duration
	switch {
	case v.cursor.IsZero():
	case v.cursor.Before(chart.From):
		shift = v.cursor.Sub(chart.From)
	case v.cursor.After(chart.To):
		shift = v.cursor.Sub(chart.To)
	}
	chart.From, chart.To = chart.From.Add(shift), chart.To.Add(shift)
	return chart
}

// observed is a metric's line, which is faint while it is stale. Where the chart starts before the latest window, it
// comes from the earlier ones too.
func (v *incident) observed(metric series.Series, from time.Time) widget.Line {
	line := widget.Line{Series: metric, Style: v.Theme.Strong}
	if stale := v.Run().Signals.Stale.Named(metric.Name); len(stale.Points) > 0 {
		line = widget.Line{Series: stale.Extended(metric, board.KeptPoints), Style: v.Theme.Faint}
	}
	if all := v.Run().AllMetrics.Named(metric.Name); from.Before(line.Start) && len(all.Points) > 0 {
		line.Series = all
	}
	return line
}

// moveCursor moves it by steps. The first press puts it at now.
func (v *incident) moveCursor(steps int) {
	if v.cursor.IsZero() {
		v.cursor = v.Run().Signals.Now
		return
	}
	v.placeCursor(v.cursor.Add(time.Duration(steps) * v.step()))
}

// placeCursor puts it on the nearest step that a line reaches.
func (v *incident) placeCursor(at time.Time) {
	now := v.Run().Signals.Now
	latest := now
	for _, line := range v.charted()[0].Lines {
		if end := line.Time(len(line.Points) - 1); end.After(latest) {
			latest = end
		}
	}
	v.cursor = now.Add(max(v.earliest().Sub(now), min(at.Sub(now).Round(v.step()), latest.Sub(now))))
}

// readout is the cursor's time, and the value there of each line that reaches it. Where room is short it leaves out
// the unit, which the title has, and then the time.
func (v *incident) readout(chart widget.Chart, unit string, width int) string {
	t := v.Theme
	lines := slices.SortedStableFunc(slices.Values(chart.Lines), func(a, b widget.Line) int {
		return strings.Compare(a.Label, b.Label)
	})
	values := func(unit, between string) string {
		var parts []string
		for _, line := range lines {
			i, text := line.Index(v.cursor), "no data"
			if reading, ok := line.At(i); ok {
				text = withUnit(reading, unit)
			}
			if i >= 0 && i < len(line.Points) {
				parts = append(parts, line.Style.Draw(strings.TrimSpace(line.Label+" "+text)))
			}
		}
		return cmp.Or(strings.Join(parts, between), t.Warn.Draw("no data"))
	}
	at := t.Accent.Draw("┊ " + v.clock(v.cursor))
	for _, text := range []string{at + "  " + values(unit, "  "), at + " " + values("", " ")} {
		if widget.Width(text) <= width {
			return text
		}
	}
	return widget.Clip(t.Accent.Draw("┊ ")+values("", " "), width)
}

// Mouse implements view.View. A click on a chart puts the cursor there, and one on an evidence id opens its entry.
func (v *incident) Mouse(event tea.Mouse) tea.Cmd {
	if event.Button != tea.MouseLeft {
		return v.Group.Mouse(event)
	}
	if v.charts.Place.Holds(event.X, event.Y) && v.clickChart(event.X, event.Y) {
		v.FocusOn(v.charts)
		return nil
	}
	if id := v.citedAt(event.X, event.Y); id != "" {
		return v.openEntry(id)
	}
	return v.Group.Mouse(event)
}

func (v *incident) clickChart(x, y int) bool {
	pane, charts := v.charts.Place, v.charted()
	x, y = x-pane.X-widget.BoxMargin/2, y-pane.Y-1
	for _, place := range chartPlaces(widget.Rect{Width: pane.Width - widget.BoxMargin, Height: pane.Height - 2},
		len(charts), false) {
		if !place.Holds(x, y) {
			continue
		}
		at, ok := charts[0].TimeAt(x-place.X, place.Width)
		if ok {
			v.placeCursor(at)
		}
		return ok
	}
	return false
}
