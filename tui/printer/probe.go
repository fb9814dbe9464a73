package printer

import (
	"fmt"
	"slices"
	"strings"

	"crosscheck/tui/cells"
	"crosscheck/tui/marks"
	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/plural"
	"crosscheck/witness/probe"
)

var cellMarks = map[probe.Result]Span{
	probe.Passed:        marked(marks.Pass("")),
	probe.Failed:        marked(marks.Fail("")),
	probe.Warning:       marked(marks.Warn("")),
	probe.Inconclusive:  marked(marks.Unknown("")),
	probe.NotApplicable: {Quiet, "n/a "},
}

// Attempts shows a probe's progress on a terminal, and wipes it at the end.
func (p *Printer) Attempts(done, all int) {
	if !p.colour {
		return
	}
	line := ""
	if done < all {
		line = fmt.Sprintf("%d of %d attempts\r", done, all)
	}
	_, _ = fmt.Fprint(p.out, eraseLine, line) // a closed pipe has no reader to tell
}

// Probe prints a table of steps by faults, and then its findings.
func (p *Printer) Probe(document probe.Document) {
	if document.Stopped != nil {
		p.Run(document.Runs[len(document.Runs)-1])
		return
	}
	first := document.Runs[0]
	p.Line(verdict(document.Verdict), In(Strong, "  probe of %s", first.Name), In(Quiet, "  %s", first.Site))
	p.Line()
	p.columns(probeLines(document.Table))
	p.Line()
	counts := map[probe.Result]int{}
	var told []witness.Finding
	for _, row := range document.Table {
		for _, cell := range row.Cells {
			counts[cell.Result]++
			if cell.Finding == nil {
				continue
			}
			f := *cell.Finding
			f.CallID, f.Message = "", fmt.Sprintf("step %d: %s", row.Step, f.Message)
			if !slices.ContainsFunc(told, f.Same) {
				told = append(told, f)
				p.Finding(f)
				if cell.Run != "" {
					p.Line(In(Quiet, "    crosscheck show %s", cell.Run))
				}
			}
		}
	}
	p.Line(In(Quiet, "  %d passed, %d failed, %d inconclusive, %s, %d n/a · %s", counts[probe.Passed],
		counts[probe.Failed], counts[probe.Inconclusive],
		plural.Count(counts[probe.Warning], "warning"), counts[probe.NotApplicable], plural.Count(len(document.Runs), "run")))
}

// probeLines gives a cell's remarks a line of their own, which keeps the table narrow.
func probeLines(rows []probe.Row) [][]Span {
	const toolCharacters = 40
	heading := []Span{{Quiet, "STEP"}}
	for _, fault := range probe.Faults {
		heading = append(heading, Span{Quiet, strings.ToUpper(strings.ReplaceAll(string(fault), "_", " "))})
	}
	lines := [][]Span{heading}
	for _, row := range rows {
		line, remarks := []Span{In(Strong, "%d %s", row.Step, escape.Clip(row.Tool, toolCharacters))}, make([]Span, len(heading))
		for i, cell := range row.Cells {
			summary, remark, _ := strings.Cut(cell.Summary, "; ")
			mark := cellMarks[cell.Result]
			if line = append(line, Span{mark.Tone, mark.Text + summary}); remark != "" {
				remarks[i+1] = Span{Quiet, "  " + remark}
			}
		}
		if lines = append(lines, line); slices.ContainsFunc(remarks, func(s Span) bool { return s.Text != "" }) {
			lines = append(lines, remarks)
		}
	}
	return lines
}

func (p *Printer) columns(lines [][]Span) {
	width := func(s Span) int { return cells.Width(escape.Line(s.Text)) }
	widths := make([]int, len(lines[0]))
	for _, line := range lines {
		for i, span := range line {
			widths[i] = max(widths[i], width(span))
		}
	}
	for _, line := range lines {
		var spans []Span
		gap := 0
		for i, span := range line {
			if gap += 2; span.Text != "" {
				spans, gap = append(spans, Span{Plain, strings.Repeat(" ", gap)}, span), 0
			}
			gap += widths[i] - width(span)
		}
		p.Line(spans...)
	}
}
