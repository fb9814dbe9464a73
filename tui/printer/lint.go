package printer

import (
	"cmp"
	"fmt"

	"crosscheck/witness/lint"
	"crosscheck/witness/plural"
)

// Lint prints a page's findings, with each rule's fix once, and their totals.
func (p *Printer) Lint(report lint.Report) {
	surface := "no tools"
	if len(report.Tools) > 0 {
		surface = fmt.Sprintf("%s, the first registered after %.0f ms", plural.Count(len(report.Tools), "tool"),
			report.ToolsAfterMS)
	}
	p.Line(In(Strong, "%s", report.Site), In(Quiet, "  %s", surface))
	var rules []lint.ID
	byRule := map[lint.ID][]lint.Finding{}
	for _, f := range report.Findings {
		if byRule[f.Rule] == nil {
			rules = append(rules, f.Rule)
		}
		byRule[f.Rule] = append(byRule[f.Rule], f)
	}
	tones := map[lint.Severity]Tone{lint.Error: Bad, lint.Warning: Caution, lint.Info: Quiet}
	for _, rule := range rules {
		first := byRule[rule][0]
		p.Line()
		p.Line(In(tones[first.Severity], "%s", first.Severity), In(Strong, "  %s", rule))
		for _, f := range byRule[rule] {
			p.Line(In(Plain, "  %s: %s", cmp.Or(f.Tool, "page"), f.Message))
		}
		p.Line(In(Quiet, "  fix: %s", first.Fix))
	}
	failures, tone := report.Count(lint.Error), Good
	if failures > 0 {
		tone = Bad
	}
	muted := ""
	if report.Muted > 0 {
		muted = fmt.Sprintf(", %d muted", report.Muted)
	}
	p.Line()
	p.Line(In(tone, "%s", plural.Count(failures, "error")),
		In(Plain, ", %s, %d info%s", plural.Count(report.Count(lint.Warning), "warning"), report.Count(lint.Info), muted))
}
