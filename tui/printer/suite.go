package printer

import (
	"crosscheck/witness"
	"crosscheck/witness/plural"
	"crosscheck/witness/report"
)

// Suite prints a lone run in full. Of several, it prints each pass in a line, and ends with the failures.
func (p *Printer) Suite(document report.Document) {
	if len(document.Runs) == 1 {
		p.run(document.Runs[0], everyCall)
		if document.Shard == nil {
			return
		}
	} else {
		passed := document.With(witness.Passed)
		for _, run := range passed {
			p.pass(run)
		}
		if len(passed) > 0 {
			p.Line()
		}
		p.inconclusive(document.With(witness.Inconclusive))
		for _, run := range document.With(witness.Failed) {
			p.run(run, blamedCalls)
		}
	}
	p.Line(In(Strong, "%s", document.Totals()))
}

// SuiteDetails prints everything about each run.
func (p *Printer) SuiteDetails(document report.Document) {
	for _, run := range document.Runs {
		p.Details(run)
	}
	p.Line(In(Strong, "%s", document.Totals()))
}

// inconclusive prints once a cause that kept many runs from starting, such as an interrupt or a missing browser.
func (p *Printer) inconclusive(runs []report.Run) {
	printed, repeats := map[string]bool{}, 0
	for _, run := range runs {
		if run.Primary != nil && run.NeverStarted() {
			if printed[run.Primary.Message] {
				repeats++
				continue
			}
			printed[run.Primary.Message] = true
		}
		p.run(run, blamedCalls)
	}
	if repeats > 0 {
		p.Line(verdict(witness.Inconclusive),
			In(Plain, "  %s did not start, for a reason given above", plural.Count(repeats, "more run")))
		p.Line()
	}
}

func (p *Printer) pass(run report.Run) {
	tone := Quiet
	if run.Unchecked() {
		tone = Caution
	}
	line := []Span{verdict(run.Verdict), In(Plain, "  %s", run.Name), In(tone, "  %s", run.Basis())}
	for _, fact := range run.Reach() {
		line = append(line, In(Quiet, " · %s", fact))
	}
	if f := run.Primary; f != nil {
		line = append(line, In(Caution, " · %s %s", f.Severity, report.Headline(*f)), In(Quiet, " · run %s", run.ID))
	}
	p.Line(line...)
}

// Verdict prints a verdict with what it is about.
func (p *Printer) Verdict(v witness.Verdict, about string) {
	p.Line(verdict(v), In(Plain, "  %s", about))
}
