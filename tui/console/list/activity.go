package list

import (
	"time"

	"crosscheck/tui/console/view"
	"crosscheck/tui/widget"
	"crosscheck/witness/board"
	"crosscheck/witness/escape"
)

// ActivityRow is an agent's use of one of Crosscheck's own tools. A refusal takes more than one line.
func ActivityRow[T any](c *view.Context, act board.Activity) Row[T] {
	t, who, clock := c.Theme, c.Name(act.Actor), act.Time.Local().Format(time.TimeOnly)
	return Row[T]{Key: string(act.ID), ID: string(act.ID), Title: act.Tool,
		Text: func() string {
			text := clock + " " + who + " " + view.CallText(act.ToolCall)
			if act.Code != "" {
				text += " refused: " + string(act.Code) + " " + act.Message
			}
			return text
		},
		Draw: func(width int) []string {
			lead := t.Faint.Draw(clock) + " " + widget.Cell(who, width/4) + " "
			if act.Code != "" {
				doc := widget.Doc{Theme: t, Width: width}
				doc.Item("  ", t.Warn, escape.Clip(string(act.Code)+": "+act.Message, 2*width))
				return append([]string{lead + t.Bad.Draw("⊘ "+widget.Cell(act.Tool, width)+" refused")}, doc.Lines...)
			}
			line := lead + t.Strong.Draw(widget.Cell(act.Tool, width))
			if act.Arguments.Len() > 0 {
				line += " " + t.Faint.Draw(widget.Cell(act.Arguments.String(), width))
			}
			return []string{line}
		},
		Describe: func(doc *widget.Doc) {
			doc.Field("By", t.Plain, who+" at "+clock)
			doc.Field("Evidence", t.Plain, string(act.ID))
			doc.Field("Refused", t.Bad, string(act.Code))
			doc.Field("Why", t.Plain, act.Message)
			if act.Arguments.Len() > 0 {
				doc.Heading("Arguments")
				doc.JSON(act.Arguments)
			}
		}}
}
