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
	"crosscheck/witness/board"
)

// actions lists the keys that are bound now.
func (m *model) actions() []view.Action { return m.permitted(m.offered()) }

// permitted takes from a viewer the keys that act.
func (m *model) permitted(actions []view.Action) []view.Action {
	return slices.DeleteFunc(actions, func(a view.Action) bool { return a.Acts && m.Controls == nil })
}

// offered lists the keys before those that act are taken from a viewer.
func (m *model) offered() []view.Action {
	actions := m.top().Actions()
	if m.typist() == nil && !m.quitting() {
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
	return view.Action{Keys: []string{"a"}, Hint: "review", Help: "open the oldest waiting request, or the pane's own",
		Acts: true, InBurst: true,
		Disabled: view.Unless(request != nil, "no request is waiting"),
		Run:      func() tea.Cmd { return approval.Open(m.Context, request) }}
}

// consoleActions are the keys that work on every tab.
func (m *model) consoleActions() []view.Action {
	return slices.Concat(m.replayActions(), m.tabActions(), m.sessionActions(), m.exportActions(), m.ownActions())
}

func (m *model) tabActions() []view.Action {
	var actions []view.Action
	for i, v := range m.views {
		actions = append(actions,
			view.Action{Keys: []string{strconv.Itoa(i + 1)}, Help: "show " + v.Title(), Run: view.Now(func() { m.shown = v })})
	}
	for _, v := range m.views {
		if other, has := v.(view.Everywhere); has && v != m.shown {
			actions = append(actions, other.ActionsEverywhere()...)
		}
	}
	return actions
}

func (m *model) ownActions() []view.Action {
	// On a narrow screen the tab's own hints need the room.
	const roomy = 100
	return []view.Action{
		{Keys: []string{":"}, Hint: view.Unless(m.width < roomy, "actions"), Help: "find any action of any tab, and do it",
			Run: view.Now(m.palette)},
		{Keys: []string{"?"}, Hint: "help", Help: "list the keys", Run: view.Now(m.help)},
		{Keys: []string{"q"}, Hint: "quit", Help: "quit; Ctrl+C does so anywhere", Run: m.askToQuit},
	}
}

func (m *model) key(pressed tea.KeyPressMsg) tea.Cmd {
	typist, bound := m.typist(), func(a view.Action) bool { return key.Matches(pressed, a.Binding()) }
	switch {
	case pressed.String() == "ctrl+c", m.tooSmall() && len(m.Overlays) == 0 && pressed.String() == "q":
		return m.askToQuit()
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
	case event.Button == tea.MouseLeft && event.Y == m.height-1:
		return m.clickHint(event.X)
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
