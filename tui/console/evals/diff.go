package evals

import (
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/view"
	"crosscheck/tui/marks"
	"crosscheck/tui/theme"
	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/compare"
	"crosscheck/witness/report"
)

func (v *runs) diffActions() []view.Action {
	run, pair := v.Focus.Selected().Item.run, slices.Clone(v.marked)
	if run != nil && len(pair) == 1 && !v.isMarked(*run) {
		pair = append(pair, *run)
	}
	return []view.Action{
		{Keys: []string{"space"}, Label: "Space", Hint: "mark", Help: "mark the selected run for a diff, or take that back",
			Disabled: view.Unless(run != nil, "select a run"),
			Run:      view.Now(func() { v.mark(*run) })},
		{Keys: []string{"d"}, Hint: "diff", Help: "compare two marked runs, or the marked one and the selected one",
			Disabled: view.Unless(len(pair) == 2, "mark two runs with Space"), Run: func() tea.Cmd { return v.diff(pair) }},
	}
}

func (v *runs) isMarked(run report.Run) bool {
	return slices.ContainsFunc(v.marked, func(marked report.Run) bool { return marked.ID == run.ID })
}

// mark toggles a run's mark. A third takes the place of the first.
func (v *runs) mark(run report.Run) {
	if v.isMarked(run) {
		v.marked = slices.DeleteFunc(v.marked, func(marked report.Run) bool { return marked.ID == run.ID })
		return
	}
	v.marked = append(v.marked[max(0, len(v.marked)-1):], run)
}

// diff reads from the earlier run to the later, in whatever order they were marked.
func (v *runs) diff(pair []report.Run) tea.Cmd {
	slices.SortFunc(pair, func(a, b report.Run) int { return a.Started.Compare(b.Started) })
	return view.Await(func() (compare.Diff, error) {
		return v.Evals.Diff(pair[0].ID, pair[1].ID)
	}, func(diff compare.Diff, err error) tea.Cmd {
		switch {
		case err != nil:
			v.Fail(err)
		// With an overlay open the operator has moved on, perhaps to a prompt.
		case len(v.Overlays) == 0:
			v.marked = nil
			v.Page("Diff", func(doc *widget.Doc) { v.describeDiff(doc, diff) })
		}
		return nil
	})
}

func (v *runs) describeDiff(doc *widget.Doc, diff compare.Diff) {
	t := v.Theme
	side := func(label string, side compare.Side) {
		style, verdict := v.Verdict(side.Verdict)
		doc.Item(t.Faint.Draw(widget.Fit(label, len("Before  ")))+widget.Fit(style.Draw(verdict), verdictWidth),
			t.Plain, side.Name+" · "+side.Site+" · "+side.ID)
	}
	side("Before", diff.A)
	side("After", diff.B)
	if diff.Status != compare.Comparable {
		doc.Gap()
		doc.Item(t.WarnBadge.Draw(" "+string(diff.Status)+" ")+" ", t.Plain,
			"Only the build under test may differ. These do too:")
		for _, field := range diff.Fields {
			doc.Item(t.Warn.Draw("  ≠ "), t.Strong, field)
		}
		for i, change := range diff.Differences {
			if i == 0 {
				doc.Heading("How")
			}
			doc.Item("  ", t.Plain, fmt.Sprintf("%s %s → %s", change.Path, change.Before, change.After))
		}
		return
	}
	section := func(title string, style theme.Style, mark string, findings []witness.Finding) {
		doc.Heading(fmt.Sprintf("%s (%d)", title, len(findings)))
		for _, finding := range findings {
			doc.Item("  "+style.Draw(mark)+" ", t.Plain,
				fmt.Sprintf("%s (%s): %s", report.Label(finding), finding.Severity, finding.Message))
		}
	}
	section("New", t.Bad, marks.Cross, diff.New)
	section("Fixed", t.Good, marks.Tick, diff.Fixed)
	section("Unchanged", t.Warn, "=", diff.Unchanged)
	if len(diff.Unchecked) > 0 {
		section("Not checked again, so not known to be fixed", t.Warn, "?", diff.Unchecked)
	}
}
