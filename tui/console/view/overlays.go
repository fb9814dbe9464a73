package view

import (
	"strings"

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
func (c *Context) Confirm(title, text string, yes func() tea.Cmd) {
	c.Push(&confirmation{c, title, text, yes})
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
	return widget.Box{Title: t.Strong.Draw(escape.Line(q.title)), Border: t.Warn, Heavy: true}.Draw(doc.Lines, width, min(height, len(doc.Lines)+2))
}

// Choice is one line of a picker. Its text is not yet escaped.
type Choice struct {
	Name, About string
	Pick        func() tea.Cmd
}

type picker struct {
	c       *Context
	title   string
	choices []Choice
	filter  widget.Input
	at      int
}

// Pick opens a list that typing narrows.
func (c *Context) Pick(title string, choices []Choice) {
	c.Push(&picker{c: c, title: title, choices: choices})
}

func (p *picker) matches() []Choice {
	var matches []Choice
	for _, choice := range p.choices {
		if strings.Contains(strings.ToLower(choice.Name), strings.ToLower(p.filter.Text())) {
			matches = append(matches, choice)
		}
	}
	return matches
}

func (p *picker) Actions() []Action {
	matches := p.matches()
	actions := Moves(func(by int) { p.at = max(0, min(p.at+by, len(matches)-1)) }, 10, false)
	actions[0].Label, actions[0].Hint = "↑↓", "choose"
	return append(actions,
		Action{Keys: []string{"enter"}, Label: "Enter", Hint: "pick", InBurst: true, Disabled: Unless(len(matches) > 0, "nothing matches"),
			Run: func() tea.Cmd { p.c.Close(p); return matches[p.at].Pick() }},
		Action{Keys: []string{"esc"}, Label: "Esc", Hint: "close", Run: Now(func() { p.c.Close(p) })})
}

func (p *picker) Guidance() string { return "pick one and press Enter, or press Esc" }

func (p *picker) Typing() bool { return true }

func (p *picker) Type(key tea.Msg) tea.Cmd {
	p.filter.Type(key)
	p.at = 0
	return nil
}

func (p *picker) Draw(width, height int) []string {
	t, matches := p.c.Theme, p.matches()
	width, height = OverlayWidth(width, 90), min(height, len(p.choices)+4)
	lines := []string{t.Faint.Draw("type to narrow: ") + p.filter.Draw(t, width/2, true), ""}
	top := max(0, p.at-(height-4)+1)
	for i := top; i < min(len(matches), top+height-4); i++ {
		mark, style := "  ", t.Plain
		if i == p.at {
			mark, style = t.Key.Draw("▸ "), t.Key
		}
		lines = append(lines, mark+style.Draw(widget.Fit(escape.Line(matches[i].Name), 28))+" "+t.Faint.Draw(escape.Line(escape.Clip(matches[i].About, width))))
	}
	return widget.Box{Title: t.Strong.Draw(escape.Line(p.title)), Border: t.Accent, Heavy: true}.Draw(lines, width, height)
}
