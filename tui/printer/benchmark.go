package printer

import (
	"time"

	"crosscheck/witness/record"
	"crosscheck/witness/trials"
)

// Benchmark prints the agents side by side for each scenario, each 2x2, the failed trials and those counted apart.
func (p *Printer) Benchmark(b trials.Benchmark) {
	p.Line(In(Strong, "benchmark %s", b.ID), In(Plain, "  %s", b.Name), In(Quiet, "  %s", b.Progress()))
	for _, table := range append(b.Tables(), b.Matrices()...) {
		p.Line()
		p.Line(In(Strong, "%s", table.Title))
		p.columns(figureLines(table))
	}
	p.remarks("Failed trials", trials.Remarks(b.Failed()), Bad)
	p.remarks("Counted apart, in no rate", trials.Remarks(b.Apart()), Caution)
}

// Benchmarks prints each benchmark in a line, and below it each agent's pass rate.
func (p *Printer) Benchmarks(benchmarks []trials.Benchmark) {
	for _, b := range benchmarks {
		p.Line(In(Strong, "%s", b.ID), In(Plain, "  %s", b.Name),
			In(Quiet, "  %s · %s", b.Started.Local().Format(time.DateTime), b.Progress()))
		var lines [][]Span
		for _, g := range b.Totals {
			rate := In(Plain, "pass rate %s", g.PassRate)
			if g.Kind == record.Imported {
				rate = In(Plain, "call-level %s", g.CallLevelRate)
			}
			lines = append(lines, []Span{{Plain, g.Title()}, rate, {Quiet, g.Tally()}})
		}
		if len(lines) > 0 {
			p.columns(lines)
		}
	}
}

func figureLines(table trials.Table) [][]Span {
	lines := make([][]Span, len(table.Rows))
	for i, row := range table.Rows {
		for j, cell := range row {
			tone := Plain
			if i == 0 || j == 0 || cell == trials.NotApplicable {
				tone = Quiet
			}
			lines[i] = append(lines[i], Span{tone, cell})
		}
	}
	return lines
}

func (p *Printer) remarks(title string, remarks []trials.Remark, tone Tone) {
	if len(remarks) == 0 {
		return
	}
	p.Line()
	p.Line(In(Strong, "%s", title))
	for _, remark := range remarks {
		p.Line(In(Plain, "  "), Span{tone, remark.Word()}, In(Plain, "  %s", remark.Subject()))
		if remark.First.Note != "" {
			p.Line(In(Plain, "    %s", remark.First.Note))
		}
		if command := remark.Command(); command != "" {
			p.Line(In(Quiet, "    %s", command))
		}
	}
}
