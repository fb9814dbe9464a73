package incident

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"crosscheck/tui/theme"
	"crosscheck/tui/widget"
	"crosscheck/witness/board"
	"crosscheck/witness/incident/recovery"
	"crosscheck/witness/incident/series"
	"crosscheck/witness/record"
)

const (
	leastChartWidth, leastChartHeight = 46, 7
	idleLabel, idleName               = "○", "do nothing"
	appliedMark                       = "◆"
	// headingGap keeps a chart's heading clear of its neighbour's.
	headingGap = 4
)

// forecast is an outcome as the charts draw it.
type forecast struct {
	name, label string
	style       theme.Style
	metrics     series.Set
	// start, unless it is zero, is where the lines are moved to.
	start time.Time
}

func (v *incident) chartsPane() *pane {
	return &pane{Title: "Signals", Write: v.writeCharts, Footer: v.legend, Note: v.marksLegend, Step: func(by int) {
		n := max(1, len(v.Run().Signals.Metrics))
		v.metric = ((v.metric+by)%n + n) % n
	}}
}

// applied returns this incident's latest proposal that reached the live site, or nil.
func (v *incident) applied() *board.Proposal {
	for _, p := range slices.Backward(v.Run().Proposals) {
		if !p.At.IsZero() && !v.Run().Earlier(p.ProposalID) {
			return p
		}
	}
	return nil
}

// forecasts are those of the open forks. Once one is applied, it stands in for all that were made before it.
func (v *incident) forecasts() []forecast {
	run, applied := v.Run(), v.applied()
	var all []forecast
	var start time.Time
	var since int64
	if applied != nil {
		start, since = applied.At, seq(applied.ProposalID)
	}
	if run.Baseline != nil {
		all = append(all, forecast{idleName, idleLabel, v.Theme.Faint, run.Baseline.Series, start})
	}
	if applied != nil && applied.Forecast != nil {
		style, label := v.badgeOf(run.ForkOf(applied))
		if label == "" {
			style, label = v.Theme.Good, appliedMark
		}
		all = append(all, forecast{applied.Fork + " forecast", label, style, applied.Forecast.Series, start})
	}
	for _, fork := range run.Forks {
		if fork.Forecast != nil && !fork.Closed && seq(fork.ForecastID) > since {
			style, label := v.badge(fork.Name)
			all = append(all, forecast{name: fork.Name, label: label, style: style, metrics: fork.Forecast.Series})
		}
	}
	return all
}

// charted returns a chart for each metric, all over the same span.
func (v *incident) charted() []widget.Chart {
	t, signals, forecasts := v.Theme, v.Run().Signals, v.forecasts()
	shared := widget.Chart{Theme: t, From: signals.Now, To: signals.Now, Now: signals.Now, Marks: v.marks()}
	if fork := v.selected(); fork != nil {
		// The selected fork's line lies over the others.
		if i := slices.IndexFunc(forecasts, func(f forecast) bool { return f.name == fork.Name }); i >= 0 {
			forecasts = slices.Concat(forecasts[:i], forecasts[i+1:], forecasts[i:i+1])
		}
	}
	for _, metric := range slices.Concat(signals.Metrics, signals.Stale) {
		if len(metric.Points) > 0 && (metric.Start.Before(shared.From) || shared.From.IsZero()) {
			shared.From = metric.Start
		}
	}
	lines := make([][]widget.Line, len(signals.Metrics))
	for i, metric := range signals.Metrics {
		for _, f := range forecasts {
			s := f.metrics.Named(metric.Name)
			// A twin's clock need not agree with the site's.
			if s.Start = cmp.Or(f.start, s.Start); f.start.IsZero() &&
				(s.Start.Before(shared.From) || s.Start.After(signals.Now)) {
				s.Start = signals.Now
			}
			lines[i] = append(lines[i], widget.Line{Series: s, Style: f.style, Label: f.label})
		}
		lines[i] = append(lines[i], widget.Line{Series: metric, Style: t.Strong})
		for _, line := range lines[i] {
			if end := line.Time(len(line.Points) - 1); len(line.Points) > 0 && end.After(shared.To) {
				shared.To = end
			}
		}
	}
	shared.From = v.since(shared)
	charts := slices.Repeat([]widget.Chart{v.inRange(shared)}, len(lines))
	for i, metric := range signals.Metrics {
		lines[i][len(lines[i])-1] = v.observed(metric, charts[i].From)
		charts[i].Lines = lines[i]
		for _, limit := range (series.Set{metric}).Limits(v.Run().Playbook.Recovered) {
			charts[i].Limits = append(charts[i].Limits, limit.Value)
		}
	}
	return charts
}

// since gives forecasts a third of a chart, by dropping history, but never the latest deploy.
func (v *incident) since(chart widget.Chart) time.Time {
	ahead := chart.To.Sub(chart.Now)
	from := chart.Now.Add(-2 * ahead)
	if deploys := v.Run().Signals.Deploys; len(deploys) > 0 {
		latest := slices.MaxFunc(deploys, func(a, b record.Event) int { return a.Time.Compare(b.Time) })
		if before := latest.Time.Add(-ahead / 3); before.Before(from) {
			from = before
		}
	}
	if ahead < chart.Now.Sub(chart.From)/8 || from.Before(chart.From) || v.applied() != nil {
		return chart.From
	}
	return from
}

func (v *incident) marks() []widget.Mark {
	t, run := v.Theme, v.Run()
	var marks []widget.Mark
	add := func(events []record.Event, glyph string) {
		for _, event := range events {
			marks = append(marks, widget.Mark{At: event.Time, Glyph: glyph})
		}
	}
	for _, p := range run.Proposals {
		marks = append(marks, widget.Mark{At: p.At, Glyph: t.Good.Draw(appliedMark)})
	}
	for _, note := range run.Timeline {
		marks = append(marks, widget.Mark{At: note.At, Glyph: t.Accent.Draw("✎")})
	}
	add(run.Signals.Deploys, t.Key.Draw("▲"))
	add(run.Signals.Alerts, t.Bad.Draw("!"))
	return marks
}

func (v *incident) marksLegend() string {
	t := v.Theme
	legend := t.Key.Draw("▲") + t.Faint.Draw(" deploy  ") + t.Bad.Draw("!") + t.Faint.Draw(" alert")
	if v.applied() != nil {
		legend += "  " + t.Good.Draw(appliedMark) + t.Faint.Draw(" applied")
	}
	if run := v.Run(); len(run.Signals.Metrics.Limits(run.Playbook.Recovered)) > 0 {
		legend += "  " + t.Faint.Draw(widget.LimitGlyph+" limit")
	}
	if len(v.Run().Timeline) > 0 {
		legend += "  " + t.Accent.Draw("✎") + t.Faint.Draw(" note")
	}
	if !v.cursor.IsZero() {
		legend += t.Accent.Draw("  ┊ " + v.clock(v.cursor))
	}
	if v.back > 0 {
		legend += t.Faint.Draw(" · range " + recovery.Span(v.back.Seconds()))
	}
	if age := v.age.Text(v.Run().SignalsRead, v.Now()); age != "" {
		legend += t.Faint.Draw(" · " + age)
	}
	return legend
}

// legend names the lines. Names are cut until all of them fit.
func (v *incident) legend(width int) string {
	t, forecasts, legend := v.Theme, v.forecasts(), ""
	for limit := 32; limit >= 0; limit-- {
		parts := []string{widget.Line{Style: t.Strong}.Sample() + " observed"}
		if len(v.Run().Signals.Stale) > 0 {
			parts = append(parts, widget.Line{Style: t.Faint}.Sample()+t.Warn.Draw(" stale"))
		}
		for _, f := range forecasts {
			parts = append(parts, widget.Line{Style: f.style,
				Label: f.label}.Sample()+" "+f.style.Draw(strings.TrimSpace(f.label+" "+widget.Cell(f.name, limit))))
		}
		if legend = strings.Join(parts, "  "); widget.Width(legend) <= width-widget.BoxMargin-2 {
			break
		}
	}
	return legend
}

func (v *incident) writeCharts(p *widget.Doc, room int) {
	t, metrics, charts := v.Theme, v.Run().Signals.Metrics, v.charted()
	if len(metrics) == 0 {
		p.Text(t.Faint, "No signals have been read yet.")
		return
	}
	height := cmp.Or(room, 12*len(metrics))
	first := min(v.metric, len(metrics)-1)
	metrics, charts = slices.Concat(metrics[first:], metrics[:first]), slices.Concat(charts[first:], charts[:first])
	places := chartPlaces(widget.Rect{Width: p.Width, Height: height}, len(metrics), room == 0)
	var tiles []widget.Tile
	for i, place := range places {
		title, room := t.Key.Draw(widget.Cell(metrics[i].Name, place.Width/2))+" "+v.reading(metrics[i],
			place.Width), place.Width
		if place.X+place.Width < p.Width {
			room -= headingGap
		}
		if i == 0 && len(places) < len(metrics) {
			title = v.withOthers(title, metrics[len(places):], room)
		}
		lines := []string{widget.Fit(widget.Fit(title, room), place.Width)}
		if !v.cursor.IsZero() {
			lines = append(lines, widget.Fit(v.readout(charts[i], metrics[i].Unit, place.Width-1), place.Width))
		}
		lines = append(lines, charts[i].Draw(place.Width, max(0, place.Height-len(lines)))...)
		tiles = append(tiles, widget.Tile{Place: place, Lines: lines})
	}
	p.Lines = widget.Compose(tiles, height)
}

// chartPlaces has room for up to n charts. On a wide screen the first has a column to itself.
func chartPlaces(room widget.Rect, n int, stacked bool) []widget.Rect {
	var places []widget.Rect
	across := max(1, min(n, room.Width/leastChartWidth))
	if stacked {
		across = 1
	}
	if across > 1 {
		var first widget.Rect
		first, room = room.Left(max(room.Width/across, min(room.Width*2/5, room.Width-(across-2)*leastChartWidth)))
		places, n, across = append(places, first), n-1, max(1, min(across-1, room.Width/leastChartWidth))
	}
	down := max(1, min((n+across-1)/across, room.Height/leastChartHeight))
	for n = min(n, across*down); n > 0; down-- {
		var row, place widget.Rect
		row, room = room.Top(room.Height / down)
		for left := (n + down - 1) / down; left > 0; left-- {
			place, row = row.Left(row.Width / left)
			places, n = append(places, place), n-1
		}
	}
	return places
}

// withOthers adds to a chart's title the readings of the metrics that are out of sight, as far as they fit.
func (v *incident) withOthers(title string, others series.Set, width int) string {
	t, list := v.Theme, ""
	for _, metric := range others {
		reading := t.Warn.Draw("?")
		if _, read := metric.Last(); read {
			reading = v.reading(metric, width)
		}
		if more := list + t.Faint.Draw(widget.Cell(metric.Name, width)) + " " + reading +
			"  "; widget.Width(title+more)+4 <= width {
			list = more
		}
	}
	return widget.Spread(title, list+t.Key.Draw("←→"), width)
}

// reading is a metric's current value, or why there is none.
func (v *incident) reading(metric series.Series, width int) string {
	last, read := metric.Last()
	if stale := v.Run().Signals.Stale.Named(metric.Name); !read && len(stale.Points) > 0 {
		end := len(stale.Points) - 1
		for end > 0 && stale.Points[end] == nil {
			end--
		}
		return v.Theme.Warn.Draw("? stale since " + v.clock(stale.Time(end)) + ": " + widget.Cell(metric.Gap, width))
	}
	if !read {
		return v.Theme.Warn.Draw("? no data: " + widget.Cell(cmp.Or(metric.Gap, "the latest reading is missing"), width))
	}
	return v.Theme.Strong.Draw(withUnit(last, metric.Unit))
}

func withUnit(reading float64, unit string) string {
	if unit = widget.Cell(unit, 12); unit != "" && !strings.ContainsAny(unit[:1], "%/") {
		unit = " " + unit
	}
	return widget.Number(reading) + unit
}
