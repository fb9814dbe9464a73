// Package marks says how a verdict, an outcome or a severity is shown: by which glyph, word and colour.
// The printer and the console both take them from here.
package marks

import (
	"crosscheck/witness"
	"crosscheck/witness/report"
)

// Tone is a colour with a meaning. The printer and the console's theme each choose its ink.
type Tone int

// The tones.
const (
	Plain Tone = iota
	Bad
	Good
	Caution
	Quiet
	Strong
	Accent
)

// The glyphs of what went well and what did not, for a sentence that names one.
const (
	Tick  = "✓"
	Cross = "✗"
)

// Mark is a glyph and a word in one tone. The colour only repeats what they say.
type Mark struct {
	Tone        Tone
	Glyph, Word string
}

// String is the glyph, a space and the word.
func (m Mark) String() string { return m.Glyph + " " + m.Word }

// Badge is String with a space at each end, for a filled background.
func (m Mark) Badge() string { return " " + m.String() + " " }

// Pass marks what went well.
func Pass(word string) Mark { return Mark{Good, Tick, word} }

// Fail marks what went wrong.
func Fail(word string) Mark { return Mark{Bad, Cross, word} }

// Warn marks what needs a look.
func Warn(word string) Mark { return Mark{Caution, "!", word} }

// Unknown marks what could not be told.
func Unknown(word string) Mark { return Mark{Caution, "?", word} }

// Verdict marks a run.
func Verdict(verdict witness.Verdict) Mark {
	switch verdict {
	case witness.Passed:
		return Pass("passed")
	case witness.Failed:
		return Fail("failed")
	case report.Running:
		return Mark{Accent, "●", "running"}
	default:
		return Unknown("inconclusive")
	}
}

// Outcome marks a check.
func Outcome(outcome witness.Outcome) Mark {
	switch outcome {
	case witness.Held:
		return Pass("held")
	case witness.Breached:
		return Fail("breached")
	case witness.Unobserved:
		return Unknown("unobserved")
	default:
		return Mark{Quiet, "–", "not run"}
	}
}

// Severity marks a finding or a note.
func Severity(severity witness.Severity) Mark {
	switch severity {
	case witness.Warning:
		return Warn(string(severity))
	case witness.Info:
		return Mark{Accent, "i", string(severity)}
	default:
		return Fail(string(severity))
	}
}

// Receipt marks the check that an incident is over.
func Receipt(passed bool) Mark {
	if passed {
		return Pass("passed")
	}
	return Fail("not passed")
}
