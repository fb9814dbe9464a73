package view

import (
	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/widget"
	"crosscheck/witness/escape"
)

// OverlayWidth is how wide an overlay that would like to be that wide is drawn.
func OverlayWidth(available, wanted int) int {
	// A sliver of the view on each side is only noise.
	if available < wanted+8 {
		return available
	}
	return wanted
}

type confirmation struct {
	c           *Context
	title, text string
	yes         func() tea.Cmd
}

// Confirm asks a question that y answers with yes.
func (c *Context) Confirm(title, text string, yes func() tea.Cmd) Overlay {
	question := &confirmation{c, title, text, yes}
	c.Push(question)
	return question
}

func (q *confirmation) Actions() []Action {
	return []Action{
		{Keys: []string{"y", "Y"}, Hint: "yes", Run: func() tea.Cmd { q.c.Close(q); return q.yes() }},
		{Keys: []string{"n", "N", "esc", "q"}, Hint: "no", Run: Now(func() { q.c.Close(q) })},
	}
}

func (q *confirmation) Guidance() string { return "press y to go ahead, or n" }

func (q *confirmation) Draw(width, height int) []string {
	t := q.c.Theme
	width = OverlayWidth(width, 60)
	doc := widget.Doc{Theme: t, Width: width - widget.BoxMargin}
	doc.Text(t.Plain, q.text)
	doc.Lines = append(doc.Lines, "", t.Key.Draw("y")+" yes   "+t.Key.Draw("n")+" no")
	return widget.Box{Title: t.Strong.Draw(escape.Line(q.title)), Border: t.Warn, Heavy: true}.Draw(doc.Lines,
		width, min(height, len(doc.Lines)+2))
}

// Row draws a line of an overlay's list in width cells, as a bar if it is selected.
func (c *Context) Row(line string, width int, selected bool) string {
	if selected {
		return c.Theme.Bar(widget.Fit(line, width-2))
	}
	return "  " + line
}
