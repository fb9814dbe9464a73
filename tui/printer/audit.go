package printer

import (
	"crosscheck/scenarios/packs"
	"crosscheck/tui/marks"
	"crosscheck/witness/audit"
)

// Audit prints a report in the words that were signed.
func (p *Printer) Audit(report audit.Report) {
	for _, line := range report.Lines() {
		span := Span{Plain, line.Text}
		if line.Heading && line.Verdict == "" {
			span.Tone = Strong
		} else if line.Heading {
			span.Tone = marks.Verdict(line.Verdict).Tone
		}
		p.Line(span)
	}
}

// Packs prints the packs to choose from.
func (p *Printer) Packs(all []packs.Pack) {
	for _, pack := range all {
		p.Line(In(Strong, "%-19s", pack.Name), In(Plain, "%s", pack.Summary))
	}
	p.Line()
	p.Line(In(Plain, "Nothing was audited. Choose one with --pack NAME, or give a scenario of your own with --pack FILE."))
}
