package evals

import (
	"slices"
	"strings"
	"time"

	"crosscheck/tui/widget"
	"crosscheck/witness/plural"
	"crosscheck/witness/report"
)

// The columns of the runs pane. Below tableWidth a run takes two lines.
const tableWidth, verdictWidth, whoWidth, whenWidth = 105, 15, 15, 9

func (v *runs) historyPane() *pane {
	p := &pane{Title: "Runs", List: v.runRows, Empty: func() string { return v.emptyText(v.cache.runsErr, "No runs yet.") }}
	p.Shape = func(width int) (string, int) {
		if width < tableWidth {
			return "", 2
		}
		return runLine("VERDICT", "NAME", "PRIMARY FINDING", "STARTED BY", "WHEN", width), 1
	}
	p.Note = func() string {
		if len(v.marked) == 0 {
			return ""
		}
		return plural.Count(len(v.marked), "run") + " marked · " + v.Theme.Key.Draw("d") + " compares"
	}
	return p
}

// all lists the runs, the newest first. The board has those that the ledger's list does not have whole.
func (v *runs) all() []report.Run {
	all := slices.Clone(v.cache.runs)
	for _, run := range v.Board.Runs {
		switch i := slices.IndexFunc(all, func(r report.Run) bool { return r.ID == run.Run }); {
		case run.Parent != "" && i >= 0:
			all = slices.Delete(all, i, i+1)
		case run.Parent != "":
		case i < 0:
			all = append(all, report.Of(run))
		case all[i].Verdict == report.Running:
			all[i] = report.Of(run)
		}
	}
	slices.SortStableFunc(all, func(a, b report.Run) int { return b.Started.Compare(a.Started) })
	return slices.DeleteFunc(all, v.isScratch)
}

func (v *runs) runRows() []row {
	var rows []row
	for _, run := range v.all() {
		rows = append(rows, row{Key: run.ID, ID: run.ID, Item: subject{run: &run},
			Title: run.Name, Describe: func(doc *widget.Doc) { v.describeRun(doc, run) },
			Text: func() string {
				return strings.Join([]string{run.ID, run.Name, string(run.Verdict), v.Name(run.StartedBy), lead(run)}, " ")
			},
			Draw: func(width int) []string { return v.drawRun(run, width) }})
	}
	return rows
}

func runLine(verdict, name, finding, who, when string, width int) string {
	rest := width - 2 - verdictWidth - whoWidth - whenWidth
	return widget.Fit(verdict, 2+verdictWidth) + widget.Fit(name, rest/2-1) + " " + widget.Fit(finding, rest-rest/2-1) + " " +
		widget.Fit(who, whoWidth) + widget.Spread("", when, whenWidth)
}

func (v *runs) drawRun(run report.Run, width int) []string {
	t := v.Theme
	style, verdict := v.Verdict(run.Verdict)
	verdict, leadStyle := style.Draw(verdict), t.Faint
	if run.Primary != nil {
		leadStyle, _ = v.Severity(run.Primary.Severity)
	}
	if v.isMarked(run) {
		verdict = t.Key.Draw("■ ") + verdict
	}
	name, who, when := t.Strong.Draw(widget.Cell(run.Name, width)), widget.Cell(v.Name(run.StartedBy),
		whoWidth), t.Faint.Draw(when(run.Started))
	if run.ID == v.RunOf(v.Home).Run {
		name += t.Faint.Draw(" · this session")
	}
	if width >= tableWidth {
		return []string{runLine(verdict, name, leadStyle.Draw(widget.Cell(lead(run), width)), who, when, width)}
	}
	second := leadStyle.Draw(widget.Cell(lead(run), width))
	if run.Primary != nil {
		second = leadStyle.Draw(widget.Cell(report.Label(*run.Primary), width)+":") + " " +
			widget.Cell(run.Primary.Message, width)
	}
	return []string{widget.Spread(widget.Fit(verdict, 2+verdictWidth)+name, who+widget.Spread("", when, whenWidth+1),
		width), "  " + second}
}

// lead is a run's primary finding, or else how it stands. It is not yet escaped.
func lead(run report.Run) string {
	switch {
	case run.Primary != nil:
		return report.Headline(*run.Primary)
	case run.Verdict == report.Running:
		return plural.Count(len(run.Calls), "call") + " so far"
	default:
		return run.Basis()
	}
}

func when(at time.Time) string {
	if at = at.Local(); at.Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		return at.Format(time.TimeOnly)
	}
	return at.Format("Jan 2")
}
