package widget

import (
	"fmt"
	"strings"

	"charm.land/bubbles/v2/viewport"

	"crosscheck/witness/plural"
)

// Scroll is a viewport on lines that are already wrapped. The zero Scroll is ready to use.
type Scroll struct{ port viewport.Model }

// Window returns the lines that show in that height. They are not the viewport's View, which would measure them its own way.
func (s *Scroll) Window(lines []string, height int) []string {
	if len(lines) != s.port.TotalLineCount() {
		s.port.SetContentLines(lines)
	}
	s.port.SetHeight(max(0, min(height, len(lines))))
	s.By(0)
	return lines[s.Top() : s.Top()+s.port.Height()]
}

// By moves the window, as far as it goes.
func (s *Scroll) By(lines int) { s.port.SetYOffset(s.Top() + lines) }

// Top is the index of the first line in the window.
func (s *Scroll) Top() int { return s.port.YOffset() }

// Reveal moves the window as little as shows those lines, or else the first of them.
func (s *Scroll) Reveal(from, to int) { s.port.SetYOffset(min(from, max(s.Top(), to-s.port.Height()))) }

// Page is how far a page key moves.
func (s *Scroll) Page() int { return max(1, s.port.Height()-1) }

// More says what lies outside the window, or "" when it all shows.
func (s *Scroll) More() string {
	var parts []string
	if !s.port.AtTop() {
		parts = append(parts, fmt.Sprintf("↑ %d above", s.Top()))
	}
	if !s.port.AtBottom() {
		parts = append(parts, "↓ "+plural.Count(s.port.TotalLineCount()-s.Top()-s.port.Height(), "more line"))
	}
	return strings.Join(parts, "  ")
}
