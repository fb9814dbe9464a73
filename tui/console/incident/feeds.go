package incident

import (
	"maps"
	"slices"
	"strings"
	"time"

	"crosscheck/tui/console/view"
	"crosscheck/tui/theme"
	"crosscheck/tui/widget"
	"crosscheck/witness/record"
)

func (v *incident) logsPane() *pane {
	return &pane{title: "Alerts and logs", write: v.writeLogs, note: func() string { return v.Theme.Faint.Draw("untrusted text") }}
}

// writeLogs lists what could not be read, then alerts, deploys and logs, each with the newest first.
func (v *incident) writeLogs(p *page) {
	t, signals := v.Theme, v.Run().Signals
	for _, source := range slices.Sorted(maps.Keys(signals.Gaps)) {
		p.Item(t.Warn.Draw("? "), t.Warn, source+" could not be read: "+signals.Gaps[source])
	}
	write := func(mark string, style theme.Style, event record.Event) {
		at := widget.Spaces(len(time.TimeOnly))
		if !event.Time.IsZero() {
			at = v.clock(event.Time)
		}
		lead := mark + " " + t.Faint.Draw(at) + " "
		if about := strings.TrimSpace(event.Level + " " + event.Source); about != "" {
			lead += style.Draw(widget.Cell(about, p.Width/3)) + " "
		}
		p.brief(lead, t.Plain, event.Text)
	}
	for _, alert := range slices.Backward(signals.Alerts) {
		write(t.Bad.Draw("!"), t.Bad, alert)
	}
	for _, deploy := range slices.Backward(signals.Deploys) {
		write(t.Key.Draw("▲"), t.Key, deploy)
	}
	for _, line := range slices.Backward(signals.Logs) {
		style := t.Faint
		if slices.Contains([]string{"warn", "warning", "error", "fatal", "critical"}, strings.ToLower(line.Level)) {
			style = t.Warn
		}
		write(t.Faint.Draw("▎"), style, line)
	}
	if len(p.Lines) == 0 {
		p.Text(t.Faint, "None so far.")
	}
}

func (v *incident) activityPane() *pane {
	return &pane{title: "Agent activity", write: v.writeActivity, note: func() string {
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
	}}
}

func (v *incident) writeActivity(p *page) {
	t, activity := v.Theme, v.Run().Activity
	if len(activity) == 0 {
		p.Text(t.Faint, "What agents read, try and are refused shows here.")
	}
	for _, act := range slices.Backward(activity) {
		who := t.Faint.Draw(widget.Cell(v.Name(act.Actor), p.Width/4)) + " "
		if p.whole {
			who = t.Faint.Draw(string(act.ID)+" "+act.Time.Local().Format(time.TimeOnly)) + " " + who
		}
		if act.Code == "" {
			p.brief(t.Faint.Draw("· ")+who, t.Plain, view.CallText(act.ToolCall))
			continue
		}
		p.Item(t.Bad.Draw("⊘ ")+who, t.Bad, act.Tool+" refused: "+string(act.Code))
		p.Item("  ", t.Warn, act.Message)
	}
}
