package live

import (
	"cmp"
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
		if isNews(run, line) {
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

func isNews(run *board.Run, line string) bool {
	if len(run.Calls) == 0 {
		return false
	}
	return slices.ContainsFunc(run.Calls[len(run.Calls)-1].Effects.Page, func(c witness.PageChange) bool {
		name := cmp.Or(c.Name, c.After)
		return (c.Kind == witness.Added || c.Kind == witness.Changed) && name != "" && strings.Contains(line, `"`+name+`"`)
	})
}
