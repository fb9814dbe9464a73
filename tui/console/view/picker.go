package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/widget"
	"crosscheck/witness/escape"
)

// Choice is one line of a picker. Its text is not yet escaped.
type Choice struct {
	Name, About string
	// Group and Key, which may be empty, stand before the name. Disabled says why it cannot be picked.
	Group, Key, Disabled string
	Pick                 func() tea.Cmd
}

// Picker is an overlay of choices.
type Picker struct {
	// NoBurst ignores an Enter that comes in a burst, for choices that act at once.
	NoBurst bool

	c                *Context
	title            string
	choices, matches []Choice
	filter           widget.Input
	at               int
}

// Pick opens a list that typing narrows.
func (c *Context) Pick(title string, choices []Choice) *Picker {
	p := &Picker{c: c, title: title, choices: choices, matches: choices,
		filter: widget.Input{History: c.History("pick " + title)}}
	c.Push(p)
	return p
}

// Actions implements Layer.
func (p *Picker) Actions() []Action {
	actions := Moves(func(by int) { p.at = max(0, min(p.at+by, len(p.matches)-1)) }, 10, false)
	actions[0].Label, actions[0].Hint = "↑↓", "choose"
	whyNot := "nothing matches"
	if len(p.matches) > 0 {
		whyNot = p.matches[p.at].Disabled
	}
	actions = append(actions, Action{Keys: []string{"enter"}, Label: "Enter", Hint: "pick",
		InBurst: !p.NoBurst, Disabled: whyNot, Run: func() tea.Cmd {
			p.filter.Remember()
			p.c.Close(p)
			return p.matches[p.at].Pick()
		}})
	actions = append(actions, Recall(p.filter.History, p.Type)...)
	return append(actions, Action{Keys: []string{"esc"}, Label: "Esc", Hint: "close", Run: Now(func() { p.c.Close(p) })})
}

// Guidance implements Guide.
func (p *Picker) Guidance() string { return "pick one and press Enter, or press Esc" }

// Typing implements Typist.
func (p *Picker) Typing() bool { return true }

// Type puts first a choice whose name or key is just what was typed.
func (p *Picker) Type(key tea.Msg) tea.Cmd {
	p.filter.Type(key)
	text := p.filter.Text()
	query := ParseQuery(text)
	var exact, others []Choice
	for _, choice := range p.choices {
		if text != "" && (choice.Name == text || choice.Key == text) {
			exact = append(exact, choice)
		} else if query.Matches(strings.TrimSpace(choice.Name + " " + choice.Group)) {
			others = append(others, choice)
		}
	}
	p.matches, p.at = slices.Concat(exact, others), 0
	return nil
}

// Draw implements Layer.
func (p *Picker) Draw(width, height int) []string {
	t := p.c.Theme
	width, height = OverlayWidth(width, 110), min(height, len(p.choices)+4)
	inner, groupWidth, keyWidth, nameWidth := width-widget.BoxMargin, 0, 0, 0
	for _, choice := range p.choices {
		if choice.Key != "" {
			groupWidth, keyWidth = max(groupWidth, widget.Width(choice.Group)+2), max(keyWidth, widget.Width(choice.Key)+2)
		} else {
			nameWidth = max(nameWidth, widget.Width(widget.Cell(choice.Name, inner/2)))
		}
	}
	lines := []string{t.Faint.Draw("type to narrow: ") + p.filter.Draw(t, width/2, true), ""}
	if len(p.matches) > 0 && p.matches[p.at].Disabled != "" {
		lines[1] = t.Warn.Draw(widget.Cell("Not now: "+p.matches[p.at].Disabled, inner))
	}
	top := max(0, p.at-(height-4)+1)
	for i, choice := range p.matches[top:min(len(p.matches), top+height-4)] {
		style, name := t.Plain, widget.Cell(choice.Name, cmp.Or(nameWidth, inner))
		about := t.Faint.Draw(widget.Cell(choice.About, inner))
		if choice.Disabled != "" {
			style, about = t.Faint, t.Faint.Draw(widget.Cell("("+choice.Disabled+")", inner))
		}
		lines = append(lines,
			p.c.Row(t.Faint.Draw(widget.Fit(choice.Group, groupWidth))+t.Key.Draw(widget.Fit(choice.Key, keyWidth))+
				style.Draw(name)+widget.Spaces(max(0, nameWidth-widget.Width(name))+2)+about, inner, top+i == p.at))
	}
	return widget.Box{Title: t.Strong.Draw(escape.Line(p.title)),
		Note:   t.Faint.Draw(fmt.Sprintf("%d of %d", len(p.matches), len(p.choices))),
		Border: t.Accent, Heavy: true}.Draw(lines, width, height)
}
