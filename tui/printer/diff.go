package printer

import (
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/compare"
	"crosscheck/witness/escape"
	"crosscheck/witness/report"
)

// Diff prints how two runs differ, or why they cannot be compared.
func (p *Printer) Diff(d compare.Diff) {
	for i, side := range []compare.Side{d.A, d.B} {
		p.Line(In(Quiet, "%c  %s  ", 'A'+i, side.ID), verdict(side.Verdict), In(Strong, "  %s", side.Name), In(Quiet, "  %s", side.Site))
	}
	p.Line()
	if d.Status != compare.Comparable {
		p.differences(d)
		return
	}
	list := func(tone Tone, word string, findings []witness.Finding) {
		for _, f := range findings {
			p.Line(In(tone, "%-11s", word), In(Plain, "%s %s: %s", f.Severity, report.Label(f), f.Message))
		}
	}
	list(Bad, "new", d.New)
	list(Good, "fixed", d.Fixed)
	list(Caution, "unchanged", d.Unchanged)
	list(Caution, "unchecked", d.Unchecked)
	totals := []Span{In(Strong, "%d fixed, %d new, %d unchanged", len(d.Fixed), len(d.New), len(d.Unchanged))}
	if len(d.Unchecked) > 0 {
		totals = append(totals, In(Caution, ", %d that B did not get to check", len(d.Unchecked)))
	}
	p.Line(totals...)
}

func (p *Printer) differences(d compare.Diff) {
	const mostLines, mostCharacters = 10, 60
	p.Line(In(Caution, "%s", d.Status), In(Plain, ": the runs differ in %s", strings.Join(d.Fields, ", ")))
	for _, change := range d.Differences[:min(len(d.Differences), mostLines)] {
		p.Line(In(Quiet, "  %s  ", change.Path),
			In(Plain, "%s → %s", escape.Clip(change.Before.String(), mostCharacters), escape.Clip(change.After.String(), mostCharacters)))
	}
	if more := len(d.Differences) - mostLines; more > 0 {
		p.Line(In(Quiet, "  and %d more", more))
	}
	p.Line(In(Quiet, "hint: only the site may differ; mark state that moves by itself with volatile or ignore"))
}
