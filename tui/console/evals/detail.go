package evals

import (
	"time"

	"crosscheck/tui/console/view"
	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/report"
)

const layerWidth = 12

// describeRun leads with the primary finding, then sets the layers apart, and ends with the calls.
func (v *runs) describeRun(doc *widget.Doc, run report.Run) {
	t := v.Theme
	style, verdict := v.Verdict(run.Verdict)
	doc.Item(style.Draw(verdict)+"  ", t.Faint, run.Basis())
	if run.Primary != nil {
		doc.Gap()
		v.DescribeFinding(doc, *run.Primary)
	}
	doc.Heading("Layers")
	for _, layer := range run.Layers.All() {
		style, state := t.Faint, "– "+layer.State.Title()
		switch {
		case layer.State == report.Passed && run.Verdict == report.Running:
			state = "● nothing wrong so far"
		case layer.State != report.NotChecked && layer.State != "":
			style, state = v.Verdict(witness.Verdict(layer.State))
		}
		doc.Item("  "+widget.Fit(string(layer.Layer), layerWidth), style, state)
		for _, finding := range run.Secondary() {
			if finding.Class.Layer() == layer.Layer {
				v.listFinding(doc, "    ", finding)
			}
		}
	}
	v.listChecks(doc, "Checks that did not run", run.ChecksThat(witness.NotRun))
	v.listChecks(doc, "Checks that could not be observed", run.ChecksThat(witness.Unobserved))
	v.listCalls(doc, run)
	v.listChecks(doc, "Checks that ran", append(run.ChecksThat(witness.Breached), run.ChecksThat(witness.Held)...))
	doc.Gap()
	doc.Field("Site", t.Plain, run.Site)
	if run.Source != run.Site {
		doc.Field("From", t.Plain, run.Source)
	}
	doc.Field("Started", t.Plain, run.Started.Local().Format(time.DateTime)+" by "+v.Name(run.StartedBy))
	if run.Verdict == report.Running {
		doc.Field("Run", t.Plain, run.ID)
	} else {
		doc.Field("Run", t.Plain, run.Facts())
	}
}

func (v *runs) listFinding(doc *widget.Doc, indent string, finding witness.Finding) {
	style, mark := v.Severity(finding.Severity)
	doc.Item(indent+style.Draw(mark)+" ", v.Theme.Plain, report.Label(finding)+": "+finding.Message)
}

func (v *runs) listChecks(doc *widget.Doc, heading string, checks []witness.CheckResult) {
	if len(checks) > 0 {
		doc.Heading(heading)
	}
	for _, check := range checks {
		style, mark := v.Outcome(check.Outcome)
		doc.Item("  "+style.Draw(mark)+" ", v.Theme.Plain, view.CheckText(check))
	}
}

func (v *runs) listCalls(doc *widget.Doc, run report.Run) {
	t := v.Theme
	for i, call := range run.AllCalls() {
		if i == 0 {
			doc.Heading("Calls")
		}
		style, status, sawStyle := t.Warn, string(call.Status), t.Plain
		if call.Status == witness.StatusOK {
			style = t.Good
		}
		for _, finding := range run.Findings {
			if finding.CallID == call.ID && finding.Class == witness.FalseSuccess {
				style, status, sawStyle = t.Bad, finding.Class.Title(), t.Bad
			}
		}
		text := widget.Cell(view.CallText(witness.ToolCall{Tool: call.Tool, Arguments: call.Arguments}), doc.Width)
		doc.Lines = append(doc.Lines,
			widget.Spread("  "+t.Strong.Draw(text), style.Draw(widget.Cell(status, doc.Width/2)), doc.Width))
		switch {
		case call.Status == witness.StatusRunning || call.Status == witness.StatusPending:
		case call.WasSent():
			doc.Item(t.Faint.Draw("    said "), t.Plain, call.Said)
			doc.Item(t.Faint.Draw("    saw  "), sawStyle, call.Saw)
		default:
			doc.Item(t.Faint.Draw("    not sent: "), t.Plain, call.Message)
		}
	}
}
