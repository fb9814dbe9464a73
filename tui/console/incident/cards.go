package incident

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"crosscheck/tui/console/view"
	"crosscheck/tui/marks"
	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/incident/recovery"
	"crosscheck/witness/record"
)

func idsText(ids []witness.EvidenceID) string {
	return strings.Join(each(ids, func(id witness.EvidenceID) string { return string(id) }), ", ")
}

func (v *incident) clock(at time.Time) string {
	return at.In(v.Run().Signals.Now.Location()).Format(time.TimeOnly)
}

func (v *incident) proposalPane() *pane {
	return &pane{Title: "Proposal", Write: v.writeProposal, Note: func() string {
		if p := v.Run().Proposal(); p != nil {
			return v.status(p)
		}
		return ""
	}}
}

func (v *incident) status(p *board.Proposal) string {
	t := v.Theme
	switch {
	case p.Status == record.ProposalPending && v.Controls != nil:
		return t.WarnBadge.Draw(" ◆ pending: press a to review ")
	case p.Status == record.ProposalPending:
		return t.Warn.Draw("◆ pending")
	case p.Status == record.ProposalApplied && !p.At.IsZero():
		return t.Good.Draw("◆ applied at " + v.clock(p.At))
	case p.Status == record.ProposalApplied:
		return t.Good.Draw("◆ applied")
	case p.Status == record.ProposalUnknown:
		return t.WarnBadge.Draw(" ! may have been applied ")
	case p.Status == record.ProposalStopped:
		return t.Draw(marks.Fail("stopped"))
	default:
		return t.Warn.Draw("⊘ " + widget.Cell(string(p.Status), 20))
	}
}

func (v *incident) writeProposal(p *widget.Doc, height int) {
	t, proposal := v.Theme, v.Run().Proposal()
	if proposal == nil {
		p.Text(t.Faint, "Nothing is staged. Only an operator's typed code applies a proposal.")
		return
	}
	for i, call := range proposal.Calls {
		p.Field(fmt.Sprintf("Call %d", i+1), t.Strong, view.CallText(call))
	}
	by := fmt.Sprintf("%s by %s", proposal.ProposalID, v.Name(proposal.Actor))
	if proposal.Fork == "" {
		p.Item(t.Faint.Draw("Staged    ")+t.WarnBadge.Draw(" ! not rehearsed ")+" ", t.Plain, by)
	} else {
		p.Item(t.Faint.Draw("Fork      ")+v.lettered(v.Run().ForkOf(proposal), proposal.Fork, p.Width/3)+" ",
			t.Faint, "staged as "+by)
	}
	p.Field(map[bool]string{true: "Result", false: "Why not"}[proposal.Status == record.ProposalUnknown],
		t.Warn, proposal.Message)
	if proposal.Forecast != nil {
		v.describeOutcome(p, "Forecast", *proposal.Forecast)
	}
	switch watched := proposal.Watched; {
	case watched != nil:
		v.describeOutcome(p, "Observed", watched.Observed)
		switch {
		case watched.Finding != nil && watched.Observed.Recovered:
			p.Field("Verdict", t.Warn, "! recovered slowly: "+watched.Finding.Message)
		case watched.Finding != nil:
			p.Field("Verdict", t.Bad, missTitle(proposal))
			if height == 0 {
				p.Field("Finding", t.Bad, watched.Finding.Message)
			}
		case watched.Observed.AtMost:
			p.Field("Verdict", t.Good, marks.Tick+" recovered, during a gap in the readings")
		case proposal.Promised():
			p.Field("Verdict", t.Good, marks.Tick+" the forecast came true")
		}
	case proposal.Status == record.ProposalApplied && Declared(v.Run()):
		p.Field("Observed", t.Accent, "● watching the live site")
	}
	for _, caveat := range proposal.Caveats {
		p.Field("Caveat", t.Warn, caveat)
	}
	p.Field("Evidence", t.Plain, idsText(proposal.Evidence))
	p.Quote("Rationale", proposal.Rationale)
}

func (v *incident) describeOutcome(doc *widget.Doc, label string, outcome record.Outcome) {
	style, text := v.verdict(outcome)
	if text = strings.Replace(text, marks.Tick, marks.Tick+" recovery", 1); outcome.Lost != nil {
		text += ", " + figure(outcome.Lost) + " requests lost"
	}
	if why := cmp.Or(outcome.Gap, outcome.CutShort); why != "" {
		text += ": " + why
	}
	doc.Field(label, style, text)
}

func (v *incident) closingPane() *pane {
	return &pane{Title: "Receipt and handoff", Write: v.writeClosing}
}

func (v *incident) writeClosing(p *widget.Doc, _ int) {
	t, run := v.Theme, v.Run()
	if run.Incident == nil {
		p.Text(t.Faint, "No incident is open.")
		return
	}
	resolution, handoff, receipt := run.Incident.Resolution, run.Incident.Handoff, run.Receipt
	if resolution != nil {
		text := fmt.Sprintf(marks.Tick+" by %s, on receipt %s", v.Name(resolution.By), resolution.Receipt)
		if resolution.SignedOff != "" {
			text += ", signed off by " + v.Name(resolution.SignedOff)
		}
		p.Field("Resolved", t.Good, text)
		p.Quote("Summary", resolution.Summary)
	}
	if receipt != nil {
		style, word := t.Mark(marks.Receipt(receipt.Passed))
		p.Field("Receipt", style,
			fmt.Sprintf("%s: %s, over %s to %s", word, receipt.ID, v.clock(receipt.From), v.clock(receipt.To)))
		v.describeChecks(p, receipt.Checks)
	} else if resolution == nil {
		p.Field("Receipt", t.Plain, "none since the site last changed")
	}
	if handoff != nil {
		p.Field("Handoff", t.Plain,
			strings.TrimSuffix("by "+v.Name(handoff.By)+", citing "+idsText(handoff.Evidence), ", citing "))
		p.Quote("Summary", handoff.Summary)
		p.Quote("Next steps", handoff.Next)
	}
	policy, signOff := run.Incident.Policy, "no sign-off"
	if policy.SignOff {
		signOff = "a person signs off"
	}
	p.Field("Policy", t.Plain, fmt.Sprintf("%s; a receipt lasts %s; %s", strings.Join(policy.Checks, ", "),
		recovery.Span(float64(policy.FreshSeconds)), signOff))
}
