package printer

import (
	"crosscheck/witness/escape"
	"crosscheck/witness/trial"
)

// Benchmark prints the agents side by side for each scenario, each 2x2, the failed trials and those counted apart.
func (p *Printer) Benchmark(b trial.Benchmark) {
	p.Line(In(Strong, "benchmark %s", b.ID), In(Plain, "  %s", b.Name), In(Quiet, "  %s", b.Progress()))
	for _, table := range append(b.Tables(), b.Matrices()...) {
		p.Line()
		p.Line(In(Strong, "%s", table.Title))
		p.columns(figureLines(table))
	}
	p.remarks("Failed trials", trial.Remarks(b.Failed()), func(trial.Remark) Span { return Span{Bad, "failed"} })
	p.remarks("Counted apart, in no rate", trial.Remarks(b.Apart()), func(r trial.Remark) Span { return Span{Caution, string(r.First.Standing)} })
}

func figureLines(table trial.Table) [][]Span {
	const cellCharacters = 48
	lines := make([][]Span, len(table.Rows))
	for i, row := range table.Rows {
		for j, cell := range row {
			tone := Plain
			if i == 0 || j == 0 || cell == trial.NotApplicable {
				tone = Quiet
			}
			lines[i] = append(lines[i], Span{tone, escape.Clip(cell, cellCharacters)})
		}
	}
	return lines
}

func (p *Printer) remarks(title string, remarks []trial.Remark, mark func(trial.Remark) Span) {
	if len(remarks) == 0 {
		return
	}
	p.Line()
	p.Line(In(Strong, "%s", title))
	for _, remark := range remarks {
		p.Line(In(Plain, "  "), mark(remark), In(Plain, "  %s", remark.Subject()))
		if remark.First.Note != "" {
			p.Line(In(Plain, "    %s", remark.First.Note))
		}
		if command := remark.Command(); command != "" {
			p.Line(In(Quiet, "    %s", command))
		}
	}
}
