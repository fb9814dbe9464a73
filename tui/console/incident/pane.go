package incident

import (
	"strings"

	"crosscheck/tui/theme"
	"crosscheck/tui/widget"
	"crosscheck/witness/board"
)

// page is a pane's text as it is being written.
type page struct {
	*widget.Doc
	// whole asks for nothing to be cut.
	whole bool
	// height is the room that the pane has, or 0 where the text decides.
	height int
	// forks says which fork each line stands for.
	forks map[int]*board.Fork
}

// line adds a line that is already drawn.
func (p *page) line(drawn string) { p.Lines = append(p.Lines, widget.Clip(drawn, p.Width)) }

// brief adds untrusted text after a drawn lead: on one line, unless the whole is asked for.
func (p *page) brief(lead string, style theme.Style, text string) {
	if p.whole {
		p.Item(lead, style, text)
	} else {
		p.line(lead + style.Draw(widget.Cell(text, p.Width-widget.Width(lead))))
	}
}

// about has the lines that write adds stand for a fork.
func (p *page) about(fork *board.Fork, write func()) {
	if p.forks == nil {
		p.forks = map[int]*board.Fork{}
	}
	from := len(p.Lines)
	write()
	for i := from; i < len(p.Lines); i++ {
		p.forks[i] = fork
	}
}

// pane is text in a box.
type pane struct {
	title string
	write func(*page)
	// note and footer, which may be nil, return drawn text for the box's edges.
	note   func() string
	footer func(width int) string
	// move, if set, takes the place of scrolling.
	move func(by int)

	scroll widget.Scroll
	// place and forks are as last drawn.
	place widget.Rect
	forks map[int]*board.Fork
}

func (p *pane) moveBy(by int) {
	if p.move != nil {
		p.move(by)
	} else {
		p.scroll.By(by)
	}
}

func (p *pane) forkAt(y int) *board.Fork { return p.forks[y-p.place.Y-1+p.scroll.Top()] }

func (v *incident) written(p *pane, width, height int) *page {
	text := &page{Doc: &widget.Doc{Theme: v.Theme, Width: width - widget.BoxMargin}, height: height}
	p.write(text)
	return text
}

// wants is the height at which a pane of that width shows all its text.
func (v *incident) wants(p *pane, width int) int { return len(v.written(p, width, 0).Lines) + 2 }

func (v *incident) drawPane(p *pane) []string {
	t, width, height := v.Theme, p.place.Width, p.place.Height
	text := v.written(p, width, height-2)
	p.forks = text.forks
	p.scroll.Window(text.Lines, height-2)
	if selected := v.selected(); selected != nil {
		for i := len(text.Lines) - 1; i >= 0; i-- {
			if text.forks[i] == selected {
				// The line above may be the table's heading.
				p.scroll.Reveal(i-1, i+1)
			}
		}
	}
	lines := p.scroll.Window(text.Lines, height-2)
	box := widget.Box{Title: t.Strong.Draw(p.title), Border: t.Faint}
	if p == v.focus {
		box.Title, box.Border, box.Heavy = t.Key.Draw(p.title), t.Accent, true
	}
	if p.note != nil {
		box.Note = p.note()
	}
	var footer []string
	if p.footer != nil && p.footer(width) != "" {
		footer = append(footer, p.footer(width))
	}
	if more := p.scroll.More(); more != "" {
		footer = append(footer, t.Faint.Draw(more))
	}
	if next := v.neighbour(1); p == v.focus && next.place.Height == 0 && p != v.charts {
		footer = append(footer, t.Key.Draw("Tab")+" "+t.Faint.Draw(next.title))
	}
	box.Footer = strings.Join(footer, t.Faint.Draw(" · "))
	return box.Draw(lines, width, height)
}
