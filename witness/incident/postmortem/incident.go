package postmortem

import (
	"slices"
	"strconv"

	"crosscheck/witness"
	"crosscheck/witness/board"
	md "crosscheck/witness/markdown"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// sources says where the account comes from.
func (w *writer) sources() {
	now := latestState(w.states)
	w.section("Record")
	items := []md.Inline{
		md.Format("Status: **%s**, at revision %s (%s)", word(now.is.Status), textf("%d", now.is.Revision), now.cite()),
		md.Format("Incident: %s, recorded from %s (%s)", md.Code(now.is.ID), moment(now.is.Opened), w.states[0].cite()),
	}
	for _, run := range w.runs() {
		items = append(items, md.Format("Run: %s, on %s", md.Code(run.Run), literal(run.Site)))
	}
	w.List(append(items, labelled("Other incidents of this run", md.Join(", ", each(w.others, md.Code)...)),
		labelled("Completion policy", policy(now.is.Policy)))...)
	w.legend()
}

func policy(p record.CompletionPolicy) md.Inline {
	terms := each(p.Checks, literal)
	if p.FreshSeconds > 0 {
		terms = append(terms, textf("a receipt at most %d s old", p.FreshSeconds))
	}
	if p.SignOff {
		terms = append(terms, md.Text("a person signs off"))
	}
	return md.Join("; ", terms...)
}

func (w *writer) handoffs(states []fact[record.Incident]) {
	for _, state := range states {
		if handoff := state.is.Handoff; handoff != nil && state.is.Event == record.EventHandedOff {
			w.Heading(2, md.Format("Handoff (%s)", state.cite()))
			w.List(md.Format("By %s, at %s", md.Code(handoff.By), w.at(w.clock.of(state.Entry).at)),
				labelled("Evidence", ids(handoff.Evidence...)))
			w.quote("Summary", handoff.By, handoff.Summary)
			w.quote("Next steps", handoff.By, handoff.Next)
		}
	}
}

func passed(receipt record.Receipt) md.Inline {
	if receipt.Passed {
		return md.Text("passed")
	}
	return md.Text("did not pass")
}

func (w *writer) receipts() {
	w.section("Verification")
	receipts := all[record.Receipt](w.entries)
	if len(receipts) == 0 {
		w.Paragraph("The live site was never verified.")
	}
	for _, receipt := range receipts {
		w.Paragraph("Receipt %s **%s**, over the site's time from %s to %s.", receipt.cite(),
			passed(receipt.is), moment(receipt.is.From), moment(receipt.is.To))
		w.checks(receipt.is.Checks)
	}
}

func (w *writer) checks(checks []witness.CheckResult) {
	var rows [][]md.Inline
	for _, c := range checks {
		rows = append(rows, []md.Inline{literal(c.Path + " " + c.Rule), word(c.Outcome),
			md.Join("; ", w.rounded(c.Seen), brief(c.Detail)), word(c.Grade)})
	}
	w.Table([]string{"Check", "Outcome", "Seen", "Grade"}, rows)
}

// rounded is what a check saw. An incident's checks see metrics, whose digits mean little; a run's see exact values.
func (w *writer) rounded(seen value.Value) md.Inline {
	if n, err := strconv.ParseFloat(seen.String(), 64); err == nil && len(w.states) > 0 {
		return literal(number(n))
	}
	return valueOf(seen)
}

func (w *writer) resolutions(states []fact[record.Incident]) {
	for _, state := range states {
		resolution := state.is.Resolution
		if resolution == nil || state.is.Event != record.EventResolved {
			continue
		}
		w.Heading(2, md.Format("Resolution (%s)", state.cite()))
		items := []md.Inline{md.Format("By %s, at %s, on receipt %s", md.Code(resolution.By),
			w.at(w.clock.of(state.Entry).at), md.Code(resolution.Receipt)),
			labelled("Signed off by", md.Code(resolution.SignedOff))}
		if again := where(states, func(s fact[record.Incident]) bool {
			return s.Seq > state.Seq && s.is.Event == record.EventReopened
		}); len(again) > 0 {
			items = append(items, md.Format("**Reopened** afterwards by %s (%s)", md.Code(again[0].Actor), again[0].cite()))
		}
		w.List(items...)
		w.quote("Summary", resolution.By, resolution.Summary)
	}
}

func (w *writer) findings() {
	var items []md.Inline
	add := func(e record.Entry, findings ...witness.Finding) {
		for _, f := range findings {
			items = append(items, md.Format("%s (%s)", md.Join(", ", literal(f.Tool), finding(f)), md.Code(e.ID())))
		}
	}
	for _, e := range w.entries {
		run := w.board.Run(e.Run)
		if run != nil && run.Withdrawn != "" {
			continue
		}
		ended, _ := record.Decode[record.CallEnded](e)
		checked, _ := record.Decode[record.Checked](e)
		add(e, ended.Findings...)
		add(e, standing(checked.Findings, run)...)
		if watched, _ := record.Decode[record.ProposalWatched](e); watched.Finding != nil {
			add(e, *watched.Finding)
		}
	}
	if len(items) > 0 {
		w.section("Findings")
		w.List(items...)
	}
}

// standing leaves out the findings that a later check withdrew.
func standing(findings []witness.Finding, run *board.Run) (kept []witness.Finding) {
	for _, f := range findings {
		if run == nil || slices.ContainsFunc(run.Findings, f.Same) {
			kept = append(kept, f)
		}
	}
	return kept
}
