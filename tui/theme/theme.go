// Package theme holds one console's styles. It never asks the terminal anything: it uses the sixteen ANSI
// colours on the default background, which the terminal's own scheme keeps readable.
package theme

import (
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"crosscheck/tui/marks"
)

// Style draws one line of text that is already escaped. The zero Style leaves it as it is.
type Style struct {
	// Gloss is the style for Lip Gloss and Bubbles. Draw has its escape sequences ready, since a frame has thousands of spans.
	Gloss         lipgloss.Style
	before, after string
}

// Draw returns text in the style.
func (s Style) Draw(text string) string {
	if text == "" {
		return ""
	}
	return s.before + text + s.after
}

// Theme names styles by what they mean. Colour only ever repeats what a glyph or a word says.
type Theme struct {
	Plain, Strong, Faint, Accent, Key Style
	Good, Warn, Bad                   Style
	// Badges are filled. Without colour they are in reverse video.
	AccentBadge, GoodBadge, WarnBadge, BadBadge Style
	Cursor                                      Style
	// Found marks what a search found.
	Found Style
	// Series tell lines of a chart apart, beside their letters.
	Series [4]Style

	bar Style
}

// Bar draws a line as the selected one, behind a mark of two cells.
func (t *Theme) Bar(line string) string { return t.bar.Draw("▌ " + ansi.Strip(line)) }

// Of returns the style of a tone.
func (t *Theme) Of(tone marks.Tone) Style {
	return [...]Style{marks.Plain: t.Plain, marks.Bad: t.Bad, marks.Good: t.Good, marks.Caution: t.Warn,
		marks.Quiet: t.Faint, marks.Strong: t.Strong, marks.Accent: t.Accent}[tone]
}

// Mark returns a mark's style and text, for a caller that fits the text before it draws it.
func (t *Theme) Mark(mark marks.Mark) (Style, string) { return t.Of(mark.Tone), mark.String() }

// Draw returns a mark in its style. Its word must be escaped already.
func (t *Theme) Draw(mark marks.Mark) string { return t.Of(mark.Tone).Draw(mark.String()) }

// New returns the theme for a terminal with that environment.
func New(environ []string) *Theme {
	env := map[string]string{}
	for _, pair := range environ {
		name, text, _ := strings.Cut(pair, "=")
		env[name] = text
	}
	if env["TERM"] == "dumb" {
		return &Theme{}
	}
	plain := lipgloss.NewStyle()
	bold := plain.Bold(true)
	ink := func(base lipgloss.Style, colour string) Style {
		if env["NO_COLOR"] != "" {
			return compile(base)
		}
		return compile(base.Foreground(lipgloss.Color(colour)))
	}
	// Text in the background's colour reads on red in any scheme. On yellow, only black does.
	warnBadge := plain.Foreground(lipgloss.Color(black)).Background(lipgloss.Color(brightYellow))
	if env["NO_COLOR"] != "" {
		warnBadge = bold.Reverse(true)
	}
	accent, warn := brightBlue, magenta
	fourth := cyan
	switch background(env) {
	case "dark":
		accent, warn, fourth = cyan, yellow, yellow
	case "light":
		accent = blue
	}
	return &Theme{
		Strong: compile(bold), Faint: compile(plain.Faint(true)), Cursor: compile(plain.Reverse(true)),
		Accent: ink(plain, accent), Key: ink(bold, accent),
		Good: ink(plain, green), Warn: ink(plain, warn), Bad: ink(bold, red),
		AccentBadge: compile(bold.Reverse(true)), WarnBadge: compile(warnBadge), BadBadge: ink(bold.Reverse(true), red),
		Found: compile(bold.Underline(true)), bar: ink(plain.Reverse(true), accent),
		GoodBadge: ink(bold.Reverse(true), green),
		Series:    [...]Style{ink(bold, green), ink(bold, brightBlue), ink(bold, magenta), ink(bold, fourth)},
	}
}

const (
	black, red, green, yellow, blue, magenta, cyan = "0", "1", "2", "3", "4", "5", "6"
	brightYellow, brightBlue                       = "11", "12"
)

// background returns "dark", "light" or, when nothing tells, something else.
func background(env map[string]string) string {
	if chosen := env["CROSSCHECK_THEME"]; chosen != "" {
		return strings.ToLower(chosen)
	}
	colours := env["COLORFGBG"]
	switch colours[strings.LastIndex(colours, ";")+1:] {
	case "0", "8":
		return "dark"
	case "7", "15":
		return "light"
	default:
		return ""
	}
}

func compile(style lipgloss.Style) Style {
	before, after, _ := strings.Cut(style.Render("x"), "x")
	return Style{style, before, after}
}
