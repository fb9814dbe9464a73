package recorder

import (
	"slices"
	"strings"

	"crosscheck/tui/console/view"
	"crosscheck/tui/marks"
	"crosscheck/tui/widget"
	"crosscheck/witness/plural"
	"crosscheck/witness/recording"
)

func (d *dialog) Draw(width, height int) []string {
	t := d.c.Theme
	width = view.OverlayWidth(width, 110)
	inner := width - widget.BoxMargin
	box := widget.Box{Title: t.Strong.Draw("Record a scenario"), Border: t.Accent, Heavy: true}
	if d.proposing {
		return box.Draw([]string{d.c.Busy("Looking at the calls so far, and at what the page used…")}, width, 3)
	}
	controls := d.controls(inner)
	lines, from, to := d.checklist(inner)
	shown := len(d.scroll.Window(lines, height-2-len(controls)))
	d.scroll.Reveal(from, to)
	lines = slices.Concat(d.scroll.Window(lines, shown), controls)
	box.Note, box.Footer = d.tally(), t.Faint.Draw(d.scroll.More())
	return box.Draw(lines, width, len(lines)+2)
}

// checklist returns its lines, and which of them to keep in sight.
func (d *dialog) checklist(width int) (lines []string, from, to int) {
	section := ""
	for i, item := range d.draft.Items {
		start := len(lines)
		if heading := headingOf(item); heading != section {
			section, lines = heading, append(lines, d.c.Theme.Key.Draw(heading))
		}
		if lines = append(lines, d.drawItem(item, i == d.at && !d.naming, width)...); i == d.at {
			from, to = start, len(lines)
		}
	}
	return lines, from, to
}

func headingOf(item recording.Item) string {
	switch {
	case item.Kind == recording.Observer:
		return "Observe"
	case item.Step == recording.AtStart:
		return "Must hold at the start"
	case item.Step > 0:
		return "Steps, and what must hold after each"
	default:
		return "Must hold at the end"
	}
}

// drawItem gives the selected item a few lines, so that a long one can be read before it is kept.
func (d *dialog) drawItem(item recording.Item, selected bool, width int) []string {
	const selectedLines = 4
	t := d.c.Theme
	lead, tick, style, note := "  ", t.Good.Draw("[x] "), t.Plain, ""
	if selected {
		lead = t.Key.Draw("▌ ")
	}
	if item.Kind == recording.Check && item.Step > 0 {
		lead += "    "
	}
	switch needed := d.needs(item); {
	case !item.On:
		tick, style = "[ ] ", t.Faint
	case needed != nil:
		tick, style, note = t.Faint.Draw("[-] "), t.Faint, t.Faint.Draw("its "+string(needed.Kind)+" is off")
	case item.Kind == recording.Step:
		style = t.Strong
	}
	if !selected || note != "" {
		return []string{widget.Spread(lead+tick+style.Draw(widget.Cell(item.Label, width)), note, width)}
	}
	room := width - widget.Width(lead+tick)
	lines := widget.Wrap(widget.Cell(item.Label, selectedLines*room), room)
	for i, line := range lines {
		lines[i], tick = lead+tick+style.Draw(line), widget.Spaces(widget.Width(tick))
	}
	return lines
}

// controls are the lines that stay in place while the checklist scrolls.
func (d *dialog) controls(width int) []string {
	const label, troubleLines = "Save as ", 3
	t := d.c.Theme
	lead := "  " + t.Faint.Draw(label)
	if d.naming {
		lead = t.Key.Draw("▌ " + label)
	}
	doc := widget.Doc{Theme: t, Width: width}
	switch {
	case d.saving:
		doc.Item("  ", t.Faint, "Saving…")
	case d.trouble != "":
		doc.Item(t.Draw(marks.Fail("")), t.Bad, d.trouble)
	case d.count(recording.Check) == 0:
		doc.Item(t.Warn.Draw("! "), t.Warn, "With no check, the scenario shows only that its calls ran.")
	}
	return append([]string{t.Faint.Draw(strings.Repeat("─", width)), lead + d.file.Draw(t, width-widget.Width(lead), d.naming)},
		doc.Lines[:min(len(doc.Lines), troubleLines)]...)
}

func (d *dialog) count(kind recording.Kind) int {
	n := 0
	for _, item := range d.draft.Items {
		if item.Kind == kind && d.kept(item) {
			n++
		}
	}
	return n
}

func (d *dialog) tally() string {
	var parts []string
	for _, kind := range []recording.Kind{recording.Observer, recording.Step, recording.Check} {
		parts = append(parts, plural.Count(d.count(kind), string(kind)))
	}
	return strings.Join(parts, " · ")
}
