package view

import (
	"crosscheck/tui/theme"
	"crosscheck/witness"
)

// Outcome is a check's outcome as a glyph and a word.
func (c *Context) Outcome(outcome witness.Outcome) (theme.Style, string) {
	switch outcome {
	case witness.Held:
		return c.Theme.Good, "✓ held"
	case witness.Breached:
		return c.Theme.Bad, "✗ breached"
	case witness.Unobserved:
		return c.Theme.Warn, "? unobserved"
	default:
		return c.Theme.Faint, "– not run"
	}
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
