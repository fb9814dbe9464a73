package console

import (
	"cmp"
	"slices"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/view"
	"crosscheck/tui/widget"
)

// keyGroup is a heading of the help and of the palette.
type keyGroup struct {
	title string
	// tab is nil if the keys work on every tab.
	tab view.View
	// list gives the keys as they stand when it is called.
	list func() []view.Action
}

// groups has the keys that work on the tab on show, but for those that move.
func (m *model) groups() []keyGroup {
	return []keyGroup{
		{"Requests", nil, func() []view.Action { return []view.Action{m.reviewAction()} }},
		tabGroup(m.shown),
		{"Playback", nil, m.replayActions},
		{"Tabs", nil, m.tabActions},
		{"Sessions", nil, func() []view.Action { return append(m.sessionActions(), m.exportActions()...) }},
		{"Console", nil, m.ownActions},
	}
}

func tabGroup(v view.View) keyGroup {
	return keyGroup{v.Title(), v, func() []view.Action {
		return slices.DeleteFunc(v.Actions(), func(a view.Action) bool { return a.Moves })
	}}
}

// described lists the keys of a group that have words, and that this operator may use.
func (m *model) described(group keyGroup) []view.Action {
	return slices.DeleteFunc(m.permitted(group.list()), func(a view.Action) bool { return a.Help == "" })
}

func (m *model) help() {
	const keyWidth = 12
	t, shown := m.Theme, m.shown
	moving := keyGroup{"Moving", shown, func() []view.Action {
		return slices.DeleteFunc(shown.Actions(), func(a view.Action) bool { return !a.Moves })
	}}
	groups := append(m.groups(), moving)
	m.Page("Keys", func(doc *widget.Doc) {
		for _, group := range groups {
			for i, action := range m.described(group) {
				if i == 0 {
					doc.Gap()
					doc.Text(t.Strong, group.title)
				}
				if lead := t.Key.Draw(widget.Fit(action.Name(), keyWidth)); action.Disabled != "" {
					doc.Item(lead, t.Faint, action.Help+" ("+action.Disabled+")")
				} else {
					doc.Item(lead, t.Plain, action.Help)
				}
			}
		}
		doc.Item(t.Key.Draw(widget.Fit("mouse", keyWidth)), t.Plain,
			"a click selects a row, a tab or a hint; a second opens the row; the wheel scrolls")
	})
}

// palette offers every action of every tab, those that work first. One that several tabs share is that of the first.
func (m *model) palette() {
	groups := m.groups()
	for _, v := range m.views {
		if v != m.shown {
			groups = append(groups, tabGroup(v))
		}
	}
	var choices []view.Choice
	for _, group := range groups {
		for _, action := range m.described(group) {
			if !slices.ContainsFunc(choices, func(c view.Choice) bool {
				return c.Name == action.Help && c.Key == action.Name()
			}) {
				choices = append(choices,
					view.Choice{Group: group.title, Key: action.Name(), Name: action.Help, Disabled: action.Disabled,
						Pick: func() tea.Cmd { return m.runFromPalette(group, action) }})
			}
		}
	}
	slices.SortStableFunc(choices, func(a, b view.Choice) int {
		return cmp.Compare(min(1, len(a.Disabled)), min(1, len(b.Disabled)))
	})
	m.Pick("Actions", choices).NoBurst = true
}

// runFromPalette looks the action up again, since the board may have changed while the palette was open.
func (m *model) runFromPalette(group keyGroup, picked view.Action) tea.Cmd {
	m.shown = cmp.Or(group.tab, m.shown)
	for _, action := range m.described(group) {
		if action.Help == picked.Help && action.Name() == picked.Name() {
			return m.run(action)
		}
	}
	m.Say(picked.Name() + ": that is no longer on offer")
	return nil
}
