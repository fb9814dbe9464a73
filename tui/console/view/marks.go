package view

import (
	"fmt"

	"crosscheck/tui/marks"
	"crosscheck/tui/theme"
	"crosscheck/tui/widget"
	"crosscheck/witness"
)

// Verdict is a run's verdict as a glyph and a word.
func (c *Context) Verdict(verdict witness.Verdict) (theme.Style, string) {
	return c.Theme.Mark(marks.Verdict(verdict))
}

// Outcome is a check's outcome as a glyph and a word.
func (c *Context) Outcome(outcome witness.Outcome) (theme.Style, string) {
	return c.Theme.Mark(marks.Outcome(outcome))
}

// CheckText is a check and what was seen, in one line. It is not yet escaped.
func CheckText(check witness.CheckResult) string {
	text := check.Path + " " + check.Rule
	if check.Outcome == witness.Breached {
		text += ", saw " + check.Seen.String()
	}
	if check.Detail != "" {
		text += ": " + check.Detail
	}
	if check.Grade != "" {
		text += " (" + string(check.Grade) + ")"
	}
	return text
}

// CallText is a call with its arguments, if it has any. It is not yet escaped.
func CallText(call witness.ToolCall) string {
	if call.Arguments.Len() == 0 {
		return call.Tool
	}
	return call.Tool + " " + call.Arguments.String()
}

// Severity is a severity's style and glyph.
func (c *Context) Severity(severity witness.Severity) (theme.Style, string) {
	mark := marks.Severity(severity)
	return c.Theme.Of(mark.Tone), mark.Glyph
}

// DescribeFinding writes all of a finding.
func (c *Context) DescribeFinding(doc *widget.Doc, finding witness.Finding) {
	t := c.Theme
	style, mark := c.Severity(finding.Severity)
	doc.Text(style, fmt.Sprintf("%s %s (%s)", mark, finding.Class.Title(), finding.Severity))
	doc.Text(t.Plain, finding.Message)
	doc.Field("Path", t.Plain, finding.Path)
	if !finding.Said.IsZero() {
		doc.Field("Said", t.Strong, finding.Said.String())
	}
	if !finding.Expected.IsZero() {
		doc.Field("Expected", t.Plain, finding.Expected.String())
	}
	if !finding.Seen.IsZero() {
		doc.Field("Saw", style, finding.Seen.String())
	}
	doc.Field("Hint", t.Plain, finding.Hint)
}
