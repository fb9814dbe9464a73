package widget

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/theme"
	"crosscheck/witness/escape"
)

// Input is a textinput that loses no character, escapes what it draws, and never reads the host's clipboard.
// The zero Input is ready to use.
type Input struct {
	// History is nil until Remember is called, unless the field shares one.
	History *History
	field   *textinput.Model
}

func (in *Input) model() *textinput.Model {
	if in.field == nil {
		in.field = new(textinput.New())
		in.field.KeyMap.Paste.SetEnabled(false) // over SSH it would paste the server's clipboard
		in.field.SetVirtualCursor(false)
		in.field.Focus()
	}
	return in.field
}

// Bubbles drops control characters and U+FFFD, so it holds them as private-use ones.
const firstStandIn, brokenStandIn = 0x10FF00, 0x10FFA0

func withStandIns(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == utf8.RuneError:
			return brokenStandIn
		case unicode.IsControl(r):
			return firstStandIn + r
		}
		return r
	}, text)
}

func withoutStandIns(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == brokenStandIn:
			return utf8.RuneError
		case r >= firstStandIn && r < brokenStandIn:
			return r - firstStandIn
		}
		return r
	}, text)
}

// Text returns what was typed.
func (in *Input) Text() string { return withoutStandIns(in.model().Value()) }

// Set replaces the text, with the cursor at its end.
func (in *Input) Set(text string) {
	in.model().SetValue(withStandIns(text))
	in.field.CursorEnd()
}

// Remember adds the text to the history.
func (in *Input) Remember() {
	if in.History == nil {
		in.History = &History{}
	}
	in.History.Add(in.Text())
}

// Type takes a paste, an editing key or one of the history, and ignores any other.
func (in *Input) Type(key tea.Msg) {
	if in.History != nil {
		if text, recalled := in.History.Recall(key, in.Text()); recalled {
			in.Set(text)
			return
		}
	}
	if paste, ok := key.(tea.PasteMsg); ok {
		key = tea.PasteMsg{Content: withStandIns(paste.Content)}
	}
	field := in.model()
	*field, _ = field.Update(key)
}

// Draw returns at most width cells. With the focus they hold the cursor.
func (in *Input) Draw(t *theme.Theme, width int, focused bool) string {
	text, at := []rune(in.Text()), in.model().Position()
	width = max(2, width)
	part := func(from, to int) string { return escape.Line(string(text[from:min(to, len(text))])) }
	if !focused {
		return Clip(part(0, width+1), width)
	}
	under, after := " ", ""
	if at < len(text) {
		under, after = part(at, at+1), part(at+1, at+width)
	}
	from := max(0, at-width)
	for from < at && Width(part(from, at)+under) >= width {
		from++
	}
	return Clip(part(from, at)+t.Cursor.Draw(under)+after, width)
}
