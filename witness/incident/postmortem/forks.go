package postmortem

import (
	"slices"

	"crosscheck/witness"
	"crosscheck/witness/board"
	md "crosscheck/witness/markdown"
	"crosscheck/witness/record"
)

// findForks lists the forks that the account's entries opened, and so none that is another incident's or only recalled.
func (w *writer) findForks() (forks []*board.Fork) {
	for _, opened := range all[record.ForkOpened](w.entries) {
		if run := w.board.Run(opened.Run); run != nil {
			forks = append(forks, slices.DeleteFunc(run.AllForks(), func(f *board.Fork) bool { return f.ID != opened.ID() })...)
		}
	}
	return forks
}

// forkAt returns the fork that had a name at an entry, or nil, with its place among those of that name and their count.
func (w *writer) forkAt(name string, at witness.EvidenceID) (found *board.Fork, use, uses int) {
	for _, fork := range w.rehearsals {
		if fork.Name != name {
			continue
		}
		if uses++; seqOf(fork.ID) <= seqOf(at) {
			found, use = fork, uses
		}
	}
	return found, use, uses
}

func seqOf(id witness.EvidenceID) int64 {
	seq, _ := record.SeqOf(id)
	return seq
}

// forkName names the fork that an entry speaks of, and tells it from others of that name.
func (w *writer) forkName(name string, at witness.EvidenceID) md.Inline {
	if fork, use, uses := w.forkAt(name, at); fork != nil && uses > 1 {
		return md.Format("%s (%s)", literal(name), textf("use %d of %d", use, uses))
	}
	return literal(name)
}

func (w *writer) forks() {
	w.section("Forks")
	var rows [][]md.Inline
	for _, fork := range w.rehearsals {
		seen := md.Text("no forecast")
		if fork.Forecast != nil {
			seen = outcome(*fork.Forecast)
		}
		kind := md.Format("%s, from %s", word(fork.Mode), or(w.forkName(fork.From, fork.ID), "the live site"))
		rows = append(rows, []md.Inline{w.forkName(fork.Name, fork.ID), kind, literal(fork.Hypothesis), calls(fork.Calls),
			md.Join("; ", seen, labelled("diverged", phrases(fork.Diverged))), ids(fork.ID, fork.ForecastID)})
	}
	if len(rows) == 0 {
		w.Paragraph("Nothing was rehearsed.")
	}
	w.Table([]string{"Fork", "Kind", "Hypothesis (untrusted)", "Actions", "Observed in the fork", "Evidence"}, rows)
	for _, baseline := range where(all[record.Forecast](w.entries), func(f fact[record.Forecast]) bool {
		return f.is.Name == ""
	}) {
		w.Paragraph("Doing nothing: %s; requests lost: %s (%s, at %s).", outcome(baseline.is.Outcome), figure(baseline.is.Lost),
			baseline.cite(), w.at(w.clock.of(baseline.Entry).at))
	}
	comparisons := all[record.Compared](w.entries)
	for i, compared := range comparisons {
		if i == len(comparisons)-1 || !w.supersedes(comparisons[i+1], compared) {
			w.comparison(compared)
		}
	}
}

// supersedes reports whether a comparison ranks all the forks of the one before, on which nothing was proposed.
func (w *writer) supersedes(next, before fact[record.Compared]) bool {
	proposed := slices.ContainsFunc(w.entries, func(e record.Entry) bool {
		return e.Kind == record.KindProposalStaged && e.Seq > before.Seq && e.Seq < next.Seq
	})
	return !proposed && !slices.ContainsFunc(before.is.Ranking, func(r record.Ranked) bool {
		then, _, _ := w.forkAt(r.Fork, before.ID())
		now, _, _ := w.forkAt(r.Fork, next.ID())
		return then != now || !slices.ContainsFunc(next.is.Ranking, func(again record.Ranked) bool {
			return again.Fork == r.Fork
		})
	})
}

func (w *writer) comparison(compared fact[record.Compared]) {
	w.Heading(3, md.Format("Comparison (%s), at %s", compared.cite(), w.at(w.clock.of(compared.Entry).at)))
	w.Paragraph("%s", md.Text(compared.is.Reason))
	var measured, checked [][]md.Inline
	var reasons []md.Inline
	for _, r := range compared.is.Ranking {
		row := []md.Inline{textf("%d", r.Rank), w.forkName(r.Fork, compared.ID())}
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
	cells := []md.Inline{recovered(f.Recovers, f.RecoverySeconds, f.Gap), figure(f.RequestsLost),
		figure(f.RequestsSaved), blast, brief(f.ResidualRisk)}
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
