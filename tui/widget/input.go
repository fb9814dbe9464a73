package widget

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	_ "crosscheck/tui/quietinit" // wherever Bubble Tea is linked, this must be too
	"crosscheck/tui/theme"
	"crosscheck/witness/escape"
)

// Input edits one line. Unlike Bubbles' own it escapes what it draws, and never reads the host's clipboard.
type Input struct {
	text []rune
	at   int
}

// Text returns what was typed.
func (in *Input) Text() string { return string(in.text) }

// Set replaces the text, with the cursor at its end.
func (in *Input) Set(text string) {
	in.text = []rune(text)
	in.at = len(in.text)
}

// Type applies an editing key and ignores any other.
func (in *Input) Type(key tea.KeyMsg) {
	switch key.Type {
	case tea.KeyRunes, tea.KeySpace:
		if !key.Alt {
			in.text = slices.Insert(in.text, in.at, key.Runes...)
			in.at += len(key.Runes)
		}
	case tea.KeyBackspace, tea.KeyCtrlH:
		in.remove(max(0, in.at-1), in.at)
	case tea.KeyDelete:
		in.remove(in.at, min(len(in.text), in.at+1))
	case tea.KeyCtrlU:
		in.remove(0, in.at)
	case tea.KeyCtrlK:
		in.remove(in.at, len(in.text))
	case tea.KeyLeft:
		in.at = max(0, in.at-1)
	case tea.KeyRight:
		in.at = min(len(in.text), in.at+1)
	case tea.KeyHome, tea.KeyCtrlA:
		in.at = 0
	case tea.KeyEnd, tea.KeyCtrlE:
		in.at = len(in.text)
	}
}

func (in *Input) remove(from, to int) { in.text, in.at = slices.Delete(in.text, from, to), from }

// Draw returns at most width cells. With the focus they hold the cursor.
func (in *Input) Draw(t *theme.Theme, width int, focused bool) string {
	width = max(2, width)
	part := func(from, to int) string { return escape.Line(string(in.text[from:min(to, len(in.text))])) }
	if !focused {
		return Clip(part(0, width+1), width)
	}
	under, after := " ", ""
	if in.at < len(in.text) {
		under, after = part(in.at, in.at+1), part(in.at+1, in.at+width)
	}
	from := max(0, in.at-width)
	for from < in.at && Width(part(from, in.at)+under) >= width {
		from++
	}
	return Clip(part(from, in.at)+t.Cursor.Draw(under)+after, width)
}
