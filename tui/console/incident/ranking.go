package incident

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"crosscheck/tui/console/view"
	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

// From this width on, each fork's reason has a column.
const reasonsWidth = 120

func (v *incident) rankingPane() *pane {
	return &pane{title: "Comparison", write: v.writeRanking,
		note: func() string {
			if v.Run().Compared == nil {
				return ""
			}
			return v.Theme.Faint.Draw("* declared, not observed")
		},
		move: func(by int) {
			var names []string
			for _, ranked := range v.rankings() {
				names = append(names, ranked.Fork)
			}
			v.choose(names, by)
		}}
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

func (v *incident) writeRanking(p *page) {
	t, run := v.Theme, v.Run()
	if run.Compared == nil {
		p.Text(t.Faint, "Not compared yet. Each fork is set against doing nothing.")
		return
	}
	nameWidth, residualWidth, wide := len(idleName)+2, len("RESIDUAL RISK"), p.Width >= reasonsWidth
	for _, ranked := range run.Compared.Ranking {
		nameWidth = max(nameWidth, widget.Width(v.named(ranked.Fork, p.Width/5)))
		if ranked.Figures != nil {
			residualWidth = max(residualWidth, widget.Width(widget.Cell(ranked.ResidualRisk, p.Width/4)))
		}
	}
	row := func(lead, name, recovery, lost, blast, confidence, residual, reason string) {
		line := widget.Fit(lead, 4) + widget.Fit(name, nameWidth+2) + widget.Fit(recovery, 13) +
			widget.Spread("", lost, 6) + widget.Spread("", blast, 7) + widget.Spread("", confidence, 8) + "  "
		if wide {
			residual = widget.Fit(residual, residualWidth) + "  " + reason
		}
		p.line(line + residual)
	}
	faint := t.Faint.Draw
	row(faint("  #"), faint("FORK"), faint("RECOVERY"), faint("LOST"), faint("BLAST"), faint("CONF.*"), faint("RESIDUAL RISK"), faint("WHY"))
	for _, ranked := range run.Compared.Ranking {
		f := cmp.Or(ranked.Figures, &record.Figures{Gap: "not watched"})
		style, verdict := v.verdict(record.Outcome{Recovered: f.Recovers, RecoverySeconds: f.RecoverySeconds, Gap: f.Gap})
		p.about(run.ForkNamed(ranked.Fork), func() {
			row(v.cursor(ranked.Fork)+t.Strong.Draw(strconv.Itoa(ranked.Rank)), v.named(ranked.Fork, nameWidth), style.Draw(verdict), figure(f.RequestsLost),
				figure(f.BlastRadius), confidence(f.Declared)+"*", widget.Cell(f.ResidualRisk, p.Width), widget.Cell(ranked.Reason, p.Width))
		})
	}
	if idle := run.Baseline; idle != nil {
		_, verdict := v.verdict(*idle)
		row("", faint(idleLabel+" "+idleName), faint(verdict), faint(figure(idle.Lost)), "", "", "", "")
	}
	if fork := v.selected(); fork != nil && !wide && v.ranked(fork.Name) != nil {
		p.Item("  "+v.named(fork.Name, nameWidth)+": ", t.Plain, v.ranked(fork.Name).Reason)
	}
	p.Item("  ", t.Faint, run.Compared.Reason)
}

// figure is a number that may not have been observed.
func figure[N int | float64](n *N) string {
	if n == nil {
		return "?"
	}
	return widget.Number(float64(*n))
}

func confidence(declared record.Declared) string {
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
		doc.Field("Lost", t.Plain, figure(f.RequestsLost)+" requests; saved against doing nothing: "+figure(f.RequestsSaved))
		doc.Field("Blast", t.Plain, strings.Join(append([]string{"metrics made worse: " + figure(f.BlastRadius)}, f.Worsened...), "; "))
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
