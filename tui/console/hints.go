package console

import (
	"slices"
	"time"

	"charm.land/bubbles/v2/help"
	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/view"
	"crosscheck/tui/widget"
)

const hintMargin, hintGap = " ", "  "

const doubleClick = 500 * time.Millisecond

// hintClick is a click on a hint, and the layer whose hint it was.
type hintClick struct {
	x    int
	on   view.Layer
	when time.Time
}

func hintWidth(action view.Action) int {
	return widget.Width(action.Name() + " " + action.Hint + hintGap)
}

// hints lists the keys that work now. When room runs out the last ones, the console's own, stay.
func (m *model) hints() []view.Action {
	unhinted := func(a view.Action) bool { return a.Hint == "" || a.Disabled != "" }
	hints, stay := slices.DeleteFunc(m.actions(), unhinted), 2
	if len(m.Overlays) == 0 && m.typist() == nil {
		stay = len(slices.DeleteFunc(m.consoleActions(), unhinted))
	}
	width := len(hintMargin) - len(hintGap)
	for _, hint := range hints {
		width += hintWidth(hint)
	}
	for len(hints) > stay && width > m.width {
		last := len(hints) - stay - 1
		width -= hintWidth(hints[last])
		hints = slices.Delete(hints, last, last+1)
	}
	return hints
}

func (m *model) hintBar() string {
	var bindings []key.Binding
	for _, hint := range m.hints() {
		bindings = append(bindings, hint.Binding())
	}
	bar := help.Model{ShortSeparator: hintGap, Styles: help.Styles{ShortKey: m.Theme.Key.Gloss, ShortDesc: m.Theme.Faint.Gloss}}
	return widget.Fit(hintMargin+bar.ShortHelpView(bindings), m.width)
}

// clickHint does what the hint at x says, unless a message stands in the bar's place.
func (m *model) clickHint(x int) tea.Cmd {
	if _, keysOnly := m.top().(view.KeysOnly); keysOnly || m.Status.Text != "" {
		return nil
	}
	// The second half of a double click would land on a hint of what the first opened, such as "y yes".
	if last := m.clicked; last.on != m.top() && max(x-last.x, last.x-x) <= 1 && time.Since(last.when) < doubleClick {
		return nil
	}
	m.clicked = hintClick{x, m.top(), time.Now()}
	x -= len(hintMargin)
	for _, hint := range m.hints() {
		if x >= 0 && x < hintWidth(hint)-len(hintGap) {
			return m.run(hint)
		}
		x -= hintWidth(hint)
	}
	return nil
}
