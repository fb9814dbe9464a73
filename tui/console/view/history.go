package view

import (
	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/widget"
)

// History returns what was entered in the fields of that name, for a field that has just opened. It ends with the console.
func (c *Context) History(name string) *widget.History {
	if c.histories == nil {
		c.histories = map[string]*widget.History{}
	}
	if c.histories[name] == nil {
		c.histories[name] = &widget.History{}
	}
	c.histories[name].Rewind()
	return c.histories[name]
}

// Recall returns the hint for a field's history, once it has one. The field itself takes the keys.
func Recall(history *widget.History, typeKey func(tea.Msg) tea.Cmd) []Action {
	if history.Empty() {
		return nil
	}
	return []Action{{Keys: []string{"ctrl+p"}, Label: "Ctrl+P/N", Hint: "history",
		Help: "bring back what you entered earlier, later", InBurst: true,
		Run: func() tea.Cmd { return typeKey(tea.KeyPressMsg{Code: 'p', Mod: tea.ModCtrl}) }}}
}
