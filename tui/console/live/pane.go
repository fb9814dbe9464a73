package live

import (
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"crosscheck/tui/theme"
	"crosscheck/tui/widget"
	"crosscheck/witness/board"
	"crosscheck/witness/record"
)

// row is one item of a pane. Only rows in sight are drawn.
type row struct {
	// key keeps the selection on its item while rows come and go.
	key string
	// text is what a filter searches.
	text func() string
	draw func(width int) []string
	open func() tea.Cmd
	// notable rows are scrolled into sight until the operator moves; the highest wins.
	notable int
	// At most one of these says what the row stands for.
	call    *board.Call
	tool    *record.ListedTool
	request *board.Request
}

// pane is a list in a box.
type pane struct {
	title string
	list  func() []row
	// empty is what an empty pane says, and note what its top edge adds. Only note is drawn already.
	empty, note func() string
	// shape returns a heading, which may be empty, and how many lines a row takes.
	shape func(width int) (heading string, rowHeight int)
	// tails keeps the last row selected until the operator moves up.
	tails bool

	filter  widget.Input
	rows    []row
	at, top int
	// held is the key of the row that the operator moved to, or "".
	held string
	// place, firstLine, rowHeight and shown are as last drawn.
	place                       widget.Rect
	firstLine, rowHeight, shown int
}

func (p *pane) reload() {
	p.rows = p.list()
	if wanted := strings.ToLower(p.filter.Text()); wanted != "" {
		p.rows = slices.DeleteFunc(p.rows, func(r row) bool { return !strings.Contains(strings.ToLower(r.text()), wanted) })
	}
	if p.held != "" {
		if i := slices.IndexFunc(p.rows, func(r row) bool { return r.key == p.held }); i >= 0 {
			p.at = i
			return
		}
	}
	p.held, p.at = "", 0
	for i, r := range p.rows {
		if p.tails || r.notable > p.rows[p.at].notable {
			p.at = i
		}
	}
}

func (p *pane) selected() row {
	if len(p.rows) == 0 {
		return row{}
	}
	return p.rows[p.at]
}

func (p *pane) move(by int) {
	p.at = max(0, min(p.at+by, len(p.rows)-1))
	p.held = p.selected().key
	if p.tails && p.at == len(p.rows)-1 {
		p.held = ""
	}
}

// rowAt returns the index of the row on a line of the view.
func (p *pane) rowAt(y int) (int, bool) {
	nth := (y - p.firstLine) / p.rowHeight
	return p.top + nth, y >= p.firstLine && nth < p.shown && p.top+nth < len(p.rows)
}

func (p *pane) draw(t *theme.Theme, border theme.Style, focused, filtering bool) []string {
	width, height := p.place.Width-widget.BoxMargin, p.place.Height-2
	var lines []string
	p.rowHeight = 1
	if p.shape != nil && len(p.rows) > 0 {
		var heading string
		if heading, p.rowHeight = p.shape(width - 2); heading != "" && height > 2 {
			lines = append(lines, "  "+t.Faint.Draw(heading))
		}
	}
	p.firstLine, p.shown = p.place.Y+1+len(lines), max(1, (height-len(lines))/p.rowHeight)
	p.top = max(0, min(max(p.at-p.shown+1, min(p.top, p.at)), len(p.rows)-p.shown))
	for i := p.top; i < min(len(p.rows), p.top+p.shown); i++ {
		mark := "  "
		if i == p.at && focused {
			mark = t.Key.Draw("▌ ")
		}
		for _, line := range widget.Block(p.rows[i].draw(width-2), width-2, p.rowHeight) {
			lines = append(lines, mark+line)
		}
	}
	if len(p.rows) == 0 {
		doc, text := widget.Doc{Theme: t, Width: width}, p.empty()
		if p.filter.Text() != "" {
			text = "Nothing matches. Esc clears the filter."
		}
		doc.Text(t.Faint, text)
		lines = doc.Lines
	}
	box := widget.Box{Title: t.Strong.Draw(p.title), Border: border, Heavy: focused}
	if focused {
		box.Title, box.Border = t.Key.Draw(p.title), t.Accent
	}
	if filtering || p.filter.Text() != "" {
		box.Title += t.Warn.Draw(" /") + p.filter.Draw(t, width/2, filtering)
	}
	if p.note != nil {
		box.Note = p.note()
	}
	if len(p.rows) > p.shown {
		box.Footer = t.Faint.Draw(fmt.Sprintf("%d–%d of %d", p.top+1, p.top+p.shown, len(p.rows)))
	}
	return box.Draw(lines, p.place.Width, p.place.Height)
}

func fixed(text string) func() string { return func() string { return text } }
