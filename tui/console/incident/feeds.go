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
	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/plural"
	"crosscheck/witness/record"
)

// event is an alert, a note, a deploy or a log line.
type event struct {
	record.Event
	// kind is one of those words, and mark its glyph, drawn. Style is for the level and the source.
	kind, mark string
	style      theme.Style
	// id is a note's entry.
	id witness.EvidenceID
	// earlier has the times of a log line's repeats, the newest first.
	earlier []time.Time
}

var levelNames = [...]string{record.WeightInfo: "all levels", record.WeightWarning: "warnings and errors",
	record.WeightError: "errors only"}

func (v *incident) logsPane() *pane {
	return &pane{Title: "Alerts and logs", List: v.logRows, Heads: true, Shape: list.Uneven,
		Empty: func() string {
			if v.level > record.WeightInfo {
				return "None at this level. L shows more."
			}
			return "None so far."
		},
		Note: func() string {
			if v.level > record.WeightInfo {
				return v.Theme.Warn.Draw(levelNames[v.level]) + v.Theme.Faint.Draw(" · untrusted text")
			}
			return v.Theme.Faint.Draw("untrusted text")
		}}
}

func (v *incident) levelAction() view.Action {
	return view.Action{Keys: []string{"L"}, Hint: hint(v.Focus == v.logs, "level"),
		Help: "show all logs, warnings and errors, or errors only",
		Run: view.Now(func() {
			v.level = (v.level + 1) % len(levelNames)
			v.FocusOn(v.logs)
		})}
}

// events lists a reading's alerts, its deploys, and its logs from a level up, each with the newest first.
func (v *incident) events(signals record.Signals, level int) []event {
	t := v.Theme
	var all []event
	for _, alert := range slices.Backward(signals.Alerts) {
		all = append(all, event{Event: alert, kind: "alert", mark: t.Bad.Draw("!"), style: t.Bad})
	}
	for _, deploy := range slices.Backward(signals.Deploys) {
		all = append(all, event{Event: deploy, kind: "deploy", mark: t.Key.Draw("▲"), style: t.Key})
	}
	latest := map[[3]string]int{}
	for _, line := range slices.Backward(signals.Logs) {
		same := [3]string{line.Level, line.Source, line.Text}
		if i, repeated := latest[same]; repeated {
			all[i].earlier = append(all[i].earlier, line.Time)
		} else if line.Weight() >= level {
			style := [...]theme.Style{t.Faint, t.Warn, t.Bad}[line.Weight()]
			latest[same], all = len(all), append(all, event{Event: line, kind: "log", mark: t.Faint.Draw("▎"), style: style})
		}
	}
	return all
}

// logRows puts the operators' notes after the alerts.
func (v *incident) logRows() []row {
	run, t := v.Run(), v.Theme
	events := v.events(run.Signals, v.level)
	for _, note := range run.Timeline {
		events = slices.Insert(events, len(run.Signals.Alerts),
			event{kind: "note", mark: t.Accent.Draw("✎"), style: t.Accent, id: note.ID,
				Event: record.Event{Time: note.At, Source: v.Name(view.Brief(note.By)), Text: note.Text}})
	}
	return v.sourceRows(run.Signals, events)
}

// sourceRows lists what could not be read, and then the events.
func (v *incident) sourceRows(signals record.Signals, events []event) []row {
	var rows []row
	for _, source := range slices.Sorted(maps.Keys(signals.Gaps)) {
		rows = append(rows, v.gapRow(source, source+" could not be read: "+signals.Gaps[source]))
	}
	rows = append(rows, each(events, v.eventRow)...)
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
	t, at, times, about := v.Theme, "", "", strings.TrimSpace(e.Level+" "+e.Source)
	if !e.Time.IsZero() {
		at = v.clock(e.Time)
	}
	if len(e.earlier) > 0 {
		times = "×" + strconv.Itoa(len(e.earlier)+1)
	}
	words := func(parts ...string) string {
		return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
	}
	key := words(at, e.kind, about, e.Text)
	if e.kind == "log" {
		key = words(about, e.Text) // a repeat changes its time
	}
	return row{Key: key, ID: string(e.id), Title: strings.TrimSpace(e.kind + " " + e.Source),
		Text: list.Fixed(words(at, e.kind, times, about, e.Text, strings.Join(labels(e.Event), " "))),
		Draw: func(width int) []string {
			lead := e.mark + " " + t.Faint.Draw(widget.Fit(at, len(time.TimeOnly))) + " "
			if times != "" {
				lead += t.Strong.Draw(times) + " "
			}
			if about != "" {
				lead += e.style.Draw(widget.Cell(about, width/3)) + " "
			}
			return []string{lead + widget.Cell(e.Text, width-widget.Width(lead))}
		},
		Describe: func(doc *widget.Doc) { v.describeEvent(doc, e, at) },
		Clips: func() []view.Clip {
			return []view.Clip{{Name: "message", Text: escape.Line(e.Text)},
				{Name: "runbook link", Text: escape.Line(e.Runbook)}}
		}}
}

func (v *incident) describeEvent(doc *widget.Doc, e event, at string) {
	t := v.Theme
	doc.Field("Time", t.Plain, at)
	if n := len(e.earlier); n > 0 && e.earlier[n-1].IsZero() {
		doc.Field("Repeats", t.Plain, plural.Count(n+1, "time"))
	} else if n > 0 {
		doc.Field("Repeats", t.Plain, plural.Count(n+1, "time")+" since "+v.clock(e.earlier[n-1]))
	}
	doc.Field("Level", e.style, e.Level)
	doc.Field("Source", t.Plain, e.Source)
	doc.Field("Runbook", t.Key, e.Runbook)
	doc.Field("Routed to", t.Plain, strings.Join(e.Receivers, ", "))
	doc.Field("Evidence", t.Plain, string(e.id))
	doc.Quote("Message", e.Text)
	doc.Quote("Labels", strings.Join(labels(e.Event), "\n"))
}

func labels(e record.Event) []string {
	return each(slices.Sorted(maps.Keys(e.Labels)), func(name string) string { return name + "=" + e.Labels[name] })
}

func (v *incident) activityPane() *pane {
	p := &pane{Title: "Agent activity", Heads: true, Shape: list.Uneven,
		Empty: list.Fixed("What agents read, try and are refused shows here.")}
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
		return v.Theme.Warn.Draw(plural.Count(refused, "refusal"))
	}
	return p
}
