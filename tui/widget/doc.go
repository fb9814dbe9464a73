package widget

import (
	"strings"

	"crosscheck/tui/theme"
	"crosscheck/witness/escape"
	"crosscheck/witness/value"
)

const labelWidth = 10

// Doc builds wrapped lines from raw text, which it escapes. It never cuts anything.
type Doc struct {
	Theme *theme.Theme
	Width int
	Lines []string
}

// Heading starts a section.
func (d *Doc) Heading(text string) {
	d.Gap()
	d.Text(d.Theme.Key, text)
}

// Gap adds an empty line, except at the top.
func (d *Doc) Gap() {
	if len(d.Lines) > 0 {
		d.Lines = append(d.Lines, "")
	}
}

// Text adds a paragraph. Its line breaks show as escapes, so it cannot pose as other lines.
func (d *Doc) Text(style theme.Style, text string) { d.Item("", style, text) }

// Item adds a paragraph that hangs from a lead, which is already drawn.
func (d *Doc) Item(lead string, style theme.Style, text string) {
	indent := Width(lead)
	for _, line := range Wrap(escape.Line(text), d.Width-indent) {
		d.Lines = append(d.Lines, lead+style.Draw(line))
		lead = Spaces(indent)
	}
}

// Field adds a labelled paragraph, unless it is empty.
func (d *Doc) Field(label string, style theme.Style, text string) {
	if text != "" {
		d.Item(d.Theme.Faint.Draw(Fit(label, labelWidth)), style, text)
	}
}

// Quote adds prose that nothing has checked, unless it is empty. Every line is barred, so none can pose as ours.
func (d *Doc) Quote(what, text string) {
	if text == "" {
		return
	}
	d.Text(d.Theme.Faint, what+" (untrusted text)")
	for _, line := range Wrap(escape.Lines(text), d.Width-2) {
		d.Lines = append(d.Lines, d.Theme.Faint.Draw("▎ ")+line)
	}
}

// JSON adds a value: on one line if that fits, else indented.
func (d *Doc) JSON(v value.Value) {
	text := v.String()
	if len(text) > d.Width-2 {
		text = v.Indented()
	}
	for line := range strings.SplitSeq(text, "\n") {
		content := strings.TrimLeft(line, " ")
		d.Item(Spaces(min(2+len(line)-len(content), d.Width/2)), d.Theme.Plain, content)
	}
}
