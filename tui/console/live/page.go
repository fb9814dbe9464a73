package live

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/board"
)

// showsPage reports whether the state pane shows the page's text, which a run records only when its scenario
// has no observer.
func (l *live) showsPage() bool { return len(l.Run().Page.Lines) > 0 }

// pageRows marks the lines that hold what the latest call added or changed.
func (l *live) pageRows() []row {
	run, t := l.Run(), l.Theme
	var rows []row
	for i, line := range run.Page.Lines {
		r, style, mark := row{Key: "page " + strconv.Itoa(i), Text: func() string { return line }}, t.Plain, ""
		if isNews(run, i) {
			r.Notable, style, mark = notableChange, t.Warn, "+ "
		}
		r.Draw = func(width int) []string { return []string{style.Draw(widget.Cell(mark+line, width))} }
		r.Title, r.Describe = "On the page", func(doc *widget.Doc) { doc.Text(t.Plain, line) }
		rows = append(rows, r)
	}
	if run.Page.More > 0 {
		more := fmt.Sprintf("… and %d more", run.Page.More)
		rows = append(rows, row{Key: "page…", Text: func() string { return more },
			Draw: func(width int) []string { return []string{t.Faint.Draw(widget.Cell(more, width))} }})
	}
	return rows
}

// isNews reports whether the page has not had a line that often before, and the latest call's changes hold its text.
func isNews(run *board.Run, at int) bool {
	line := run.Page.Lines[at]
	count := func(lines []string) int {
		return len(slices.DeleteFunc(slices.Clone(lines), func(other string) bool { return other != line }))
	}
	_, text, _ := strings.Cut(line, `"`)
	text, _, _ = strings.Cut(text, `"`)
	return len(run.Calls) > 0 && text != "" && slices.ContainsFunc(run.Calls[len(run.Calls)-1].Effects.Page,
		func(c witness.PageChange) bool {
			return (c.Kind == witness.Added || c.Kind == witness.Changed) && strings.Contains(c.Name+" "+c.After, text)
		}) && count(run.Page.Lines[:at+1]) > count(run.EarlierLines)
}
