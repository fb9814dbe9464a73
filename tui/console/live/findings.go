package live

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"crosscheck/tui/console/view"
	"crosscheck/tui/theme"
	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

func (l *live) findingsPane() *pane {
	p := &pane{Title: "Findings", List: l.findingRows, Note: l.lastCheckNote}
	p.Empty = func() string {
		if l.Run().Checks == 0 {
			return "None. The contract has no checks."
		}
		return "None so far."
	}
	p.Shape = func(int) (string, int) { return "", max(2, min(4, (p.Place.Height-2)/len(p.Rows))) }
	return p
}

// findingRows lists findings, the worst and then the newest first; then the last check; then notes.
func (l *live) findingRows() []row {
	run := l.Run()
	var rows []row
	add := func(key string, style theme.Style, title, subject, text string, write func(*widget.Doc)) {
		rows = append(rows, row{Key: key, Text: func() string { return title + " " + subject + " " + text },
			Draw: func(width int) []string {
				head := style.Draw(widget.Cell(title, width)) + " " + widget.Cell(subject, width)
				body := widget.Wrap(widget.Cell(text, 4*width), width-2)
				if last := l.findings.RowHeight - 2; len(body) > last+1 {
					body[last] = widget.Clip(body[last]+body[last+1], width-2)
				}
				lines := []string{head}
				for _, line := range body {
					lines = append(lines, "  "+line)
				}
				return lines
			},
			Title: title, Describe: write})
	}
	findings := slices.Clone(run.Findings)
	slices.Reverse(findings)
	slices.SortStableFunc(findings, func(a, b witness.Finding) int { return cmp.Compare(a.Severity.Rank(), b.Severity.Rank()) })
	for _, finding := range findings {
		style, mark := l.Severity(finding.Severity)
		add(string(finding.CallID)+finding.Message, style, mark+" "+finding.Class.Title(), finding.Tool,
			finding.Message, func(doc *widget.Doc) {
				if call := run.Call(finding.CallID); call != nil && slices.ContainsFunc(call.Findings, finding.Same) {
					doc.Field("Tool", l.Theme.Strong, call.Tool)
					l.describeCall(doc, call)
				} else {
					l.DescribeFinding(doc, finding)
				}
			})
	}
	if n := len(run.Checked); n > 0 && run.Checked[n-1].Phase == record.PhaseNow && len(run.Checked[n-1].Checks) == 0 {
		const text = "The contract has no final checks, so nothing was checked. They go under a top-level expect."
		add("no final checks", l.Theme.Accent, "i no final checks", "", text, func(doc *widget.Doc) {
			doc.Text(l.Theme.Plain, text)
		})
	}
	for i, check := range l.lastCheck().Checks {
		style, mark := l.Outcome(check.Outcome)
		add(fmt.Sprint("check ", i), style, mark, "", view.CheckText(check), func(doc *widget.Doc) {
			doc.Text(l.Theme.Plain, view.CheckText(check))
		})
	}
	for _, note := range slices.Backward(l.Board.Notes) {
		if note.Session == "" || note.Session == l.Session {
			style, mark := l.Severity(note.Severity)
			add(string(note.ID), style, mark+" note", note.Time.Local().Format(time.TimeOnly), note.Text,
				func(doc *widget.Doc) { doc.Text(l.Theme.Plain, note.Text) })
		}
	}
	return rows
}

// lastCheck is the latest that checked anything.
func (l *live) lastCheck() record.Checked {
	for _, checked := range slices.Backward(l.Run().Checked) {
		if len(checked.Checks) > 0 {
			return checked
		}
	}
	return record.Checked{}
}

func (l *live) lastCheckNote() string {
	last, held, style := l.lastCheck(), 0, l.Theme.Good
	if len(last.Checks) == 0 {
		return ""
	}
	for _, check := range last.Checks {
		if check.Outcome == witness.Held {
			held++
		} else {
			style = l.Theme.Warn
		}
	}
	label := "last check"
	if last.Phase == record.PhaseGiven {
		label = "at the start"
	}
	return style.Draw(fmt.Sprintf("%s: %d/%d held", label, held, len(last.Checks)))
}
