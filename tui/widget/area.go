package widget

import (
	"strings"
	"unicode/utf8"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/theme"
	"crosscheck/witness/escape"
)

// A textarea drops what comes after its 10,000th line, so line breaks beyond these are held as stand-ins.
const mostLines = 5000

// Area is a textarea that loses no character, escapes what it draws, and never touches the host's clipboard.
// The zero Area is ready to use.
type Area struct {
	// Secret draws a dot for each character.
	Secret bool
	field  *textarea.Model
	// top is the first row in sight, and rows how many the text took when it was last drawn.
	top, rows int
}

func (a *Area) model() *textarea.Model {
	if a.field != nil {
		return a.field
	}
	a.field = new(textarea.New())
	a.field.Prompt, a.field.ShowLineNumbers, a.field.MaxHeight = "", false, 0
	keys := &a.field.KeyMap
	keys.InsertNewline.SetKeys("ctrl+j", "alt+enter", "shift+enter")
	// Over SSH the clipboard is the server's. A selection would not be drawn.
	for _, binding := range []*key.Binding{&keys.Paste, &keys.CopySelection, &keys.SelectAll, &keys.SelectCharacterForward,
		&keys.SelectCharacterBackward, &keys.SelectWordForward, &keys.SelectWordBackward, &keys.SelectLineUp,
		&keys.SelectLineDown} {
		binding.SetEnabled(false)
	}
	a.field.SetVirtualCursor(false)
	a.field.Focus()
	return a.field
}

// Text returns what was typed.
func (a *Area) Text() string { return withoutStandIns(a.model().Value()) }

// Shown returns the text as it may be drawn. It is not yet escaped.
func (a *Area) Shown() string { return a.shown(a.model().Value()) }

func (a *Area) shown(held string) string {
	if a.Secret {
		return strings.Repeat("•", utf8.RuneCountInString(held))
	}
	return withoutStandIns(held)
}

// Set replaces the text, with the cursor at its end.
func (a *Area) Set(text string) {
	a.model().Reset()
	a.insert(text)
}

func (a *Area) insert(text string) {
	field := a.model()
	field.InsertString(strings.Replace(withStandIns(text), withStandIns("\n"), "\n", max(0, mostLines-field.LineCount())))
}

// Tall reports whether the text takes several rows, among which the up and down keys move.
func (a *Area) Tall() bool { return a.rows > 1 }

// Type takes a paste or an editing key, and ignores any other. Ctrl+J starts a new line.
func (a *Area) Type(msg tea.Msg) {
	switch msg := msg.(type) {
	case tea.PasteMsg:
		if !strings.Contains(msg.Content, "\n") {
			// Most terminals paste each line break as a carriage return.
			msg.Content = strings.ReplaceAll(msg.Content, "\r", "\n")
		}
		a.insert(msg.Content)
	case tea.KeyPressMsg:
		if msg.Text != "" {
			a.insert(msg.Text) // Update would render the whole text for each letter
			return
		}
		field := a.model()
		*field, _ = field.Update(msg)
	}
}

// Draw returns at most height rows of at most width cells, with the cursor among them.
func (a *Area) Draw(t *theme.Theme, width, height int) []string {
	field, cursorRow := a.model(), 0
	width = max(2, width-1) // the cursor may stand after a full row
	if field.Width() != width {
		field.SetWidth(width)
	}
	var rows []string
	for i, line := range strings.Split(field.Value(), "\n") {
		line = a.shown(line)
		wrapped := Wrap(escape.Line(line), width)
		if len(wrapped) == 0 {
			wrapped = []string{""}
		}
		if i == field.Line() {
			letters := []rune(line)
			cursorRow = len(rows) + drawCursor(t, wrapped, len(escape.Line(string(letters[:min(field.Column(), len(letters))]))))
		}
		rows = append(rows, wrapped...)
	}
	height = max(1, min(height, len(rows)))
	a.rows, a.top = len(rows), max(cursorRow-height+1, min(a.top, cursorRow, len(rows)-height))
	return rows[a.top : a.top+height]
}

// drawCursor puts the cursor that many bytes into a wrapped line, and returns its row.
func drawCursor(t *theme.Theme, rows []string, at int) (row int) {
	for row < len(rows)-1 && at >= len(rows[row]) {
		at -= len(rows[row])
		row++
	}
	text := rows[row]
	if at >= len(text) {
		text, at = text+" ", len(text)
	}
	_, size := utf8.DecodeRuneInString(text[at:])
	rows[row] = text[:at] + t.Cursor.Draw(text[at:at+size]) + text[at+size:]
	return row
}
