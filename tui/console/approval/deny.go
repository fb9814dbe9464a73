package approval

import (
	"fmt"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/view"
)

// A reason goes whole into an agent's result, which clients cut.
const longestReason = 2000

func (p *prompt) deny(reason string) tea.Cmd {
	if !p.listening() {
		return nil
	}
	return p.decide("Denied", func() error { return p.c.Controls.DenyWithReason(p.request.ID, reason) })
}

func (p *prompt) explain() {
	if p.listening() {
		p.explaining, p.message = true, ""
		p.code.Set("")
	}
}

// reasonActions work in a burst, since a reason may come in one read with its Enter, and none of them approves.
func (p *prompt) reasonActions() []view.Action {
	reason := p.reason.Text()
	return []view.Action{
		{Keys: []string{"enter", "ctrl+x"}, Label: "Enter", Hint: "deny",
			Help: "deny with the reason that you typed", InBurst: true,
			Disabled: view.Unless(utf8.RuneCountInString(reason) <= longestReason,
				fmt.Sprintf("a reason has at most %d characters", longestReason)),
			Run: func() tea.Cmd { return p.deny(reason) }},
		{Keys: []string{"esc"}, Label: "Esc", Hint: "back", Help: "go back from the reason to the code",
			InBurst: true, Run: view.Now(func() { p.explaining = false })},
	}
}
