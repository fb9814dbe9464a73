package widget

import (
	"slices"

	tea "charm.land/bubbletea/v2"
)

const longestHistory = 100

// History is what was entered in a field, the latest first. The zero History is ready to use.
type History struct {
	entries []string
	// back is how many entries the field has gone back from draft, which is what it held before.
	back  int
	draft string
}

// Empty reports whether nothing was entered yet.
func (h *History) Empty() bool { return len(h.entries) == 0 }

// Rewind goes back to the present.
func (h *History) Rewind() { h.back = 0 }

// Add makes text the latest entry, unless it is empty.
func (h *History) Add(text string) {
	if h.Rewind(); text != "" {
		earlier := slices.DeleteFunc(h.entries, func(entry string) bool { return entry == text })
		h.entries = slices.Insert(earlier[:min(len(earlier), longestHistory-1)], 0, text)
	}
}

// Recall returns what a field that holds text should hold after a key, and reports whether the key is the history's.
func (h *History) Recall(key tea.Msg, text string) (string, bool) {
	pressed, _ := key.(tea.KeyPressMsg)
	by, ours := map[string]int{"ctrl+p": 1, "up": 1, "ctrl+n": -1, "down": -1}[pressed.String()]
	if !ours || h.Empty() {
		return text, false
	}
	if h.back == 0 {
		h.draft = text
	}
	// A field that opens with the latest entry goes straight to the one before.
	steps := append([]string{h.draft}, slices.DeleteFunc(slices.Clone(h.entries), func(entry string) bool {
		return entry == h.draft
	})...)
	h.back = max(0, min(h.back+by, len(steps)-1))
	return steps[h.back], true
}
