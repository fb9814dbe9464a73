package incident

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"crosscheck/tui/console/list"
	"crosscheck/tui/console/view"
	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/incident/recovery"
	"crosscheck/witness/record"
)

// From this width on, each fork's reason has a column.
const reasonsWidth = 120

func (v *incident) rankingPane() *pane {
	return v.ofForks(&pane{Title: "Comparison", List: v.rankingRows, Below: v.writeReasons,
		Empty: list.Fixed("Not compared yet. Each fork is set against doing nothing."),
		Shape: func(width int) (string, int) {
			return v.rankingLine(width, "#", "FORK", "RECOVERY", "LOST", "BLAST", "CONF.*", "RESIDUAL RISK", "WHY"), 1
		},
		Note: func() string {
			if v.Run().Compared == nil {
				return ""
			}
			return v.Theme.Faint.Draw("* declared, not observed")
		}})
}

func (v *incident) rankings() []record.Ranked {
	if compared := v.Run().Compared; compared != nil {
		return compared.Ranking
	}
	return nil
}

func (v *incident) ranked(name string) *record.Ranked {
	for _, ranked := range v.rankings() {
		if ranked.Fork == name {
			return &ranked
		}
	}
	return nil
}

// rankingLine sets cells, which are drawn already, in the comparison's columns.
func (v *incident) rankingLine(width int, rank, name, verdict, lost, blast, confidence, residual, reason string) string {
	nameWidth, residualWidth := len(idleName)+2, len("RESIDUAL RISK")
	for _, ranked := range v.rankings() {
		nameWidth = max(nameWidth, widget.Width(v.named(ranked.Fork, width/5)))
		if ranked.Figures != nil {
			residualWidth = max(residualWidth, widget.Width(widget.Cell(ranked.ResidualRisk, width/4)))
		}
	}
	if width >= reasonsWidth {
		residual = widget.Fit(residual, residualWidth) + "  " + reason
	}
	return widget.Clip(widget.Fit(rank, 2)+widget.Fit(name, nameWidth)+"  "+widget.Fit(verdict, 13)+
		widget.Spread("", lost, 6)+widget.Spread("", blast, 7)+widget.Spread("", confidence, 8)+"  "+residual, width)
}

func (v *incident) rankingRows() []row {
	return each(v.rankings(), func(ranked record.Ranked) row {
		f := cmp.Or(ranked.Figures, &record.Figures{Gap: "not watched"})
		style, verdict := v.verdict(record.Outcome{Recovered: f.Recovers, RecoverySeconds: f.RecoverySeconds,
			Gap: f.Gap, CutShort: f.CutShort})
		r := v.forkRow(ranked.Fork, fmt.Sprintf("ranked %d: %s, %s lost. %s %s", ranked.Rank, verdict,
			figure(f.RequestsLost), ranked.Reason, f.ResidualRisk))
		r.Draw = func(width int) []string {
			return []string{v.rankingLine(width, v.Theme.Strong.Draw(strconv.Itoa(ranked.Rank)),
				v.named(ranked.Fork, width), style.Draw(verdict),
				figure(f.RequestsLost), figure(f.BlastRadius), confidence(f.Declared)+"*",
				widget.Cell(f.ResidualRisk, width), widget.Cell(ranked.Reason, width))}
		}
		return r
	})
}

// writeReasons sets doing nothing under the forks, and says why they are in that order.
func (v *incident) writeReasons(doc *widget.Doc) {
	t, run, width := v.Theme, v.Run(), doc.Width-2
	if idle := run.Baseline; idle != nil {
		_, verdict := v.verdict(*idle)
		doc.Lines = append(doc.Lines,
			"  "+t.Faint.Draw(v.rankingLine(width, "", idleLabel+" "+idleName, verdict, figure(idle.Lost), "", "", "", "")))
	}
	selected, ranking := v.selected(), v.rankings()
	for i, ranked := range ranking {
		// An order that the LOST column seems to contradict is always explained.
		if width < reasonsWidth && selected != nil && selected.Name == ranked.Fork ||
			i > 0 && recovery.LostLess(ranked, ranking[i-1]) {
			doc.Item("  "+v.named(ranked.Fork, width/5)+": ", t.Plain, ranked.Reason)
		}
	}
	for _, ranked := range v.rankings() {
		if f := ranked.Figures; f != nil {
			lost, blast := f.Missing["requests_lost"], f.Missing["blast_radius"]
			why := strings.Join(slices.DeleteFunc([]string{labelled("no LOST", lost), labelled("no BLAST", blast)},
				func(s string) bool { return s == "" }), "; ")
			if lost == blast {
				why = labelled("no LOST or BLAST", lost)
			}
			if why != "" {
				doc.Item("  "+v.named(ranked.Fork, width/5)+": ", t.Warn, why)
			}
		}
	}
	doc.Item("  ", t.Faint, run.Compared.Reason)
}

func labelled(label, text string) string {
	if text == "" {
		return ""
	}
	return label + ": " + text
}

// explained is a figure, or why there is none.
func explained[N int | float64](n *N, why string) string {
	if n == nil {
		return "unknown (" + cmp.Or(why, "not observed") + ")"
	}
	return figure(n)
}

// figure is a number that may not have been observed.
func figure[N int | float64](n *N) string {
	if n == nil {
		return "–"
	}
	return widget.Number(float64(*n))
}

func confidence(declared record.Declared) string {
	if declared.Confidence == 0 {
		return "unset"
	}
	return fmt.Sprintf("%.0f%%", 100*declared.Confidence)
}

func declaredText(declared record.Declared) string {
	parts := []string{"confidence " + confidence(declared), "irreversible"}
	if declared.Reversible {
		parts[1] = "reversible"
	}
	if declared.Risk != "" {
		parts = append(parts, declared.Risk+" risk")
	}
	return strings.Join(parts, ", ")
}

func (v *incident) describeRanked(doc *widget.Doc, ranked record.Ranked) {
	t := v.Theme
	doc.Heading(fmt.Sprintf("Ranked %d of %d", ranked.Rank, len(v.rankings())))
	doc.Field("Why", t.Plain, ranked.Reason)
	doc.Field("Order", t.Plain, v.Run().Compared.Reason)
	if f := ranked.Figures; f != nil {
		doc.Field("Lost", t.Plain,
			explained(f.RequestsLost, f.Missing["requests_lost"])+" requests; saved against doing nothing: "+
				explained(f.RequestsSaved, f.Missing["requests_saved"]))
		doc.Field("Blast", t.Plain,
			strings.Join(append([]string{"metrics made worse: " + explained(f.BlastRadius, f.Missing["blast_radius"])},
				f.Worsened...), "; "))
		doc.Field("Residual", t.Plain, f.ResidualRisk)
		doc.Field("Declared", t.Plain, declaredText(f.Declared))
		if f.Declared.Leaves != "" {
			doc.Field("Declared", t.Plain, "leaves: "+f.Declared.Leaves)
		}
	}
	v.describeChecks(doc, ranked.Checks)
}

func (v *incident) describeChecks(doc *widget.Doc, checks []witness.CheckResult) {
	for _, check := range checks {
		style, mark := v.Outcome(check.Outcome)
		doc.Item("  "+style.Draw(mark)+" ", v.Theme.Plain, view.CheckText(check))
	}
}
