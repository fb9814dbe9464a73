package printer

import (
	"strings"

	"crosscheck/runner/evals/regress"
	"crosscheck/witness"
	"crosscheck/witness/plural"
)

// CaseFile is a case where it lies.
type CaseFile struct {
	File  string `json:"file"`
	Valid bool   `json:"valid"`
	Hash  string `json:"hash"`
	Key   string `json:"key"`
	// Env names the environment variables that it needs.
	Env []string `json:"env"`
	regress.Content
}

// The operator's own steps need no remark, whether a scenario or the console made them.
var chosenBy = map[regress.Author]string{regress.ByAgent: " chosen by an agent",
	regress.ByImport: " from a report or another case"}

// CaseFile prints what a case holds, after a word on what was done with it.
func (p *Printer) CaseFile(word string, c CaseFile) {
	row := func(label, text string) { p.Line(In(Quiet, "  %-10s", label), In(Plain, "%s", text)) }
	p.Line(In(Good, "%s", word), In(Plain, ": %s", c.File))
	row("case", c.Name+", "+plural.Count(c.Scenario.Get("steps").Len(), "step")+chosenBy[c.ChosenBy])
	row("build", c.Build)
	row("original", outcome(c.Original))
	row("finding", c.Finding)
	row("hash", c.Hash)
	row("signed by", c.Key)
	if len(c.Env) > 0 {
		p.Line(In(Caution, "Secrets are not in the file. Set %s before you run it; in another home, also pass --env %s",
			strings.Join(c.Env, " and "), strings.Join(c.Env, ",")))
	}
}

// CaseResult prints a case's run, and whether it went as its environment calls for.
func (p *Printer) CaseResult(r regress.Result) {
	if !r.Run.NeverStarted() {
		p.Run(r.Run)
	}
	switch r.Status {
	case regress.Matched:
		p.Line(In(Good, "matched"), In(Plain, " (%s): %s", r.Environment, outcome(r.Seen)))
	case regress.Differed:
		p.Line(In(Bad, "differed"), In(Plain, " (%s): expected %s, saw %s", r.Environment, outcome(r.Expected), outcome(r.Seen)))
	default:
		cause, _ := witness.Primary(r.Run.Findings)
		p.Line(In(Caution, "not run"), In(Plain, " (%s): %s", r.Environment, cause.Message))
		if cause.Hint != "" {
			p.Line(In(Quiet, "hint: %s", cause.Hint))
		}
	}
}

func outcome(o regress.Outcome) string {
	classes := make([]string, len(o.Classes))
	for i, class := range o.Classes {
		classes[i] = string(class)
	}
	return strings.TrimSuffix(string(o.Verdict)+" with "+strings.Join(classes, ", "), " with ")
}
