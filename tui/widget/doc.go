package widget

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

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
	// continued has the lines that go on from the one before, with the bytes of their indent.
	continued map[int]int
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
	d.wrap(lead, Spaces(Width(lead)), style, text)
}

// Barred adds a paragraph with a bar, which is already drawn, before each of its lines.
func (d *Doc) Barred(bar, text string) { d.wrap(bar, bar, d.Theme.Plain, text) }

func (d *Doc) wrap(lead, indent string, style theme.Style, text string) {
	for i, line := range Wrap(escape.Line(text), d.Width-Width(lead)) {
		if i > 0 {
			if d.continued == nil {
				d.continued = map[int]int{}
			}
			lead, d.continued[len(d.Lines)] = indent, len(ansi.Strip(indent))
		}
		d.Lines = append(d.Lines, lead+style.Draw(line))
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
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\r\n", "\n"), "\n") {
		d.Barred(d.Theme.Faint.Draw("▎ "), line)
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
