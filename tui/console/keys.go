package console

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/approval"
	"crosscheck/tui/console/view"
	"crosscheck/tui/widget"
	"crosscheck/witness/board"
)

// actions lists the keys that are bound now.
func (m *model) actions() []view.Action {
	return slices.DeleteFunc(m.offered(), func(a view.Action) bool { return a.Acts && m.Controls == nil })
}

// offered lists the keys before those that act are taken from a viewer.
func (m *model) offered() []view.Action {
	actions := m.top().Actions()
	if m.typist() == nil {
		actions = slices.DeleteFunc(actions, m.hidesPause)
		actions = slices.Insert(actions, 0, m.reviewAction())
		if len(m.Overlays) == 0 {
			actions = append(actions, m.consoleActions()...)
		}
	}
	return actions
}

// request is the one that a opens: that of the pane on show, or else the oldest. It is nil if none waits.
func (m *model) request() *board.Request {
	if len(m.Board.Requests) == 0 {
		return nil
	}
	if pane, has := m.shown.(view.Requester); has {
		return cmp.Or(pane.Request(), m.Board.Requests[0])
	}
	return m.Board.Requests[0]
}

func (m *model) reviewAction() view.Action {
	request := m.request()
	return view.Action{Keys: []string{"a"}, Hint: "review", Help: "open the oldest waiting request, or the pane's own", Acts: true, InBurst: true,
		Disabled: view.Unless(request != nil, "no request is waiting"),
		Run:      func() tea.Cmd { return approval.Open(m.Context, request) }}
}

func (m *model) consoleActions() []view.Action {
	var actions []view.Action
	for i, v := range m.views {
		actions = append(actions, view.Action{Keys: []string{strconv.Itoa(i + 1)}, Help: "show " + v.Title(), Run: view.Now(func() { m.shown = v })})
	}
	for _, v := range m.views {
		if other, has := v.(view.Everywhere); has && v != m.shown {
			actions = append(actions, other.ActionsEverywhere()...)
		}
	}
	return append(slices.Concat(m.replayActions(), actions, m.sessionActions(), m.takeHomeActions()),
		view.Action{Keys: []string{"?"}, Hint: "help", Help: "list the keys", Run: view.Now(m.help)},
		view.Action{Keys: []string{"q"}, Hint: "quit", Help: "quit; Ctrl+C does so anywhere", Run: func() tea.Cmd { return tea.Quit }})
}

func (m *model) help() {
	actions, t := m.actions(), m.Theme
	m.Page("Keys", func(doc *widget.Doc) {
		for _, action := range actions {
			switch lead := t.Key.Draw(widget.Fit(action.Name(), 12)); {
			case action.Help == "":
			case action.Disabled != "":
				doc.Item(lead, t.Faint, action.Help+" ("+action.Disabled+")")
			default:
				doc.Item(lead, t.Plain, action.Help)
			}
		}
		doc.Item(t.Key.Draw(widget.Fit("mouse", 12)), t.Plain, "click selects, a second click opens, the wheel scrolls")
	})
}

func (m *model) key(pressed tea.KeyPressMsg) tea.Cmd {
	typist, bound := m.typist(), func(a view.Action) bool { return key.Matches(pressed, a.Binding()) }
	switch {
	case pressed.String() == "ctrl+c", m.tooSmall() && len(m.Overlays) == 0 && pressed.String() == "q":
		return tea.Quit
	case m.tooSmall():
		return nil
	case typist != nil && strings.TrimSpace(pressed.Text) != "":
		return typist.Type(pressed)
	}
	actions := m.actions()
	switch i := slices.IndexFunc(actions, bound); {
	case i >= 0:
		return m.run(actions[i])
	case typist != nil:
		return typist.Type(pressed)
	case m.replay == nil && slices.ContainsFunc(m.offered(), bound):
		m.Say(pressed.String() + ": you can only view; that takes an approver")
	}
	return nil
}

func (m *model) run(action view.Action) tea.Cmd {
	switch {
	case m.Burst && !action.InBurst:
		return nil
	case action.Disabled != "":
		m.Say(action.Name() + ": " + action.Disabled)
		return nil
	default:
		m.Status = view.Status{}
		return action.Run()
	}
}

func (m *model) mouse(event tea.Mouse) tea.Cmd {
	switch {
	case m.tooSmall():
		return nil
	case len(m.Overlays) == 0 && event.Y < m.headerHeight():
		m.clickTab(event)
		return nil
	case !m.inDialog() && m.replay.seekTo(event):
		return nil
	case len(m.Overlays) == 0:
		event.Y -= m.headerHeight()
		return m.shown.Mouse(event)
	case event.Button == tea.MouseWheelUp:
		return m.key(tea.KeyPressMsg{Code: tea.KeyUp})
	case event.Button == tea.MouseWheelDown:
		return m.key(tea.KeyPressMsg{Code: tea.KeyDown})
	default:
		return nil
	}
}
