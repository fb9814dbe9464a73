package console

import (
	"crosscheck/tui/widget"
	"crosscheck/witness/escape"
)

const captionLines = 3

// caption is what a demo tells its audience, as a band across the screen.
func (m *model) caption() (lines []string) {
	if m.Board.Caption == "" {
		return nil
	}
	lead := " » "
	wrapped := widget.Wrap(escape.Line(escape.Clip(m.Board.Caption, captionLines*m.width)), m.width-4)
	for _, line := range wrapped[:min(len(wrapped), captionLines)] {
		lines = append(lines, m.Theme.AccentBadge.Draw(widget.Fit(lead+line, m.width)))
		lead = "   "
	}
	return lines
}
