package render

import (
	"fmt"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/escape"
	md "crosscheck/witness/markdown"
	"crosscheck/witness/plural"
	"crosscheck/witness/report"
)

const (
	// commentBytes keeps a report within the 65,536 characters of a GitHub comment.
	commentBytes = 60_000
	// closingBytes is room for the table's head and the lines that say what was left out.
	closingBytes         = 400
	markdownCharacters   = 300
	listedItems          = 10
	markdownChannelLines = 3
)

// markdownComment is MarkdownWithin for a comment on a pull request.
func markdownComment(document report.Document) ([]byte, error) {
	return MarkdownWithin(document, commentBytes), nil
}

// MarkdownWithin reports the runs that did not pass in full, and the others in a line each, for as long as there is
// room. The totals are given even if they do not fit.
func MarkdownWithin(document report.Document, bytes int) []byte {
	room := min(bytes, commentBytes) - closingBytes
	var head md.Document
	head.Heading(2, md.Text("Crosscheck: "+document.Totals()))
	out, left := head.String(), len(document.Runs)
	if document.Benchmark != nil {
		out += benchmark(*document.Benchmark, room/2)
	}
	addRun := func(text string) {
		if len(out)+len(text) <= room {
			out += text
			left--
		}
	}
	for _, run := range document.Troubled() {
		addRun("\n" + section(run))
	}
	if passed := document.With(witness.Passed); len(passed) > 0 {
		var table md.Document
		rows := make([][]md.Inline, len(passed))
		for i, run := range passed {
			rows[i] = row(run)
		}
		table.Table([]string{"Passed", "Basis", "Trajectory", "Execution", "Outcome", "Safety", "Run"}, rows)
		lines := strings.SplitAfter(table.String(), "\n")
		const headerLines = 2
		out += "\n" + strings.Join(lines[:headerLines], "")
		for _, line := range lines[headerLines : headerLines+len(rows)] {
			addRun(line)
		}
	}
	if left > 0 {
		out += "\nThere is no room for " + plural.Count(left, "more run") + ". The HTML and JSON reports hold them all.\n"
	}
	return []byte(out)
}

func mdText(s string) md.Inline { return md.Text(escape.Clip(s, markdownCharacters)) }
func mdCode(s string) md.Inline { return md.Code(escape.Clip(s, markdownCharacters)) }

// phrases keeps the dots between a line's phrases out of code spans.
func phrases(line string) md.Inline {
	var parts []md.Inline
	for part := range strings.SplitSeq(line, " · ") {
		parts = append(parts, mdText(part))
	}
	return md.Join(" · ", parts...)
}

func row(run report.Run) []md.Inline {
	basis := phrases(run.Basis())
	if f := run.Primary; f != nil {
		basis = md.Format("%s · %s", basis, finding(*f))
	}
	cells := []md.Inline{mdText(run.Name), basis}
	for _, layer := range run.Layers.All() {
		cells = append(cells, mdText(layer.State.Title()))
	}
	return append(cells, phrases(run.Facts()))
}

func finding(f witness.Finding) md.Inline {
	return md.Format("%s: %s", mdText(string(f.Severity)+" "+report.Label(f)), located(f))
}

// located is a finding's message with its file and line.
func located(f witness.Finding) md.Inline {
	if where := report.Where(f); where != "" {
		return md.Format("%s · %s", mdText(f.Message), mdCode(where))
	}
	return mdText(f.Message)
}

func section(run report.Run) string {
	var d md.Document
	mark := "⚠️ Inconclusive: %s"
	if run.Verdict == witness.Failed {
		mark = "❌ Failed: %s"
	}
	d.Heading(3, md.Format(mark, mdText(run.Name)))
	if f := run.Primary; f != nil {
		d.Paragraph("**%s**: %s", mdText(report.Label(*f)), located(*f))
		if f.Hint != "" {
			d.Paragraph("Hint: %s", mdText(f.Hint))
		}
	}
	if call := run.Culprit(); call != nil && call.WasSent() {
		d.Table([]string{"Call", "Said", "Saw"},
			[][]md.Inline{{mdCode(call.Tool + " " + call.Arguments.String()), mdCode(call.Said), mdCode(call.Saw)}})
		var seen []md.Inline
		for _, group := range call.Seen().Brief(markdownChannelLines) {
			for _, line := range group.Lines {
				seen = append(seen, md.Format("%s: %s", mdText(group.Channel), mdCode(line)))
			}
		}
		d.List(seen...)
	}
	var states, items []md.Inline
	for _, layer := range run.Layers.All() {
		format := "%s"
		if layer.State == report.Failed {
			format = "**%s**"
		}
		states = append(states, md.Format(format, mdText(layer.State.Title())))
	}
	d.Table([]string{"Trajectory", "Execution", "Outcome", "Safety"}, [][]md.Inline{states})
	for _, f := range run.Secondary() {
		items = append(items, finding(f))
	}
	var unrun []md.Inline
	for _, result := range run.ChecksThat(witness.NotRun) {
		unrun = append(unrun, md.Format("not run: %s", mdCode(result.Path+" "+result.Rule)))
	}
	d.List(append(first(items, "more findings"), first(unrun, "more checks not run")...)...)
	d.Paragraph("%s", md.Join(" · ", phrases(run.Basis()), phrases(run.Facts()), mdCode(run.Source)))
	return d.String()
}

func first(items []md.Inline, rest string) []md.Inline {
	if len(items) <= listedItems+1 {
		return items
	}
	return append(items[:listedItems:listedItems], mdText(fmt.Sprintf("and %d %s", len(items)-listedItems, rest)))
}
