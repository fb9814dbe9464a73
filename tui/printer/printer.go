// Package printer writes results as lines, for a terminal or a CI log.
package printer

import (
	"fmt"
	"io"

	"github.com/muesli/termenv"

	"crosscheck/data/ledger"
	"crosscheck/witness/escape"
	"crosscheck/witness/report"
)

// Printer escapes every string that it is given, and uses colour only on a terminal.
type Printer struct{ out *termenv.Output }

// New returns a printer that writes to w.
func New(w io.Writer) *Printer { return &Printer{termenv.NewOutput(w)} }

// Tone is a colour with a meaning.
type Tone string

// The tones, as ANSI colours.
const (
	Plain   Tone = ""
	Bad     Tone = "1"
	Good    Tone = "2"
	Caution Tone = "3"
	Quiet   Tone = "faint"
	Strong  Tone = "bold"
)

// Span is text in one tone.
type Span struct {
	Tone Tone
	Text string
}

// In formats a span.
func In(tone Tone, format string, args ...any) Span { return Span{tone, fmt.Sprintf(format, args...)} }

// Line prints spans as one line.
func (p *Printer) Line(spans ...Span) {
	line := ""
	for _, span := range spans {
		style := p.out.String(escape.Line(span.Text))
		switch span.Tone {
		case Plain:
		case Quiet:
			style = style.Faint()
		case Strong:
			style = style.Bold()
		default:
			style = style.Foreground(p.out.Color(string(span.Tone)))
		}
		line += style.String()
	}
	_, _ = fmt.Fprintln(p.out, escape.LogLine(line)) // a closed pipe has no reader to tell
}

// Verification prints whether a ledger is intact.
func (p *Printer) Verification(v ledger.Verification) {
	if v.Intact {
		p.Line(In(Good, "intact"), In(Plain, ": %s, sealed by key %s", Count(int(v.Entries), "entry", "entries"), v.Key))
		return
	}
	p.Line(In(Bad, "altered"), In(Plain, ": %s", v.Problem))
}

// Count is a number with its noun.
func Count(n int, one, many string) string { return report.Count(n, one, many) }
