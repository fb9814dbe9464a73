package view

import (
	"crosscheck/tui/widget"
	"crosscheck/witness/escape"
)

// Pager is an overlay of text that scrolls.
type Pager struct {
	c      *Context
	title  string
	write  func(*widget.Doc)
	doc    *widget.Doc
	seq    int64
	scroll widget.Scroll
	// Live has the text written again whenever the board changes.
	Live bool
	// Keys, which may be nil, gives further keys.
	Keys func() []Action
}

// Page opens a pager on what write writes.
func (c *Context) Page(title string, write func(*widget.Doc)) *Pager {
	pager := &Pager{c: c, title: title, write: write}
	c.Push(pager)
	return pager
}

// Rewrite has the text written again before it is next drawn.
func (p *Pager) Rewrite() { p.doc = nil }

// Actions implements Layer.
func (p *Pager) Actions() []Action {
	actions := Moves(p.scroll.By, p.scroll.Page(), true)
	actions[0].Label, actions[0].Hint = "j/k", "scroll"
	if p.Keys != nil {
		actions = append(actions, p.Keys()...)
	}
	return append(actions, Action{Keys: []string{"esc", "enter", "q", "?"}, Label: "Esc", Hint: "close", Run: Now(func() { p.c.Close(p) })})
}

// Draw implements Layer.
func (p *Pager) Draw(width, height int) []string {
	t := p.c.Theme
	width = OverlayWidth(width, 110)
	if p.doc == nil || p.doc.Width != width-widget.BoxMargin || p.Live && p.seq != p.c.Board.Seq {
		p.doc, p.seq = &widget.Doc{Theme: t, Width: width - widget.BoxMargin}, p.c.Board.Seq
		p.write(p.doc)
	}
	lines := p.scroll.Window(p.doc.Lines, height-2)
	box := widget.Box{Title: t.Strong.Draw(escape.Line(p.title)), Footer: p.scroll.More(), Border: t.Accent, Heavy: true}
	return box.Draw(lines, width, len(lines)+2)
}
