// Package list is what every tab is made of: panes of rows or of text, and the focus, filter, search, copying, zoom and
// mouse among them. Start with a Pane of Rows, and put the tab's panes in a Group.
package list

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/view"
	"crosscheck/tui/theme"
	"crosscheck/tui/widget"
)

// Row is one item of a pane. Only rows in sight are drawn.
type Row[T any] struct {
	// Key keeps the selection on its item while rows come and go. ID, which may be empty, is what a person calls it.
	Key, ID string
	// Text is the row in words, uncut and not yet escaped. A filter searches it, and it is what is copied.
	Text func() string
	Draw func(width int) []string
	// Title and Describe give the row's detail, which Enter opens and which follows the row as it changes.
	Title    string
	Describe func(*widget.Doc)
	// Open, which may be nil, takes the place of that.
	Open func() tea.Cmd
	// Clips, which may be nil, gives further things to copy.
	Clips func() []view.Clip
	// Notable rows are scrolled into sight until the operator moves; the highest wins.
	Notable int
	// Item is what the row stands for.
	Item T
}

// Pane is a box with a list in it, or a text.
type Pane[T any] struct {
	Title string
	// Note, which may be nil, is what the top edge adds, and Footer what the bottom edge does. Both are drawn already.
	Note   func() string
	Footer func(width int) string
	// Border counts while the pane has no focus. The zero one is faint.
	Border *theme.Style

	List func() []Row[T]
	// Empty is what a list with no rows says.
	Empty func() string
	// Shape returns a heading, which may be empty, and how many lines a row takes. With 0, each takes what it draws.
	Shape func(width int) (heading string, rowHeight int)
	// Below, which may be nil, writes into the room that the rows leave.
	Below func(*widget.Doc)
	// Tails keeps the last row selected until the operator moves away from it, and Heads the first.
	Tails, Heads bool
	// Chosen and Choose, which may be nil, leave the selection to the view, for panes that share one. They go by key.
	Chosen func() string
	Choose func(key string)

	// Write, in place of List, makes the pane a text. The height is the room that it has, or 0 on a page of its own.
	Write func(doc *widget.Doc, height int)
	// Step, which may be nil, takes the place of scrolling the text.
	Step func(by int)

	Rows []Row[T]
	// Held is the key of the row that the operator moved to, or "".
	Held string
	// Place is where the view has put the pane, and RowHeight is as last drawn.
	Place     widget.Rect
	RowHeight int

	// text has a list's filter too.
	text view.Reader
	// at is the selected row, which may be none, and top the first in sight. listed counts the rows before the filter.
	at, top, listed int
	// onLine is the row on each line inside the border, or -1, and textHeight the text's room. Both are as last drawn.
	onLine     []int
	textHeight int
	// visited says that the pane has had the focus.
	visited bool
}

// Reload lists the rows again. The selection stays on its item, and the rows in sight stay where they are.
func (p *Pane[T]) Reload() {
	if p.List == nil {
		p.text.Rewrite()
		return
	}
	before, selected := p.Rows, p.Selected().Key
	p.Rows = p.List()
	if p.listed = len(p.Rows); p.Filtered() {
		p.Rows = slices.DeleteFunc(p.Rows, func(r Row[T]) bool { return !p.text.Query.Matches(r.Text()) })
	}
	if p.Chosen != nil {
		p.Held = p.Chosen()
	}
	if p.Held == "" {
		p.selectNotable()
		return
	}
	index := make(map[string]int, len(p.Rows))
	for i, r := range slices.Backward(p.Rows) {
		index[r.Key] = i
	}
	p.top = max(0, survivor(before, p.top, index))
	at, found := index[p.Held]
	switch next := survivor(before, p.at, index); {
	case found:
		p.at = at
	case p.Chosen != nil:
		p.at = -1
	case next >= 0 && selected == p.Held:
		p.at, p.Held = next, p.Rows[next].Key
	default:
		p.selectNotable()
	}
}

// survivor returns the new index of the row that was at from, or else of the next that is left, or else of the last
// before it. With none left it is -1.
func survivor[T any](before []Row[T], from int, index map[string]int) int {
	found := -1
	for i, r := range before {
		if now, left := index[r.Key]; left {
			if found = now; i >= from {
				break
			}
		}
	}
	return found
}

func (p *Pane[T]) selectNotable() {
	p.Held, p.at = "", 0
	if p.Chosen != nil {
		p.at = -1
		return
	}
	for i, r := range p.Rows {
		if p.Tails || r.Notable > p.Rows[p.at].Notable {
			p.at = i
		}
	}
}

// Filtered reports whether a filter or a search is on.
func (p *Pane[T]) Filtered() bool { return !p.text.Query.Empty() }

// refilter keeps the selection if it still matches. If not, it starts afresh.
func (p *Pane[T]) refilter() {
	p.Rows = nil
	if p.Reload(); p.at < 0 {
		p.Move(0)
	}
}

// Selected returns the selected row, or the zero one.
func (p *Pane[T]) Selected() Row[T] {
	if p.at < 0 || p.at >= len(p.Rows) {
		return Row[T]{}
	}
	return p.Rows[p.at]
}

// Move moves the selection, or scrolls the text, as far as it goes.
func (p *Pane[T]) Move(by int) {
	switch {
	case p.Step != nil:
		p.Step(by)
	case p.List == nil:
		p.text.Scroll.By(by)
	case len(p.Rows) > 0:
		p.at = max(0, min(p.at+by, len(p.Rows)-1))
		if p.Held = p.Selected().Key; p.Choose != nil {
			p.Choose(p.Held)
		}
		if p.Tails && p.at == len(p.Rows)-1 || p.Heads && p.at == 0 {
			p.Held = ""
		}
	}
}

// page is how far a page key moves.
func (p *Pane[T]) page() int {
	if p.List == nil || len(p.onLine) == 0 {
		return p.text.Scroll.Page()
	}
	return max(1, slices.Max(p.onLine)-p.top+1)
}

// Fixed is an Empty or a Note that never changes.
func Fixed(text string) func() string { return func() string { return text } }
