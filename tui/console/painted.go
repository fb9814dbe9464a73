package console

import (
	tea "github.com/charmbracelet/bubbletea"

	"crosscheck/tui/console/screen"
)

// painted is the model as Bubble Tea runs it: each update goes to the screen at once, past Bubble Tea's renderer.
type painted struct {
	model  *model
	screen *screen.Screen
}

func (p painted) Init() tea.Cmd { return p.model.start() }

func (painted) View() string { return "" }

func (p painted) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	defer func() {
		if fault := recover(); fault != nil {
			p.screen.Close() // or its report would vanish with the alternate screen
			panic(fault)
		}
	}()
	cmd := p.model.update(msg)
	switch msg.(type) {
	case readMsg:
		return p, cmd // its keys follow
	case tea.WindowSizeMsg:
		p.screen.Resized()
	}
	if p.model.width > 0 {
		p.screen.Show(p.model.frame())
	}
	return p, cmd
}
