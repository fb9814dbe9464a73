package runs

import (
	"slices"
	"time"

	"crosscheck/tui/console/list"
	"crosscheck/tui/console/view"
	"crosscheck/tui/widget"
	"crosscheck/witness/board"
)

func (v *runs) activityPane() *pane {
	return &pane{Title: "Agent activity", Tails: true, List: v.activityRows, Empty: list.Fixed("")}
}

func (v *runs) activityRows() []row {
	var acts []board.Activity
	for _, run := range v.Board.Runs {
		acts = append(acts, run.Activity...)
	}
	slices.SortStableFunc(acts, func(a, b board.Activity) int { return a.Time.Compare(b.Time) })
	rows := make([]row, len(acts))
	for i, act := range acts {
		rows[i] = v.opening(v.activity, row{Key: string(act.ID),
			Item: subject{title: act.Tool, describe: func(doc *widget.Doc) { v.describeAct(doc, act) }},
			Text: func() string { return v.Name(act.Actor) + " " + view.CallText(act.ToolCall) + " " + string(act.Code) },
			Draw: func(width int) []string { return []string{v.drawAct(act, width)} }})
	}
	return rows
}

func (v *runs) drawAct(act board.Activity, width int) string {
	t := v.Theme
	lead := t.Faint.Draw(act.Time.Local().Format(time.TimeOnly)) + " " + widget.Cell(v.Name(act.Actor), width/4) + " "
	if act.Code != "" {
		return lead + t.Bad.Draw("⊘ "+widget.Cell(act.Tool, width)+" refused") + " " + widget.Cell(act.Message, width)
	}
	line := lead + t.Strong.Draw(widget.Cell(act.Tool, width))
	if act.Arguments.Len() > 0 {
		line += " " + t.Faint.Draw(widget.Cell(act.Arguments.String(), width))
	}
	return line
}

func (v *runs) describeAct(doc *widget.Doc, act board.Activity) {
	doc.Field("By", v.Theme.Plain, v.Name(act.Actor)+" at "+act.Time.Local().Format(time.TimeOnly))
	doc.Field("Refused", v.Theme.Bad, string(act.Code))
	doc.Field("Why", v.Theme.Plain, act.Message)
	if act.Arguments.Len() > 0 {
		doc.Heading("Arguments")
		doc.JSON(act.Arguments)
	}
}
