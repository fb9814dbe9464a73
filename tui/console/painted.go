package console

import (
	tea "github.com/charmbracelet/bubbletea"

	"crosscheck/tui/console/screen"
)

// painted is the model as Bubble Tea runs it: each update goes to the screen at once, past Bubble Tea's renderer.
type painted struct {
	model  *model
	screen *screen.Screen
	// crash is why the console ended, if it was a panic.
	crash error
}

func (p *painted) Init() tea.Cmd { return guarded(p.model.start()) }

func (*painted) View() string { return "" }

func (p *painted) Update(msg tea.Msg) (self tea.Model, cmd tea.Cmd) {
	if crash, ok := msg.(crashMsg); ok {
		p.crash = crash.err
	}
	if p.crash != nil {
		return p, tea.Quit
	}
	defer func() {
		if fault := recover(); fault != nil {
			self, cmd = p.Update(crashed(fault))
		}
	}()
	cmd = guarded(p.model.update(msg))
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
