package printer

import (
	"crosscheck/scenarios/packs"
	"crosscheck/witness"
	"crosscheck/witness/audit"
)

// Audit prints a report in the words that were sealed.
func (p *Printer) Audit(report audit.Report) {
	tones := map[witness.Verdict]Tone{"": Strong, witness.Passed: Good, witness.Failed: Bad, witness.Inconclusive: Caution}
	for _, line := range report.Lines() {
		span := Span{Plain, line.Text}
		if line.Heading {
			span.Tone = tones[line.Verdict]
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
