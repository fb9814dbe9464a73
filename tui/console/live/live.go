// Package live is the console's first view: the calls, the observed state, the page's tools and the findings of one
// session, and the waiting requests of all. Start with New.
package live

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/list"
	"crosscheck/tui/console/view"
	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/record"
)

// subject is what a row stands for. At most one field is set.
type subject struct {
	call    *board.Call
	tool    *record.ListedTool
	request *board.Request
}

type (
	pane = list.Pane[subject]
	row  = list.Row[subject]
)

type live struct {
	*view.Context
	list.Group[subject]
	calls, waiting, state, tools, findings *pane

	// loaded is what the panes' rows were made from.
	loaded source
	// contradicted is the latest call whose word was wrong, or nil.
	contradicted *board.Call
	banner       widget.Rect
	age          list.Age
	searched     map[callVersion]string
}

type source struct {
	session string
	seq     int64
}

// New returns the live view.
func New(c *view.Context) view.View {
	l := &live{Context: c, loaded: source{seq: -1}, searched: map[callVersion]string{}}
	l.calls, l.waiting, l.state, l.tools, l.findings = l.callsPane(), l.waitingPane(), l.statePane(),
		l.toolsPane(), l.findingsPane()
	l.Console, l.Panes, l.Focus = c, l.panes, l.calls
	l.Detail.Title, l.Detail.Of = "Selected call", l.calls
	l.Detail.Note = func() string { return widget.Cell(l.calls.Selected().Title, l.Detail.Place.Width/2) }
	l.Detail.Blank = func(doc *widget.Doc) { doc.Text(l.Theme.Faint, "A call's arguments, reply and effects show here.") }
	// The state goes back to showing what changed.
	l.Refocused = func() { l.state.Held = "" }
	return l
}

func (l *live) Title() string { return "Live" }

// panes lists those on offer, in the order that Tab visits them.
func (l *live) panes() []*pane {
	if len(l.Board.Requests) == 0 {
		return []*pane{l.calls, l.state, l.tools, l.findings}
	}
	return []*pane{l.calls, l.waiting, l.state, l.tools, l.findings}
}

// load brings the rows up to date with the board.
func (l *live) load() {
	now := source{l.Session, l.Board.Seq}
	if l.loaded == now {
		return
	}
	l.loaded, l.contradicted = now, nil
	for _, call := range slices.Backward(l.Run().Calls) {
		if _, found := call.Contradiction(); found {
			l.contradicted = call
			break
		}
	}
	l.Reload()
}

// Fetch implements view.Fetcher, to keep the state's age true.
func (l *live) Fetch(bool) tea.Cmd { return l.age.Wake(l.Context, l.Run().StateRead) }

func (l *live) Ticking() bool {
	return len(l.Board.Requests) > 0 || slices.ContainsFunc(l.Run().Calls, func(c *board.Call) bool {
		return c.Status == witness.StatusRunning
	})
}

func (l *live) Actions() []view.Action {
	l.load()
	return l.Keys(append(l.operatorActions(), view.Action{Keys: []string{"f"}, Help: "open the latest false success",
		Disabled: view.Unless(l.contradicted != nil, "no tool's word was wrong"), Run: func() tea.Cmd {
			return l.openCall(l.contradicted)
		}}))
}

func (l *live) Mouse(event tea.Mouse) tea.Cmd {
	l.load()
	if event.Button == tea.MouseLeft && l.contradicted != nil && l.banner.Holds(event.X, event.Y) {
		return l.openCall(l.contradicted)
	}
	return l.Group.Mouse(event)
}
