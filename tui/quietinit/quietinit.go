// Package quietinit keeps Bubble Tea from querying the terminal when it is imported. On a terminal that does
// not answer, that query stalls every command for five seconds and eats what was typed ahead.
//
// Go initialises the ready package whose import path sorts first. This one needs only Lip Gloss, which Bubble
// Tea needs too, and its path sorts before github.com. It must import nothing else.
package quietinit

import "github.com/charmbracelet/lipgloss"

func init() { lipgloss.SetHasDarkBackground(true) }
