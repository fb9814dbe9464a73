package console

import (
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/widget"
)

// What a tab and the rest of the header take, roughly. The header's height goes by these, so that it never jumps.
const tabWidth, restOfHeader = 10, 90

// headerHeight is two where the tabs need a line of their own.
func (m *model) headerHeight() int {
	if m.width < len(m.views)*tabWidth+restOfHeader {
		return 2
	}
	return 1
}

// tabs draws each tab. Where the titles do not fit, the last ones give way, and leave their numbers.
func (m *model) tabs() []string {
	tabs := make([]string, len(m.views))
	for i, v := range m.views {
		if tab := strconv.Itoa(i+1) + " " + v.Title(); v == m.shown {
			tabs[i] = " " + m.Theme.Key.Draw("["+tab+"]")
		} else {
			tabs[i] = " " + m.Theme.Accent.Draw(strconv.Itoa(i+1)) + " " + m.Theme.Faint.Draw(v.Title())
		}
	}
	for i := len(tabs) - 1; i >= 0 && widget.Width(strings.Join(tabs, "")) > m.width; i-- {
		if m.views[i] != m.shown {
			tabs[i] = " " + m.Theme.Accent.Draw(strconv.Itoa(i+1))
		}
	}
	return tabs
}

// clickTab shows the tab under a press in the header.
func (m *model) clickTab(event tea.Mouse) {
	if event.Button != tea.MouseLeft || event.Y != m.headerHeight()-1 || m.typist() != nil {
		return
	}
	x := event.X
	if m.headerHeight() == 1 {
		x -= widget.Width(m.brand())
	}
	for i, tab := range m.tabs() {
		if x >= 0 && x < widget.Width(tab) {
			m.shown = m.views[i]
		}
		x -= widget.Width(tab)
	}
}
