package view

import (
	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/theme"
	"crosscheck/tui/widget"
)

// Search is what was typed after /: a list's filter, or a text's search. The zero Search is ready to use.
type Search struct {
	Query Query
	// Typing says that it takes the keys.
	Typing bool
	input  widget.Input
}

// Type edits the query.
func (s *Search) Type(key tea.Msg) {
	s.input.Type(key)
	s.Query = ParseQuery(s.input.Text())
}

// On reports whether a query stands, or is being typed.
func (s *Search) On() bool { return s.Typing || !s.Query.Empty() }

// Keys start, keep and clear the query, which hints call by noun. Cleared is called once it is gone.
func (s *Search) Keys(noun string, cleared func()) []Action {
	key := Action{Keys: []string{"/"}, Hint: noun, InBurst: true, Run: Now(func() { s.Typing = true }),
		Help: "filter a list or search a text, by words, patterns and !word; Enter keeps that, Esc clears it"}
	if s.Typing {
		key = Action{Keys: []string{"enter"}, Label: "Enter", InBurst: true, Run: Now(func() {
			s.Typing = false
			s.input.Remember()
		})}
		key.Hint = "keep " + noun
	}
	if !s.On() {
		return []Action{key}
	}
	drop := Action{Keys: []string{"esc"}, Label: "Esc", Run: Now(func() {
		s.input.Remember()
		*s = Search{input: widget.Input{History: s.input.History}}
		cleared()
	})}
	drop.Hint = "clear " + noun
	return []Action{key, drop}
}

// Draw returns what follows a box's title.
func (s *Search) Draw(t *theme.Theme, width int) string {
	if !s.On() {
		return ""
	}
	return t.Warn.Draw(" /") + s.input.Draw(t, width, s.Typing)
}
