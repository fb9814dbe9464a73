// Package printer writes results as lines, for a terminal or a CI log. Start with New, and call the method for the
// result: Run, Suite, Explore and so on. Line prints anything else.
package printer

import (
	"fmt"
	"io"
	"os"

	"charm.land/lipgloss/v2"

	"crosscheck/data/ledger"
	"crosscheck/tui/marks"
	"crosscheck/witness/escape"
	"crosscheck/witness/plural"
)

// Printer escapes every string that it is given, and uses colour only on a terminal.
type Printer struct {
	out    io.Writer
	colour bool
}

// New returns a printer that writes to w.
func New(w io.Writer) *Printer {
	file, isFile := w.(*os.File)
	forced := os.Getenv("CLICOLOR_FORCE")
	colour := forced != "" && forced != "0" || isFile && isRedrawn(file) && os.Getenv("CLICOLOR") != "0"
	return &Printer{w, colour && os.Getenv("NO_COLOR") == ""}
}

// Tone is a colour with a meaning.
type Tone = marks.Tone

// The tones that the printer has an ink for.
const (
	Plain   = marks.Plain
	Bad     = marks.Bad
	Good    = marks.Good
	Caution = marks.Caution
	Quiet   = marks.Quiet
	Strong  = marks.Strong
)

var styles = map[Tone]lipgloss.Style{
	Bad:     lipgloss.NewStyle().Foreground(lipgloss.Red),
	Good:    lipgloss.NewStyle().Foreground(lipgloss.Green),
	Caution: lipgloss.NewStyle().Foreground(lipgloss.Yellow),
	Quiet:   lipgloss.NewStyle().Faint(true),
	Strong:  lipgloss.NewStyle().Bold(true),
}

// Span is text in one tone.
type Span struct {
	Tone Tone
	Text string
}

// In formats a span.
func In(tone Tone, format string, args ...any) Span { return Span{tone, fmt.Sprintf(format, args...)} }

// marked is a mark as a span.
func marked(mark marks.Mark) Span { return Span{mark.Tone, mark.String()} }

// Line prints spans as one line.
func (p *Printer) Line(spans ...Span) {
	line := ""
	for _, span := range spans {
		text := escape.Line(span.Text)
		if p.colour {
			text = styles[span.Tone].Render(text)
		}
		line += text
	}
	_, _ = fmt.Fprintln(p.out, escape.LogLine(line)) // a closed pipe has no reader to tell
}

// Verification prints whether a ledger is intact.
func (p *Printer) Verification(v ledger.Verification) {
	if v.Intact {
		p.Line(In(Good, "intact"), In(Plain, ": %s, signed by key %s", plural.Irregular(v.Entries, "entry", "entries"), v.Key))
		return
	}
	p.Line(In(Bad, "altered"), In(Plain, ": %s", v.Problem))
}
