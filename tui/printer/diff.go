package printer

import (
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/compare"
	"crosscheck/witness/escape"
	"crosscheck/witness/plural"
	"crosscheck/witness/report"
)

// Diff prints how two runs differ, or why they cannot be compared.
func (p *Printer) Diff(d compare.Diff) {
	for i, side := range []compare.Side{d.A, d.B} {
		p.Line(In(Quiet, "%c  %s  ", 'A'+i, side.ID), verdict(side.Verdict), In(Strong, "  %s", side.Name),
			In(Quiet, "  %s", side.Site))
	}
	p.Line()
	if d.Status != compare.Comparable {
		p.differences(d)
		return
	}
	p.changedFindings(d)
	p.Line(diffTotals(d)...)
}

// SuiteDiff prints the runs that have findings or cannot be compared, and the totals.
func (p *Printer) SuiteDiff(d compare.SuiteDiff) {
	var all compare.Diff
	apart := 0
	for _, pair := range d.Pairs {
		if pair.Status == compare.Comparable && len(pair.New)+len(pair.Fixed)+len(pair.Unchanged)+len(pair.Unchecked) == 0 {
			continue
		}
		p.Line(verdict(pair.A.Verdict), In(Quiet, " → "), verdict(pair.B.Verdict), In(Strong, "  %s", pair.B.Name))
		if p.changedFindings(pair); pair.Status != compare.Comparable {
			apart++
			p.differences(pair)
		}
		p.Line()
		all.New, all.Fixed = append(all.New, pair.New...), append(all.Fixed, pair.Fixed...)
		all.Unchanged, all.Unchecked = append(all.Unchanged, pair.Unchanged...), append(all.Unchecked, pair.Unchecked...)
	}
	alone := func(side string, run compare.Unpaired, findings compare.Diff) {
		p.Line(In(Caution, "only in %s  ", side), verdict(run.Verdict), In(Strong, "  %s", run.Name))
		p.changedFindings(findings)
		p.Line()
		all.New, all.Unchecked = append(all.New, findings.New...), append(all.Unchecked, findings.Unchecked...)
	}
	for _, run := range d.OnlyInA {
		alone("A", run, compare.Diff{Unchecked: run.Findings})
	}
	for _, run := range d.OnlyInB {
		alone("B", run, compare.Diff{New: run.Findings})
	}
	totals := append(diffTotals(all),
		In(Plain, " · %s compared", plural.Irregular(len(d.Pairs)-apart, "pair of runs", "pairs of runs")))
	if apart > 0 {
		totals = append(totals, In(Caution, ", %d not comparable", apart))
	}
	if p.Line(totals...); len(d.Pairs) == 0 {
		p.Line(In(Quiet, "hint: runs are paired by name, and the two sides share none"))
	}
}

func (p *Printer) changedFindings(d compare.Diff) {
	list := func(tone Tone, word string, findings []witness.Finding) {
		for _, f := range findings {
			line := []Span{In(tone, "%-11s", word), In(Plain, "%s %s: %s", f.Severity, report.Label(f), f.Message)}
			if where := report.Where(f); where != "" {
				line = append(line, In(Quiet, "  %s", where))
			}
			p.Line(line...)
		}
	}
	list(Bad, "new", d.New)
	list(Good, "fixed", d.Fixed)
	list(Caution, "unchanged", d.Unchanged)
	list(Caution, "unchecked", d.Unchecked)
}

func diffTotals(d compare.Diff) []Span {
	totals := []Span{In(Strong, "%d fixed, %d new, %d unchanged", len(d.Fixed), len(d.New), len(d.Unchanged))}
	if len(d.Unchecked) > 0 {
		totals = append(totals, In(Caution, ", %d that B did not get to check", len(d.Unchecked)))
	}
	return totals
}

func (p *Printer) differences(d compare.Diff) {
	const mostLines, mostCharacters = 10, 60
	p.Line(In(Caution, "%s", d.Status), In(Plain, ": the runs differ in %s", strings.Join(d.Fields, ", ")))
	for _, change := range d.Differences[:min(len(d.Differences), mostLines)] {
		p.Line(In(Quiet, "  %s  ", change.Path),
			In(Plain, "%s → %s", escape.Clip(change.Before.String(), mostCharacters),
				escape.Clip(change.After.String(), mostCharacters)))
	}
	if more := len(d.Differences) - mostLines; more > 0 {
		p.Line(In(Quiet, "  and %d more", more))
	}
	p.Line(In(Quiet, "hint: only the site may differ; mark state that moves by itself with volatile or ignore"))
}
