package postmortem

import (
	"crosscheck/witness"
	"crosscheck/witness/board"
	md "crosscheck/witness/markdown"
	"crosscheck/witness/record"
)

// account tells of a run that has no incident.
func (w *writer) account(id string) {
	run := w.board.Run(id)
	if run == nil {
		w.Paragraph("The entries do not hold the start of run %s.", md.Code(id))
		return
	}
	w.Heading(1, md.Format("Run: %s", or(brief(run.Name), "unnamed")))
	w.List(w.verdict(), md.Format("Run: %s, on %s", md.Code(id), literal(run.Site)), labelled("In the fork", literal(run.Fork)),
		md.Format("Started %s by %s", moment(run.Started), md.Code(run.Actor)))
	w.legend()
	w.section("Calls")
	if len(run.Calls) == 0 {
		w.Paragraph("No tool was called.")
	}
	var rows [][]md.Inline
	for _, c := range run.Calls {
		rows = append(rows, []md.Inline{md.Code(c.Actor), call(c.ToolCall), status(c), literal(c.Said()),
			literal(c.Saw()), ids(c.CallID, c.Result)})
	}
	w.Table([]string{"Who", "Call", "Status", "Said (untrusted)", "Saw", "Evidence"}, rows)
	w.seen(run.Calls)
	if checks := run.AllChecks(); len(checks) > 0 {
		w.section("Checks")
		w.checks(checks)
	}
	if len(run.Forks) > 0 {
		w.forks()
	}
	if len(run.Proposals) > 0 {
		w.proposals()
	}
	w.findings()
}

// seen lists what is behind the table's Saw column.
func (w *writer) seen(calls []*board.Call) {
	const linesPerChannel = 5
	var rows [][]md.Inline
	for _, c := range calls {
		for _, group := range c.Seen().Brief(linesPerChannel) {
			rows = append(rows, []md.Inline{md.Format("%s %s", literal(c.Tool), md.Code(c.CallID)), md.Text(group.Channel),
				md.Join(", ", each(group.Lines, literal)...)})
		}
	}
	if rows != nil {
		w.section("What was seen")
		w.Table([]string{"Call", "Channel", "Seen"}, rows)
	}
}

func (w *writer) verdict() md.Inline {
	ended, ok := last(all[record.RunEnded](w.entries))
	switch {
	case !ok:
		return md.Format("Verdict: **none**, since the run had not ended")
	case ended.is.Withdrawn != "":
		return md.Format("Verdict: **%s**, since %s (%s)", word(ended.is.Verdict), md.Text(ended.is.Withdrawn), ended.cite())
	case ended.is.Verdict == witness.Passed && ended.is.Grade == witness.GradeNone:
		return md.Format("Verdict: **calls ran, nothing checked** (%s)", ended.cite())
	default:
		return md.Format("Verdict: **%s**; weakest evidence: %s (%s)", word(ended.is.Verdict),
			word(ended.is.Grade), ended.cite())
	}
}

func status(c *board.Call) md.Inline {
	parts := []md.Inline{word(c.Status), md.Code(c.Code)}
	if !c.IsOver() {
		parts[0] = md.Text("no result recorded")
	}
	for _, d := range c.Decisions {
		parts = append(parts, md.Format("%s (%s)", word(d.Decision), md.Code(d.By)))
	}
	return md.Join(", ", parts...)
}
