package list

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"crosscheck/tui/theme"
	"crosscheck/tui/widget"
)

// A row stands this many cells in, which leaves room for the selection's mark.
const markWidth = 2

// Wants returns the height at which the pane shows all that it has in that width, or else most.
func (p *Pane[T]) Wants(t *theme.Theme, width, most int) int {
	trial := *p
	trial.top, trial.at, trial.onLine = 0, 0, nil
	if p.List != nil {
		return min(most, len(trial.drawRows(t, width-widget.BoxMargin, most, false))+2)
	}
	doc := widget.Doc{Theme: t, Width: width - widget.BoxMargin}
	p.Write(&doc, most)
	return min(most, len(doc.Lines)+2)
}

// draw puts the pane in its box. Next, which is drawn already and may be empty, ends the bottom edge.
func (p *Pane[T]) draw(t *theme.Theme, focused bool, next string) []string {
	width, height := p.Place.Width-widget.BoxMargin, p.Place.Height-2
	title := widget.Cell(p.Title, width)
	box := widget.Box{Title: t.Strong.Draw(title), Border: *cmp.Or(p.Border, &t.Faint), Heavy: focused}
	if focused {
		box.Title, box.Border, p.visited = t.Key.Draw(title), t.Accent, true
	}
	var lines []string
	var legend, more, tally string
	if p.List == nil {
		if height != p.textHeight {
			p.textHeight = height
			p.text.Rewrite()
		}
		lines = p.text.Window(t, width, height, func(doc *widget.Doc) { p.Write(doc, height) })
		more, tally = p.text.Scroll.More(), p.text.Tally(t)
	} else {
		lines = p.drawRows(t, width, height, focused)
		if shown := p.page(); len(p.Rows) > shown {
			more = fmt.Sprintf("%d–%d of %d", p.top+1, p.top+shown, len(p.Rows))
		}
		tally = t.Warn.Draw(fmt.Sprintf("%d of %d match", len(p.Rows), p.listed))
	}
	if p.text.On() {
		box.Title = widget.Clip(box.Title, width/2) + p.text.Draw(t, width/3)
	}
	if p.Filtered() {
		box.Note = tally
	} else if p.Note != nil {
		box.Note = p.Note()
	}
	if p.Footer != nil {
		legend = p.Footer(p.Place.Width)
	}
	footer := slices.DeleteFunc([]string{legend, t.Faint.Draw(more), next}, func(part string) bool { return part == "" })
	box.Footer = strings.Join(footer, t.Faint.Draw(" · "))
	return box.Draw(lines, p.Place.Width, p.Place.Height)
}

func (p *Pane[T]) drawRows(t *theme.Theme, width, height int, focused bool) []string {
	doc := widget.Doc{Theme: t, Width: width}
	p.onLine, p.RowHeight = p.onLine[:0], 1
	switch {
	case len(p.Rows) == 0 && p.Filtered():
		doc.Text(t.Faint, "Nothing matches. Esc clears the filter.")
		return doc.Lines
	case len(p.Rows) == 0:
		doc.Text(t.Faint, p.Empty())
		return doc.Lines
	case p.Shape != nil:
		var heading string
		if heading, p.RowHeight = p.Shape(width - markWidth); heading != "" && height > 2 {
			doc.Lines, p.onLine = []string{widget.Spaces(markWidth) + t.Faint.Draw(heading)}, append(p.onLine, -1)
		}
	}
	rowWidth, room := width-markWidth, height-len(doc.Lines)
	if p.at >= 0 {
		p.top = max(min(p.top, p.at), p.firstAbove(p.at, rowWidth, room))
	}
	p.top = min(p.top, p.firstAbove(len(p.Rows)-1, rowWidth, room))
	for i := p.top; i < len(p.Rows); i++ {
		lines := p.Rows[i].Draw(rowWidth)
		lines = widget.Block(lines, rowWidth, cmp.Or(p.RowHeight, len(lines)))
		if i > p.top && len(doc.Lines)+len(lines) > height {
			return doc.Lines
		}
		for _, line := range lines {
			switch {
			case i != p.at:
				line = widget.Spaces(markWidth) + line
			case focused:
				line = t.Bar(line)
			case p.visited || p.Held != "":
				line = t.Key.Draw("▌ ") + line
			default:
				line = t.Faint.Draw("▏ ") + line
			}
			doc.Lines, p.onLine = append(doc.Lines, line), append(p.onLine, i)
		}
	}
	if p.Below != nil {
		p.Below(&doc)
	}
	return doc.Lines
}

// firstAbove returns the first row in sight when last is the last.
func (p *Pane[T]) firstAbove(last, width, room int) int {
	if p.RowHeight > 0 {
		return max(0, last-max(1, room/p.RowHeight)+1)
	}
	for i := last; i >= 0; i-- {
		if room -= len(p.Rows[i].Draw(width)); room < 0 {
			return min(i+1, last)
		}
	}
	return 0
}

// Uneven is the Shape of a pane with no heading, whose rows each take what they draw.
func Uneven(int) (string, int) { return "", 0 }
