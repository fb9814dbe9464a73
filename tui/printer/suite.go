package printer

import (
	"slices"

	"crosscheck/witness"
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
		for _, run := range slices.Concat(document.With(witness.Inconclusive), document.With(witness.Failed)) {
			p.run(run, blamedCalls)
		}
	}
	p.Line(In(Strong, "%s", document.Totals()))
}

func (p *Printer) pass(run report.Run) {
	tone := Quiet
	if run.Unchecked() {
		tone = Caution
	}
	line := []Span{verdict(run.Verdict), In(Plain, "  %s", run.Name), In(tone, "  %s", run.Basis())}
	if routes := run.Routes(); routes != "" {
		line = append(line, In(Quiet, " · route: %s", routes))
	}
	if f := run.Primary; f != nil {
		line = append(line, In(Caution, " · %s %s", f.Severity, report.Headline(*f)), In(Quiet, " · run %s", run.ID))
	}
	p.Line(line...)
}
