// Package live is the console's first view: the calls, the observed state, the page's tools, the findings and
// the waiting requests of one session.
package live

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"crosscheck/tui/console/view"
	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/board"
)

type live struct {
	*view.Context
	calls, waiting, state, tools, findings *pane

	focus     *pane
	zoomed    bool
	filtering bool
	// loaded is what the panes' rows were made from.
	loaded source
	// contradicted is the latest call whose word was wrong, or nil.
	contradicted *board.Call
	banner       widget.Rect
	preview      preview
	searched     map[callVersion]string
}

type source struct {
	session string
	seq     int64
}

// New returns the live view.
func New(c *view.Context) view.View {
	l := &live{Context: c, loaded: source{seq: -1}, searched: map[callVersion]string{}}
	l.calls, l.waiting, l.state, l.tools, l.findings = l.callsPane(), l.waitingPane(), l.statePane(), l.toolsPane(), l.findingsPane()
	l.focus = l.calls
	return l
}

func (l *live) Title() string { return "Live" }

// panes lists those on offer, in the order that Tab visits them.
func (l *live) panes() []*pane {
	if len(l.Requests()) == 0 {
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
	for _, p := range l.panes() {
		p.reload()
	}
	if !slices.Contains(l.panes(), l.focus) {
		l.focus = l.calls
	}
}

func (l *live) Ticking() bool {
	return len(l.Requests()) > 0 || slices.ContainsFunc(l.Run().Calls, func(c *board.Call) bool { return c.Status == witness.StatusRunning })
}

func (l *live) Typing() bool { return l.filtering }

func (l *live) Type(key tea.KeyMsg) tea.Cmd {
	l.focus.filter.Type(key)
	l.focus.reload()
	return nil
}

func (l *live) Actions() []view.Action {
	l.load()
	focus := l.focus
	unfilter := view.Action{Keys: []string{"esc"}, Label: "Esc", Run: view.Now(func() {
		l.filtering, l.zoomed = false, l.zoomed && (l.filtering || focus.filter.Text() != "")
		focus.filter.Set("")
		focus.reload()
	})}
	if l.filtering || focus.filter.Text() != "" {
		unfilter.Hint = "clear filter"
	}
	if l.filtering {
		keep := view.Action{Keys: []string{"enter"}, Label: "Enter", Hint: "keep filter", InBurst: true, Run: view.Now(func() { l.filtering = false })}
		return append(view.Moves(focus.move, focus.shown, false), keep, unfilter)
	}
	open := focus.selected().open
	return slices.Concat([]view.Action{
		unfilter,
		{Keys: []string{"enter"}, Label: "Enter", Hint: "detail", Help: "open the selected row", Disabled: view.Unless(open != nil, "nothing is selected"), Run: open},
		{Keys: []string{"tab"}, Label: "Tab", Hint: "pane", Help: "go to the next pane; Shift+Tab goes back", Run: view.Now(func() { l.cycle(1) })},
		{Keys: []string{"shift+tab"}, Run: view.Now(func() { l.cycle(-1) })},
	}, l.operatorActions(), []view.Action{
		{Keys: []string{"f"}, Help: "open the latest false success", Disabled: view.Unless(l.contradicted != nil, "no tool's word was wrong"),
			Run: func() tea.Cmd { return l.openCall(l.contradicted) }},
		{Keys: []string{"/"}, Hint: "filter", Help: "filter the pane; Esc clears", InBurst: true, Run: view.Now(func() { l.filtering = true })},
		{Keys: []string{"z"}, Hint: "zoom", Help: "give the pane the whole screen, or take it back", Run: view.Now(func() { l.zoomed = !l.zoomed })},
	}, view.Moves(focus.move, focus.shown, true))
}

func (l *live) cycle(by int) {
	panes := l.panes()
	l.focusOn(panes[(slices.Index(panes, l.focus)+by+len(panes))%len(panes)])
}

func (l *live) focusOn(p *pane) {
	if p != l.focus {
		// The state goes back to showing what changed.
		l.state.held = ""
		l.focus, l.filtering = p, false
	}
}

func (l *live) Mouse(event tea.MouseMsg) tea.Cmd {
	l.load()
	if event.Button == tea.MouseButtonLeft && l.contradicted != nil && l.banner.Holds(event.X, event.Y) {
		return l.openCall(l.contradicted)
	}
	panes := l.panes()
	under := slices.IndexFunc(panes, func(p *pane) bool { return p.place.Holds(event.X, event.Y) })
	if under < 0 {
		return nil
	}
	p := panes[under]
	hadFocus := l.focus == p
	l.focusOn(p)
	switch i, onRow := p.rowAt(event.Y); {
	case event.Button == tea.MouseButtonWheelUp:
		p.move(-1)
	case event.Button == tea.MouseButtonWheelDown:
		p.move(1)
	case event.Button != tea.MouseButtonLeft || !onRow:
	case hadFocus && i == p.at:
		return p.selected().open()
	default:
		p.move(i - p.at)
	}
	return nil
}
