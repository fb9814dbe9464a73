package evals

import (
	"cmp"
	"fmt"
	"path/filepath"

	"crosscheck/runner/evals"
	"crosscheck/tui/marks"
	"crosscheck/tui/widget"
	"crosscheck/witness/plural"
	"crosscheck/witness/problem"
)

const stepsWidth, checksWidth = 9, 10

func (v *runs) scenariosPane() *pane {
	p := &pane{Title: "Scenarios", List: v.scenarioRows}
	p.Empty = func() string {
		if v.EvalControls == nil {
			return v.emptyText(v.cache.scenariosErr, "No scenario files to show.")
		}
		return v.emptyText(v.cache.scenariosErr, "No scenario files here. In the Live tab, r records one from the calls so far.")
	}
	p.Shape = func(width int) (string, int) { return scenarioLine("NAME", "FROM", "", "", width), 1 }
	return p
}

func (v *runs) emptyText(err error, none string) string {
	switch {
	case err != nil:
		return "Could not be read: " + problem.Sentence(err)
	case !v.cache.read:
		return "Reading…"
	default:
		return none
	}
}

func scenarioLine(name, from, steps, checks string, width int) string {
	rest := width - stepsWidth - checksWidth
	nameWidth := rest / 2
	return widget.Fit(name, nameWidth-1) + " " + widget.Fit(from, rest-nameWidth) + widget.Spread("",
		steps, stepsWidth) + widget.Spread("", checks, checksWidth)
}

func (v *runs) scenarioRows() []row {
	var rows []row
	for _, s := range v.cache.scenarios {
		rows = append(rows, row{Key: s.ID, ID: s.ID, Item: subject{scenario: &s},
			Title: nameOf(s), Describe: func(doc *widget.Doc) { v.describeScenario(doc, s) },
			Text: func() string { return fmt.Sprint(s.ID, " ", s.Name, " ", s.Site, " ", s.Source, " ", s.DraftedBy) },
			Draw: func(width int) []string { return []string{v.drawScenario(s, width)} }})
	}
	return rows
}

func nameOf(s evals.Listed) string { return cmp.Or(s.Name, s.ID) }

func (v *runs) drawScenario(s evals.Listed, width int) string {
	t := v.Theme
	name, from := widget.Cell(nameOf(s), width), t.Faint.Draw(widget.Cell(s.Site, width))
	if s.Source != "" && s.Source != s.Site {
		from = t.Faint.Draw(widget.Cell(filepath.Base(s.Source), width))
	}
	switch {
	case s.Problem != "":
		return scenarioLine(t.Faint.Draw(name), t.Draw(marks.Fail("cannot be used")), "", "", width)
	case s.DraftedBy != "":
		from = t.Warn.Draw("✎ draft by " + widget.Cell(v.Name(s.DraftedBy), width))
	}
	return scenarioLine(name, from, plural.Count(s.Steps, "step"), plural.Count(s.Checks, "check"), width)
}

func (v *runs) describeScenario(doc *widget.Doc, s evals.Listed) {
	t := v.Theme
	doc.Field("Problem", t.Bad, s.Problem)
	if s.DraftedBy != "" {
		doc.Field("Draft by", t.Warn, v.Name(s.DraftedBy))
	}
	doc.Field("Site", t.Strong, s.Site)
	if s.Source != s.Site {
		doc.Field("From", t.Plain, s.Source)
	}
	doc.Field("Id", t.Plain, s.ID)
	if s.Problem == "" {
		doc.Field("Has", t.Plain, plural.Count(s.Steps, "step")+" and "+plural.Count(s.Checks, "check"))
	}
}
