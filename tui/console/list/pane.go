// Package list is what views made of lists share: panes of rows, and the focus, filter, zoom and mouse among them.
package list

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/theme"
	"crosscheck/tui/widget"
)

// Row is one item of a pane. Only rows in sight are drawn.
type Row[T any] struct {
	// Key keeps the selection on its item while rows come and go.
	Key string
	// Text is what a filter searches.
	Text func() string
	Draw func(width int) []string
	Open func() tea.Cmd
	// Notable rows are scrolled into sight until the operator moves; the highest wins.
	Notable int
	// Item is what the row stands for.
	Item T
}

// Pane is a list in a box.
type Pane[T any] struct {
	Title string
	List  func() []Row[T]
	// Empty is what an empty pane says, and Note what its top edge adds. Only Note is drawn already.
	Empty, Note func() string
	// Shape returns a heading, which may be empty, and how many lines a row takes.
	Shape func(width int) (heading string, rowHeight int)
	// Tails keeps the last row selected until the operator moves up.
	Tails bool

	Rows []Row[T]
	// Held is the key of the row that the operator moved to, or "".
	Held string
	// Place is where the view has put the pane, and RowHeight is as last drawn.
	Place     widget.Rect
	RowHeight int

	filter                    widget.Input
	at, top, firstLine, shown int
}

// Reload lists the rows again, and keeps the selection on its item.
func (p *Pane[T]) Reload() {
	p.Rows = p.List()
	if wanted := strings.ToLower(p.filter.Text()); wanted != "" {
		p.Rows = slices.DeleteFunc(p.Rows, func(r Row[T]) bool { return !strings.Contains(strings.ToLower(r.Text()), wanted) })
	}
	if p.Held != "" {
		if i := slices.IndexFunc(p.Rows, func(r Row[T]) bool { return r.Key == p.Held }); i >= 0 {
			p.at = i
			return
		}
	}
	p.Held, p.at = "", 0
	for i, r := range p.Rows {
		if p.Tails || r.Notable > p.Rows[p.at].Notable {
			p.at = i
		}
	}
}

// Selected returns the selected row, or the zero one.
func (p *Pane[T]) Selected() Row[T] {
	if len(p.Rows) == 0 {
		return Row[T]{}
	}
	return p.Rows[p.at]
}

// Move moves the selection, as far as it goes.
func (p *Pane[T]) Move(by int) {
	p.at = max(0, min(p.at+by, len(p.Rows)-1))
	p.Held = p.Selected().Key
	if p.Tails && p.at == len(p.Rows)-1 {
		p.Held = ""
	}
}

// rowAt returns the index of the row on a line of the view.
func (p *Pane[T]) rowAt(y int) (int, bool) {
	nth := (y - p.firstLine) / p.RowHeight
	return p.top + nth, y >= p.firstLine && nth < p.shown && p.top+nth < len(p.Rows)
}

func (p *Pane[T]) draw(t *theme.Theme, border theme.Style, focused, filtering bool) []string {
	width, height := p.Place.Width-widget.BoxMargin, p.Place.Height-2
	var lines []string
	p.RowHeight = 1
	if p.Shape != nil && len(p.Rows) > 0 {
		var heading string
		if heading, p.RowHeight = p.Shape(width - 2); heading != "" && height > 2 {
			lines = append(lines, "  "+t.Faint.Draw(heading))
		}
	}
	p.firstLine, p.shown = p.Place.Y+1+len(lines), max(1, (height-len(lines))/p.RowHeight)
	p.top = max(0, min(max(p.at-p.shown+1, min(p.top, p.at)), len(p.Rows)-p.shown))
	for i := p.top; i < min(len(p.Rows), p.top+p.shown); i++ {
		mark := "  "
		if i == p.at && focused {
			mark = t.Key.Draw("▌ ")
		}
		for _, line := range widget.Block(p.Rows[i].Draw(width-2), width-2, p.RowHeight) {
			lines = append(lines, mark+line)
		}
	}
	if len(p.Rows) == 0 {
		doc, text := widget.Doc{Theme: t, Width: width}, p.Empty()
		if p.filter.Text() != "" {
			text = "Nothing matches. Esc clears the filter."
		}
		doc.Text(t.Faint, text)
		lines = doc.Lines
	}
	box := widget.Box{Title: t.Strong.Draw(p.Title), Border: border, Heavy: focused}
	if focused {
		box.Title, box.Border = t.Key.Draw(p.Title), t.Accent
	}
	if filtering || p.filter.Text() != "" {
		box.Title += t.Warn.Draw(" /") + p.filter.Draw(t, width/2, filtering)
	}
	if p.Note != nil {
		box.Note = p.Note()
	}
	if len(p.Rows) > p.shown {
		box.Footer = t.Faint.Draw(fmt.Sprintf("%d–%d of %d", p.top+1, p.top+p.shown, len(p.Rows)))
	}
	return box.Draw(lines, p.Place.Width, p.Place.Height)
}

// Fixed is an Empty or a Note that never changes.
func Fixed(text string) func() string { return func() string { return text } }
