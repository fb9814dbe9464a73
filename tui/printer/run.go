package printer

import (
	"fmt"
	"strings"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/escape"
	"crosscheck/witness/report"
	"crosscheck/witness/value"
)

const lineCharacters = 160

// Run prints a run's calls, what did not hold, and its verdict.
func (p *Printer) Run(run report.Run) { p.run(run, false) }

// Details prints everything about a run.
func (p *Printer) Details(run report.Run) { p.run(run, true) }

func (p *Printer) run(run report.Run, detailed bool) {
	heading := []Span{verdict(run.Verdict), In(Strong, "  %s", run.Name)}
	if run.Site != "" && run.Site != run.Name {
		heading = append(heading, In(Quiet, "  %s", run.Site))
	}
	p.Line(heading...)
	if run.NeverStarted() && !detailed {
		p.Line(In(Quiet, "  it did not start"))
		p.Line()
		return
	}
	for _, call := range append(run.Calls, run.PageCalls...) {
		p.call(call, run.Findings, detailed)
	}
	for _, result := range run.Checks {
		if detailed || result.Outcome == witness.NotRun {
			p.check(result)
		}
	}
	for _, f := range run.Findings {
		p.Finding(f)
	}
	p.Line(In(Quiet, "  %s · %s · run %s", basis(run), time.Duration(run.DurationMS)*time.Millisecond, run.ID))
	p.Line()
}

func verdict(v witness.Verdict) Span {
	tone := map[witness.Verdict]Tone{witness.Passed: Good, witness.Failed: Bad, witness.Inconclusive: Caution}[v]
	return In(tone, "%s", strings.ToUpper(string(v)))
}

func (p *Printer) call(call report.Call, findings []witness.Finding, detailed bool) {
	mark, saw := In(Good, "  ✓ "), Plain
	switch call.Status {
	case witness.StatusOK:
	case witness.StatusError, witness.StatusRejected:
		mark = In(Bad, "  ✗ ")
	case witness.StatusDenied:
		mark = In(Caution, "  ⊘ ")
	default:
		mark = In(Caution, "  ? ")
	}
	for _, f := range findings {
		if f.CallID == call.ID && f.Class == witness.FalseSuccess {
			mark, saw = In(Bad, "  ≠ "), Bad
		}
	}
	clip := func(text string) string { return escape.Clip(text, lineCharacters) }
	if detailed {
		clip = func(text string) string { return text }
	}
	by := ""
	if call.Actor.Role() != witness.Step {
		by = " · by " + string(call.Actor)
	}
	p.Line(mark, In(Strong, "%s", call.Tool), In(Plain, " %s", clip(call.Arguments.String())), In(Quiet, "  %s · %.0f ms%s", call.Status, call.LatencyMS, by))
	if detailed {
		p.callDetails(call)
	} else if call.Status != witness.StatusRejected && call.Status != witness.StatusDenied {
		p.Line(In(Quiet, "      said  "), In(Plain, "%s", clip(call.Said)))
		p.Line(In(Quiet, "      saw   "), In(saw, "%s", clip(call.Saw)))
	}
}

func (p *Printer) callDetails(call report.Call) {
	const detailCharacters = 4000
	row := func(label, text string) {
		if text != "" {
			p.Line(In(Quiet, "      %-9s", label), In(Plain, "%s", escape.Clip(text, detailCharacters)))
		}
	}
	row("id", string(call.ID))
	for _, decision := range call.Decisions {
		row("decision", fmt.Sprintf("%s %s by %s", decision.About, decision.Decision, decision.By))
	}
	row("message", call.Message)
	if call.Reply.Kind() > value.Null {
		row("said", call.Reply.Plain())
	}
	for _, change := range append(call.Changes, call.Storage...) {
		row("saw", board.DescribeChange(change))
	}
	for _, request := range call.Requests {
		row("request", request.String())
	}
	for _, dialog := range call.Dialogs {
		row(dialog.Type, fmt.Sprintf("%s (accepted: %t)", dialog.Message, dialog.Accepted))
	}
	for _, message := range call.ConsoleErrors {
		row("console", message)
	}
	row("added", strings.Join(call.ToolsAdded, ", "))
	row("removed", strings.Join(call.ToolsRemoved, ", "))
}

func (p *Printer) check(result witness.CheckResult) {
	tone := map[witness.Outcome]Tone{witness.Held: Good, witness.Breached: Bad, witness.Unobserved: Caution, witness.NotRun: Quiet}[result.Outcome]
	p.Line(In(tone, "  %-10s ", strings.ReplaceAll(string(result.Outcome), "_", " ")), In(Plain, "%s %s", result.Path, escape.Clip(result.Rule, lineCharacters)))
}

// Finding prints a finding and its hint.
func (p *Printer) Finding(f witness.Finding) {
	tone := Caution
	if f.Severity == witness.Critical && f.Class.IsBreach() {
		tone = Bad
	}
	p.Line(In(tone, "  %s %s: ", f.Severity, f.Class.Title()), In(Plain, "%s", f.Message))
	if f.Hint != "" {
		p.Line(In(Quiet, "    hint: %s", f.Hint))
	}
}

// basis says what a verdict rests on.
func basis(run report.Run) string {
	held := 0
	for _, result := range run.Checks {
		if result.Outcome == witness.Held {
			held++
		}
	}
	tally := fmt.Sprintf("%d of %s held", held, Count(len(run.Checks), "check", "checks"))
	switch {
	case run.Grade != witness.GradeNone:
		return tally + " · weakest evidence: " + string(run.Grade)
	case run.Verdict == witness.Passed && len(run.Calls) > 0:
		return "calls ran, nothing checked"
	case len(run.Checks) > 0:
		return tally
	default:
		return "nothing checked"
	}
}

// Farewell prints a live run's verdict in a line.
func (p *Printer) Farewell(run report.Run) {
	p.Line(verdict(run.Verdict), In(Plain, "  %s, %s · %s", Count(len(run.Calls), "call", "calls"), Count(len(run.Findings), "finding", "findings"), basis(run)),
		In(Quiet, " · crosscheck show %s", run.ID))
}

// Totals prints how many runs had each verdict, where there are several.
func (p *Printer) Totals(runs []report.Run) {
	if len(runs) < 2 {
		return
	}
	counts := map[witness.Verdict]int{}
	for _, run := range runs {
		counts[run.Verdict]++
	}
	p.Line(In(Strong, "%d passed, %d failed, %d inconclusive", counts[witness.Passed], counts[witness.Failed], counts[witness.Inconclusive]))
}

// List prints one line for each run.
func (p *Printer) List(runs []report.Run) {
	if len(runs) == 0 {
		p.Line(In(Plain, "No runs yet. Try: crosscheck run practice:store"))
		return
	}
	p.Line(In(Quiet, "%-10s  %-16s  %-12s  %5s  %8s  %s", "RUN", "STARTED", "VERDICT", "CALLS", "FINDINGS", "NAME"))
	for _, run := range runs {
		p.Line(In(Plain, "%-10s  %s  ", run.ID, run.Started.Local().Format("2006-01-02 15:04")), In(verdict(run.Verdict).Tone, "%-12s", run.Verdict),
			In(Plain, "  %5d  %8d  %s", len(run.Calls), len(run.Findings), run.Name))
	}
}
