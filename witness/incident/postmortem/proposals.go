package postmortem

import (
	"slices"

	"crosscheck/witness"
	md "crosscheck/witness/markdown"
	"crosscheck/witness/record"
)

func (w *writer) ending(id witness.EvidenceID) (fact[record.ProposalEnded], bool) {
	return last(where(all[record.ProposalEnded](w.entries), func(f fact[record.ProposalEnded]) bool {
		return f.is.ProposalID == id
	}))
}

func (w *writer) watching(id witness.EvidenceID) (fact[record.ProposalWatched], bool) {
	return last(where(all[record.ProposalWatched](w.entries), func(f fact[record.ProposalWatched]) bool {
		return f.is.ProposalID == id
	}))
}

func (w *writer) proposals() {
	proposals := all[record.ProposalStaged](w.entries)
	if len(proposals) == 0 {
		w.section("Proposal")
		w.Paragraph("No fix was proposed.")
	}
	for _, staged := range proposals {
		w.Heading(2, md.Format("Proposal (%s)", staged.cite()))
		rehearsal := md.Format("**Not rehearsed**")
		if staged.is.Fork != "" {
			rehearsal = md.Format("Rehearsed in %s", w.forkName(staged.is.Fork, staged.ID()))
		}
		ended, over := w.ending(staged.ID())
		w.List(slices.Concat([]md.Inline{md.Format("Staged by %s: %s", md.Code(staged.Actor), calls(staged.is.Calls)), rehearsal,
			labelled("Caveats", phrases(staged.is.Caveats)), labelled("Evidence", ids(staged.is.Evidence...))},
			w.decisions(staged), []md.Inline{result(ended, over)})...)
		w.quote("Rationale", staged.Actor, staged.is.Rationale)
		if watched, ok := w.watching(staged.ID()); ok {
			w.againstForecast(staged, watched)
		}
	}
}

// decided lists how the requests for a proposal ended. A request belongs to the last proposal before it that
// has its tools. Arguments are no guide: a request shows a command action with its command line.
func (w *writer) decided(staged fact[record.ProposalStaged]) []fact[record.RequestClosed] {
	sameTool := func(a, b witness.ToolCall) bool { return a.Tool == b.Tool }
	proposals, asked := all[record.ProposalStaged](w.entries), map[witness.EvidenceID]bool{}
	for _, request := range all[record.RequestOpened](w.entries) {
		subject, _ := last(where(proposals, func(p fact[record.ProposalStaged]) bool {
			return p.Seq < request.Seq && slices.EqualFunc(p.is.Calls, request.is.Calls, sameTool)
		}))
		asked[request.ID()] = request.is.About == record.RequestProposal && subject.Seq == staged.Seq
	}
	return where(all[record.RequestClosed](w.entries), func(closed fact[record.RequestClosed]) bool {
		return asked[closed.is.RequestID]
	})
}

func (w *writer) approver(staged fact[record.ProposalStaged]) witness.Actor {
	approved, _ := last(where(w.decided(staged), func(closed fact[record.RequestClosed]) bool {
		return closed.is.Decision == record.Approved
	}))
	return approved.Actor
}

func (w *writer) decisions(staged fact[record.ProposalStaged]) []md.Inline {
	items := each(w.decided(staged), func(closed fact[record.RequestClosed]) md.Inline {
		return md.Format("Decision: **%s** by %s, at %s (%s)", word(closed.is.Decision), md.Code(closed.Actor),
			moment(w.clock.of(closed.Entry).at), closed.cite())
	})
	if len(items) == 0 {
		return []md.Inline{md.Text("No decision is recorded")}
	}
	return items
}

func result(ended fact[record.ProposalEnded], over bool) md.Inline {
	if !over {
		return md.Text("No result is recorded")
	}
	parts := []md.Inline{md.Format("Result: **%s** (%s)", word(ended.is.Status), ended.cite())}
	if !ended.is.At.IsZero() {
		parts = append(parts, labelled("site time", moment(ended.is.At)))
	}
	return md.Join("; ",
		append(parts, md.Code(ended.is.Code), brief(ended.is.Message), labelled("calls", ids(ended.is.CallIDs...)))...)
}

func (w *writer) againstForecast(staged fact[record.ProposalStaged], watched fact[record.ProposalWatched]) {
	w.Heading(3, md.Text("Forecast against observed"))
	fork, _, _ := w.forkAt(staged.is.Fork, staged.ID())
	forecast, rehearsed := last(where(all[record.Forecast](w.entries), func(f fact[record.Forecast]) bool {
		return staged.is.Fork != "" && f.is.Name == staged.is.Fork && f.Seq < staged.Seq &&
			(fork == nil || f.Seq > seqOf(fork.ID))
	}))
	var rows [][]md.Inline
	row := func(label, expected, seen md.Inline) {
		if !rehearsed {
			expected = md.Text("none")
		}
		rows = append(rows, []md.Inline{label, expected, seen})
	}
	observed := watched.is.Observed
	row(md.Text("Recovery"), outcome(forecast.is.Outcome), outcome(observed))
	row(md.Text("Requests lost"), figure(forecast.is.Lost), figure(observed.Lost))
	for _, metric := range observed.Series {
		// The live site may have been watched for less long than the fork, so the same step is compared.
		end := len(metric.Points) - 1
		expected := forecast.is.Series.Named(metric.Name)
		row(md.Format("%s at the end", literal(metric.Name)), point(expected, min(end, len(expected.Points)-1)),
			point(metric, end))
	}
	row(md.Text("Evidence"), forecast.cite(), watched.cite())
	w.Table([]string{"Figure", "Forecast", "Observed"}, rows)
	if miss := watched.is.Finding; miss != nil {
		w.Paragraph("**Finding:** %s", finding(*miss))
	}
}
