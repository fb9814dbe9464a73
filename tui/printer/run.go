package printer

import (
	"fmt"
	"slices"
	"strings"

	"crosscheck/runner/evals/regress"
	"crosscheck/tui/marks"
	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/plural"
	"crosscheck/witness/reply"
	"crosscheck/witness/report"
	"crosscheck/witness/value"
)

const lineCharacters = 160

// depth is how much of a run is printed.
type depth int

const (
	blamedCalls depth = iota
	everyCall
	everything
)

// Run prints a run's verdict and primary finding, its calls, and what else did not hold.
func (p *Printer) Run(run report.Run) { p.run(run, everyCall) }

// Details prints everything about a run.
func (p *Printer) Details(run report.Run) { p.run(run, everything) }

func (p *Printer) run(run report.Run, shown depth) {
	defer p.Line()
	heading := []Span{verdict(run.Verdict), In(Strong, "  %s", run.Name)}
	if run.Unchecked() {
		heading = append(heading, In(Caution, "  %s", run.Basis()))
	}
	if run.Site != "" && run.Site != run.Name {
		heading = append(heading, In(Quiet, "  %s", run.Site))
	}
	if shown == blamedCalls && run.Source != "" && run.Source != run.Site && run.Source != run.Name {
		heading = append(heading, In(Quiet, "  %s", run.Source))
	}
	p.Line(heading...)
	if run.Primary != nil {
		p.Finding(*run.Primary)
	}
	if run.ID == "" {
		return
	}
	if shown == everything {
		for _, step := range run.Performed {
			p.Line(In(Quiet, "  %-10s ", step.Act), In(Plain, "%s", escape.Clip(step.Target, lineCharacters)))
		}
	}
	for _, call := range run.AllCalls() {
		// A case's calls are gated as an import's are, whoever chose them.
		if call.Actor == witness.Import && strings.HasPrefix(run.Source, regress.SourcePrefix) {
			call.Actor = "the case"
		}
		if shown > blamedCalls || slices.ContainsFunc(run.Findings, func(f witness.Finding) bool {
			return f.CallID == call.ID
		}) {
			p.call(call, run.Findings, shown == everything)
		}
	}
	for _, f := range run.Secondary() {
		p.Finding(f)
	}
	p.checks(run, shown)
	p.layers(run.Layers)
	if run.Unchecked() {
		p.Line(In(Quiet, "  %s", run.Facts()))
	} else {
		p.Line(In(Quiet, "  %s · %s", run.Basis(), run.Facts()))
	}
}

func (p *Printer) checks(run report.Run, shown depth) {
	const brieflyListed = 3
	results := run.ChecksThat(witness.NotRun)
	if shown == everything {
		results = run.Checks
	}
	for i, result := range results {
		if more := len(results) - i; shown == blamedCalls && i == brieflyListed && more > 1 {
			p.Line(In(Quiet, "  not run    and %d more checks", more))
			return
		}
		p.check(result)
	}
}

func (p *Printer) layers(layers report.Layers) {
	var line []Span
	separator := "  "
	for _, layer := range layers.All() {
		tone := map[report.State]Tone{report.Passed: Good, report.Failed: Bad, report.Inconclusive: Caution,
			report.NotChecked: Quiet}[layer.State]
		line, separator = append(line, In(Quiet, "%s%s ", separator, layer.Layer), In(tone, "%s", layer.State.Title())), " · "
	}
	p.Line(line...)
}

func verdict(v witness.Verdict) Span {
	return In(marks.Verdict(v).Tone, "%s", strings.ToUpper(string(v)))
}

func (p *Printer) call(call report.Call, findings []witness.Finding, detailed bool) {
	mark, saw := In(Good, "  %s ", marks.Tick), Plain
	switch call.Status {
	case witness.StatusOK:
	case witness.StatusError, witness.StatusRejected:
		mark = In(Bad, "  %s ", marks.Cross)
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
	p.Line(mark, In(Strong, "%s", call.Tool), In(Plain, " %s", clip(call.Arguments.String())),
		In(Quiet, "  %s · %.0f ms%s", call.Status, call.LatencyMS, by))
	if detailed {
		p.callDetails(call)
	} else if call.WasSent() {
		p.Line(In(Quiet, "      said  "), In(Plain, "%s", clip(call.Said)))
		p.Line(In(Quiet, "      saw   "), In(saw, "%s", escape.Clip(call.Saw, 2*lineCharacters)))
	}
}

func (p *Printer) callDetails(call report.Call) {
	const detailCharacters = 4000
	row := func(label, text string) {
		if text != "" {
			p.Line(In(Quiet, "      %-13s", label), In(Plain, "%s", escape.Clip(text, detailCharacters)))
		}
	}
	row("id", string(call.ID))
	for _, decision := range call.Decisions {
		row("decision", fmt.Sprintf("%s %s by %s", decision.About, decision.Decision, decision.By))
	}
	row("message", call.Message)
	if call.Reply.Kind() > value.Null {
		row("said", reply.Of(call.Reply).Unwrapped().Plain())
	}
	if call.WasSent() {
		row("saw", call.Saw)
	}
	for _, group := range call.Seen().Detail() {
		label := group.Channel
		for _, line := range group.Lines {
			row(label, line)
			label = ""
		}
	}
}

func (p *Printer) check(result witness.CheckResult) {
	mark := marks.Outcome(result.Outcome)
	p.Line(In(mark.Tone, "  %-10s ", mark.Word), In(Plain, "%s %s", result.Path, escape.Clip(result.Rule, lineCharacters)))
}

// Finding prints a finding and its hint.
func (p *Printer) Finding(f witness.Finding) {
	tone := Caution
	if f.Severity == witness.Critical && f.Class.IsBreach() {
		tone = Bad
	}
	p.Line(In(tone, "  %s %s: ", f.Severity, report.Label(f)), In(Plain, "%s", f.Message))
	if where := report.Where(f); where != "" {
		p.Line(In(Quiet, "    at %s", where))
	}
	if f.Hint != "" {
		p.Line(In(Quiet, "    hint: %s", f.Hint))
	}
}

// Farewell prints a live run's verdict in a line.
func (p *Printer) Farewell(run report.Run, more string) {
	if run.Unchecked() && len(run.Calls)+len(run.Findings) == 0 {
		p.Line(In(Plain, "The session has ended. No page tool was called"), In(Quiet, "%s", more))
		return
	}
	p.Line(verdict(run.Verdict), In(Plain, "  %s, %s · %s", plural.Count(len(run.Calls), "call"),
		plural.Count(len(run.Findings), "finding"), run.Basis()),
		In(Quiet, "%s", more))
}

// List prints one line for each run.
func (p *Printer) List(runs []report.Run) {
	if len(runs) == 0 {
		p.Line(In(Plain, "No runs yet. Try: crosscheck run practice:store"))
		return
	}
	p.Line(In(Quiet, "%-10s  %-16s  %-12s  %5s  %8s  %s", "RUN", "STARTED", "VERDICT", "CALLS", "FINDINGS", "NAME"))
	for _, run := range runs {
		p.Line(In(Plain, "%-10s  %s  ", run.ID, run.Started.Local().Format("2006-01-02 15:04")),
			In(verdict(run.Verdict).Tone, "%-12s", run.Verdict),
			In(Plain, "  %5d  %8d  %s", len(run.Calls), len(run.Findings), run.Name))
	}
}
