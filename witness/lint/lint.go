// Package lint judges a page's tool surface from what the page declares, and compares it with an earlier one. Start
// with Check, and with Compare for a baseline. rules.go lists the rules.
package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/escape"
)

// Severity is how much a finding matters. Only errors fail a page.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Info    Severity = "info"
)

// ID names a rule.
type ID string

// Finding is one breach of a rule. Tool is empty when it is about the whole page.
type Finding struct {
	Rule     ID       `json:"rule"`
	Severity Severity `json:"severity"`
	Tool     string   `json:"tool"`
	Message  string   `json:"message"`
	Fix      string   `json:"fix"`
}

// Report is the result of linting a page. Saved as JSON, it is the baseline of a later one.
type Report struct {
	Site string `json:"site"`
	// ToolsAfterMS is how long the page took to register its first tool.
	ToolsAfterMS float64        `json:"tools_after_ms,omitempty"`
	Tools        []witness.Tool `json:"tools"`
	Findings     []Finding      `json:"findings"`
	// Muted counts the findings that were left out.
	Muted int `json:"muted,omitempty"`
}

// Add adds findings, and keeps the most severe first.
func (r *Report) Add(findings []Finding) {
	order := []Severity{Error, Warning, Info}
	r.Findings = append(r.Findings, findings...)
	slices.SortStableFunc(r.Findings, func(a, b Finding) int {
		return cmp.Compare(slices.Index(order, a.Severity), slices.Index(order, b.Severity))
	})
}

// Count counts the findings of one severity.
func (r *Report) Count(severity Severity) (n int) {
	for _, f := range r.Findings {
		if f.Severity == severity {
			n++
		}
	}
	return n
}

// Check applies every rule that needs no baseline.
func Check(page Page) Report {
	var found findings
	found.page(page)
	for _, tool := range page.Tools {
		arguments := argumentsOf(tool.Schema)
		found.name(tool.Name)
		found.description(tool)
		found.text(tool)
		found.schema(tool, arguments)
		found.secrets(tool, arguments, page.secretFields(tool))
		found.hints(tool, page.annotated(tool))
	}
	found.surface(page.Tools)
	report := Report{Tools: append([]witness.Tool{}, page.Tools...), Findings: []Finding{}}
	report.Add(found)
	return report
}

type findings []Finding

func (f *findings) add(rule *Rule, tool, format string, args ...any) {
	const longestMessage = 500
	*f = append(*f, Finding{rule.ID, rule.Severity, tool, escape.Clip(fmt.Sprintf(format, args...), longestMessage), rule.Fix})
}

// list adds one finding for all the items, if there are any.
func (f *findings) list(rule *Rule, tool, format string, items []string) {
	const named = 8
	if more := len(items) - named; more > 0 {
		f.add(rule, tool, format, fmt.Sprintf("%s and %d more", strings.Join(items[:named], ", "), more))
	} else if len(items) > 0 {
		f.add(rule, tool, format, strings.Join(items, ", "))
	}
}
