package view

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/widget"
	"crosscheck/witness/escape"
)

// Pager is an overlay of text that scrolls, and can be searched and copied.
type Pager struct {
	c     *Context
	title string
	write func(*widget.Doc)
	text  Reader
	seq   int64
	// Live has the text written again whenever the board changes.
	Live bool
	// Keys and Clips, which may be nil, give further keys and further things to copy.
	Keys  func() []Action
	Clips func() []Clip
}

// Page opens a pager on what write writes.
func (c *Context) Page(title string, write func(*widget.Doc)) *Pager {
	pager := &Pager{c: c, title: title, write: write}
	c.Push(pager)
	return pager
}

// Rewrite has the text written again before it is next drawn.
func (p *Pager) Rewrite() { p.text.Rewrite() }

// Typing implements Typist.
func (p *Pager) Typing() bool { return p.text.Typing }

// Type implements Typist.
func (p *Pager) Type(key tea.Msg) tea.Cmd {
	p.text.Type(key)
	return nil
}

// Actions implements Layer.
func (p *Pager) Actions() []Action {
	moves := Moves(p.text.Scroll.By, p.text.Scroll.Page(), !p.Typing())
	if p.Typing() {
		return append(moves, p.text.SearchKeys()...)
	}
	moves[0].Label, moves[0].Hint = "j/k", "scroll"
	var own []Action
	if p.Keys != nil {
		own = p.Keys()
	}
	leave := Action{Keys: []string{"esc", "enter", "q", "?"}, Label: "Esc", Hint: "close", Run: Now(func() { p.c.Close(p) })}
	if p.text.On() {
		leave.Keys, leave.Label = leave.Keys[1:], "q"
	}
	return slices.Concat(moves, p.text.SearchKeys(), own, []Action{p.c.CopyKey(p.clips), leave})
}

func (p *Pager) clips() []Clip {
	if p.Clips == nil {
		return p.text.Clips()
	}
	return append(p.text.Clips(), p.Clips()...)
}

// Draw implements Layer.
func (p *Pager) Draw(width, height int) []string {
	t := p.c.Theme
	width = OverlayWidth(width, 110)
	if p.Live && p.seq != p.c.Board.Seq {
		p.seq = p.c.Board.Seq
		p.Rewrite()
	}
	lines := p.text.Window(t, width-widget.BoxMargin, height-2, p.write)
	title := t.Strong.Draw(escape.Line(p.title))
	if p.text.On() {
		title = widget.Clip(title, width/3) + p.text.Draw(t, width/3)
	}
	box := widget.Box{Title: title, Note: p.text.Tally(t), Footer: p.text.Scroll.More(), Border: t.Accent, Heavy: true}
	return box.Draw(lines, width, len(lines)+2)
}
