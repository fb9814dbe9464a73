package incident

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"crosscheck/tui/console/list"
	"crosscheck/tui/console/view"
	"crosscheck/tui/theme"
	"crosscheck/tui/widget"
	"crosscheck/witness/escape"
	"crosscheck/witness/record"
)

// event is an alert, a deploy or a log line.
type event struct {
	record.Event
	// kind is one of those words, and mark its glyph, drawn. Style is for the level and the source.
	kind, mark string
	style      theme.Style
}

func (v *incident) logsPane() *pane {
	return &pane{Title: "Alerts and logs", List: v.logRows, Heads: true, Shape: list.Uneven,
		Empty: list.Fixed("None so far."), Note: list.Fixed(v.Theme.Faint.Draw("untrusted text"))}
}

// events lists alerts, deploys and logs, each with the newest first.
func (v *incident) events() []event {
	t, signals := v.Theme, v.Run().Signals
	var all []event
	for _, alert := range slices.Backward(signals.Alerts) {
		all = append(all, event{alert, "alert", t.Bad.Draw("!"), t.Bad})
	}
	for _, deploy := range slices.Backward(signals.Deploys) {
		all = append(all, event{deploy, "deploy", t.Key.Draw("▲"), t.Key})
	}
	for _, line := range slices.Backward(signals.Logs) {
		style := t.Faint
		if slices.Contains([]string{"warn", "warning", "error", "fatal", "critical"}, strings.ToLower(line.Level)) {
			style = t.Warn
		}
		all = append(all, event{line, "log", t.Faint.Draw("▎"), style})
	}
	return all
}

// logRows lists what could not be read, and then the events.
func (v *incident) logRows() []row {
	var rows []row
	gaps := v.Run().Signals.Gaps
	for _, source := range slices.Sorted(maps.Keys(gaps)) {
		rows = append(rows, v.gapRow(source, source+" could not be read: "+gaps[source]))
	}
	rows = append(rows, each(v.events(), v.eventRow)...)
	// Events have no ids. Equal ones are counted from the oldest, so that a new one changes no other's key.
	seen := map[string]int{}
	for i, r := range slices.Backward(rows) {
		seen[r.Key]++
		rows[i].Key += " " + strconv.Itoa(seen[r.Key])
	}
	return rows
}

func (v *incident) gapRow(source, text string) row {
	write := func(doc *widget.Doc) { doc.Item(v.Theme.Warn.Draw("? "), v.Theme.Warn, text) }
	return row{Key: source, Text: list.Fixed(text), Title: source, Describe: write, Draw: func(width int) []string {
		doc := widget.Doc{Theme: v.Theme, Width: width}
		write(&doc)
		return doc.Lines
	}}
}

func (v *incident) eventRow(e event) row {
	t, at, about := v.Theme, "", strings.TrimSpace(e.Level+" "+e.Source)
	if !e.Time.IsZero() {
		at = v.clock(e.Time)
	}
	text := strings.Join(slices.DeleteFunc([]string{at, e.kind, about, e.Text}, func(part string) bool { return part == "" }), " ")
	return row{Key: text, Text: list.Fixed(text), Title: strings.TrimSpace(e.kind + " " + e.Source),
		Draw: func(width int) []string {
			lead := e.mark + " " + t.Faint.Draw(widget.Fit(at, len(time.TimeOnly))) + " "
			if about != "" {
				lead += e.style.Draw(widget.Cell(about, width/3)) + " "
			}
			return []string{lead + widget.Cell(e.Text, width-widget.Width(lead))}
		},
		Describe: func(doc *widget.Doc) {
			doc.Field("Time", t.Plain, at)
			doc.Field("Level", e.style, e.Level)
			doc.Field("Source", t.Plain, e.Source)
			doc.Quote("Message", e.Text)
		},
		Clips: func() []view.Clip { return []view.Clip{{Name: "message", Text: escape.Line(e.Text)}} }}
}

func (v *incident) activityPane() *pane {
	p := &pane{Title: "Agent activity", Heads: true, Shape: list.Uneven, Empty: list.Fixed("What agents read, try and are refused shows here.")}
	p.List = func() (rows []row) {
		for _, act := range slices.Backward(v.Run().Activity) {
			rows = append(rows, list.ActivityRow[struct{}](v.Context, act))
		}
		return rows
	}
	p.Note = func() string {
		refused := 0
		for _, act := range v.Run().Activity {
			if act.Code != "" {
				refused++
			}
		}
		if refused == 0 {
			return ""
		}
		return v.Theme.Warn.Draw(widget.Count(refused, "refusal"))
	}
	return p
}
