package postmortem

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/escape"
	md "crosscheck/witness/markdown"
	"crosscheck/witness/record"
	"crosscheck/witness/recovery"
	"crosscheck/witness/series"
	"crosscheck/witness/value"
)

// Longer text is clipped in tables and lists. The bundle has all of it.
const briefCharacters = 300

func brief(text string) md.Inline { return md.Text(escape.Clip(text, briefCharacters)) }

func literal(text string) md.Inline { return md.Code(escape.Clip(text, briefCharacters)) }

func textf(format string, args ...any) md.Inline { return md.Text(fmt.Sprintf(format, args...)) }

// word spells one of Crosscheck's own constants, such as handed_off.
func word[T ~string](constant T) md.Inline {
	return md.Text(strings.ReplaceAll(string(constant), "_", " "))
}

func or(text md.Inline, otherwise string) md.Inline {
	if text == (md.Inline{}) {
		return md.Text(otherwise)
	}
	return text
}

// labelled is "label: text", or nothing where there is no text.
func labelled(label string, text md.Inline) md.Inline {
	if text == (md.Inline{}) {
		return text
	}
	return md.Format("%s: %s", md.Text(label), text)
}

func each[T any](items []T, say func(T) md.Inline) []md.Inline {
	said := make([]md.Inline, len(items))
	for i, item := range items {
		said[i] = say(item)
	}
	return said
}

func ids(evidence ...witness.EvidenceID) md.Inline { return md.Join(", ", each(evidence, md.Code)...) }

func phrases(texts []string) md.Inline { return md.Join("; ", each(texts, brief)...) }

func valueOf(v value.Value) md.Inline {
	if v.IsZero() {
		return md.Inline{}
	}
	return literal(v.String())
}

func call(c witness.ToolCall) md.Inline {
	if c.Arguments.IsZero() || c.Arguments.String() == "{}" {
		return literal(c.Tool)
	}
	return literal(c.Tool + " " + c.Arguments.String())
}

func calls(list []witness.ToolCall) md.Inline {
	return or(md.Join(", then ", each(list, call)...), "nothing")
}

func finding(f witness.Finding) md.Inline {
	return md.Join(": ", textf("%s %s", f.Severity, f.Class.Title()), brief(f.Message))
}

// number keeps two decimals, and more for a figure that would otherwise read as zero.
func number(n float64) string {
	if math.Abs(n) < 1 {
		return strconv.FormatFloat(n, 'g', 3, 64)
	}
	return strconv.FormatFloat(math.Round(n*100)/100, 'f', -1, 64)
}

func figure(n *float64) md.Inline {
	if n == nil {
		return md.Text("not measured")
	}
	return md.Text(number(*n))
}

func gap(reason string) md.Inline { return md.Join(": ", md.Text("gap"), brief(reason)) }

func point(s series.Series, i int) md.Inline {
	n, ok := s.At(i)
	switch {
	case !ok:
		return gap(s.Gap)
	case s.Unit == "%", strings.HasPrefix(s.Unit, "/"):
		return brief(number(n) + s.Unit)
	default:
		return brief(number(n) + " " + s.Unit)
	}
}

func lastPoint(s series.Series) md.Inline { return point(s, len(s.Points)-1) }

// recovered never says no, or yes, for what could not be seen.
func recovered(yes bool, seconds *float64, gapReason string) md.Inline {
	var said md.Inline
	switch {
	case yes && seconds != nil:
		said = md.Text("recovered after " + recovery.Span(*seconds))
	case yes:
		said = md.Text("recovered")
	case gapReason == "":
		said = md.Text("did not recover")
	}
	if gapReason != "" {
		return md.Join("; ", said, gap(gapReason))
	}
	return said
}

func outcome(o record.Outcome) md.Inline { return recovered(o.Recovered, o.RecoverySeconds, o.Gap) }
