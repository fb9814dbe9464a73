package view

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/widget"
	"crosscheck/witness/escape"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

// ClipboardLimit is the most bytes that are offered to a terminal's clipboard. In base64 they stay below a megabyte,
// where tmux drops the sequence.
const ClipboardLimit = 500_000

// Clip is something that can be copied. Its text is not yet escaped.
type Clip struct {
	Name, Text string
	// Whole, which may be nil and may block, reads all of what Text is the start of.
	Whole func() (string, error)
}

// ClipOf offers a text, with its wrapped lines joined again.
func ClipOf(doc *widget.Doc) Clip {
	var lines []string
	for _, paragraph := range doc.Paragraphs() {
		lines = append(lines, strings.TrimRight(paragraph.Text, " "))
	}
	return Clip{Name: "whole text", Text: strings.Join(lines, "\n")}
}

// ClipJSON offers a value, unless it is absent, as JSON that stays valid once it is escaped.
func ClipJSON(name string, v value.Value) Clip {
	if v.IsZero() {
		return Clip{Name: name}
	}
	return Clip{Name: name, Text: escape.JSON(v.String())}
}

// Copy sends a clip to the clipboard. A control character goes as its escape, since a paste would act on it.
func (c *Context) Copy(clip Clip) tea.Cmd {
	return c.Do(func() (err error) {
		if clip.Whole != nil {
			if clip.Text, err = clip.Whole(); err != nil {
				return err
			}
		}
		text := escape.Lines(clip.Text)
		if len(text) > ClipboardLimit {
			return problem.New(fmt.Errorf("nothing was copied: the %s is too large for a clipboard", clip.Name),
				"crosscheck export writes all of a run to a file")
		}
		return c.Terminal.Copy(text)
	}, "Sent the "+clip.Name+" to your clipboard, if your terminal allows that.")
}

// CopyKey copies one of the clips that are not empty, and asks which if there are several.
func (c *Context) CopyKey(clips func() []Clip) Action {
	return Action{Keys: []string{"Y"}, Hint: "copy", Help: "copy the selected row, its id, a call's reply, or a text",
		Run: func() tea.Cmd {
			var choices []Choice
			for _, clip := range slices.DeleteFunc(clips(), func(clip Clip) bool { return clip.Text == "" }) {
				start, _, _ := strings.Cut(clip.Text, "\n")
				choices = append(choices, Choice{Name: clip.Name, About: start, Pick: func() tea.Cmd { return c.Copy(clip) }})
			}
			switch len(choices) {
			case 0:
				c.Say("There is nothing to copy here.")
			case 1:
				return choices[0].Pick()
			default:
				c.Pick("Copy", choices)
			}
			return nil
		}}
}
