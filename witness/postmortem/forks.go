package postmortem

import (
	"crosscheck/witness"
	md "crosscheck/witness/markdown"
	"crosscheck/witness/record"
)

func (w *writer) forks() {
	w.section("Forks")
	var rows [][]md.Inline
	for _, run := range w.runs() {
		for _, fork := range run.Forks {
			if len(where(all[record.ForkOpened](w.entries), func(f fact[record.ForkOpened]) bool { return f.ID() == fork.ID && f.Run == run.Run })) == 0 {
				continue // it belongs to another incident, or was recalled from an earlier run
			}
			seen := md.Text("no forecast")
			if fork.Forecast != nil {
				seen = outcome(*fork.Forecast)
			}
			rows = append(rows, []md.Inline{literal(fork.Name), md.Format("%s, from %s", word(fork.Mode), or(literal(fork.From), "the live site")),
				literal(fork.Hypothesis), calls(fork.Calls), md.Join("; ", seen, labelled("diverged", phrases(fork.Diverged))), ids(fork.ID, fork.ForecastID)})
		}
	}
	if len(rows) == 0 {
		w.Paragraph("Nothing was rehearsed.")
	}
	w.Table([]string{"Fork", "Kind", "Hypothesis (untrusted)", "Actions", "Observed in the fork", "Evidence"}, rows)
	if baseline, ok := last(where(all[record.Forecast](w.entries), func(f fact[record.Forecast]) bool { return f.is.Name == "" })); ok {
		w.Paragraph("Doing nothing: %s; requests lost: %s (%s).", outcome(baseline.is.Outcome), figure(baseline.is.Lost), baseline.cite())
	}
	if compared, ok := last(all[record.Compared](w.entries)); ok {
		w.comparison(compared)
	}
}

func (w *writer) comparison(compared fact[record.Compared]) {
	w.Heading(3, md.Format("Comparison (%s)", compared.cite()))
	w.Paragraph("%s", md.Text(compared.is.Reason))
	var measured, checked [][]md.Inline
	var reasons []md.Inline
	for _, r := range compared.is.Ranking {
		row := []md.Inline{textf("%d", r.Rank), literal(r.Fork)}
		if r.Figures == nil {
			checked = append(checked, append(row, calls(r.Actions), held(r.Checks)))
		} else {
			measured = append(measured, append(row, figures(r.Figures)...))
		}
		reasons = append(reasons, md.Join(": ", literal(r.Fork), brief(r.Reason)))
	}
	w.Table([]string{"Rank", "Fork", "Recovery", "Requests lost", "Requests saved", "Blast radius", "Residual risk",
		"Confidence (declared)", "Risk (declared)", "Reversible (declared)"}, measured)
	w.Table([]string{"Rank", "Fork", "Actions", "Checks"}, checked)
	if len(measured) > 0 {
		w.Paragraph("Declared figures are the word of the scenario's author. Nothing has observed them.")
	}
	w.List(reasons...)
	var rows [][]md.Inline
	for _, difference := range compared.is.Differences {
		sides := []md.Inline{md.Format("live: %s", or(valueOf(difference.Values.Get("live")), "no value"))}
		for _, r := range compared.is.Ranking {
			sides = append(sides, md.Format("%s: %s", literal(r.Fork), or(valueOf(difference.Values.Get(r.Fork)), "no value")))
		}
		rows = append(rows, []md.Inline{literal(difference.Path), md.Join("; ", sides...)})
	}
	w.Table([]string{"Where they differ", "Observed"}, rows)
}

func figures(f *record.Figures) []md.Inline {
	blast := md.Text("not measured")
	if f.BlastRadius != nil {
		blast = md.Join(": ", textf("%d", *f.BlastRadius), phrases(f.Worsened))
	}
	cells := []md.Inline{recovered(f.Recovers, f.RecoverySeconds, f.Gap), figure(f.RequestsLost), figure(f.RequestsSaved), blast, brief(f.ResidualRisk)}
	if f.Declared == (record.Declared{}) {
		none := md.Text("not declared")
		return append(cells, none, none, none)
	}
	reversible := md.Text("no")
	if f.Declared.Reversible {
		reversible = md.Text("yes")
	}
	confidence := md.Text("not declared")
	if f.Declared.Confidence > 0 {
		confidence = textf("%.0f%%", 100*f.Declared.Confidence)
	}
	return append(cells, confidence, or(brief(f.Declared.Risk), "not declared"), reversible)
}

func held(checks []witness.CheckResult) md.Inline {
	if len(checks) == 0 {
		return md.Text("nothing checked")
	}
	return md.Join("; ", each(checks, func(c witness.CheckResult) md.Inline {
		return md.Format("%s: %s", literal(c.Path+" "+c.Rule), word(c.Outcome))
	})...)
}
