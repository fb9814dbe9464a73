package console

import (
	"crosscheck/tui/console/view"
	"crosscheck/tui/widget"
	"crosscheck/witness/escape"
)

// Demo is a story that plays in a console. None of its methods blocks.
type Demo interface {
	State() (paused, ended bool)
	Toggle()
	Step()
}

// A caption's band has at least the first of these heights, so that the panes above it hold still.
const leastCaptionLines, mostCaptionLines = 2, 3

// caption is what a demo tells its audience, as a band across the screen.
func (m *model) caption() []string {
	if m.Board.Caption == "" {
		return nil
	}
	const margin = 4
	text := escape.Line(escape.Clip(m.Board.Caption, mostCaptionLines*m.width))
	wrapped := widget.Wrap(text, m.width-margin)
	lines := make([]string, min(max(len(wrapped), leastCaptionLines), mostCaptionLines))
	copy(lines, wrapped)
	lead := " » "
	if paused, _ := m.demoState(); paused {
		lead = " ‖ "
	}
	for i, line := range lines {
		lines[i], lead = m.Theme.AccentBadge.Draw(widget.Fit(lead+line, m.width)), "   "
	}
	return lines
}

func (m *model) demoState() (paused, ended bool) {
	if m.demo == nil {
		return false, true
	}
	return m.demo.State()
}

func (m *model) demoActions() []view.Action {
	if m.demo == nil {
		return nil
	}
	paused, ended := m.demo.State()
	toggle, over := "pause", view.Unless(!ended, "the story has ended")
	if paused {
		toggle = "play"
	}
	return []view.Action{
		{Keys: []string{"p"}, Hint: toggle, Help: "pause the story, or play on", Disabled: over, Run: view.Now(m.demo.Toggle)},
		{Keys: []string{"."}, Hint: "step", Help: "pause, and go on by one caption", Disabled: over, Run: view.Now(m.demo.Step)},
	}
}
