package postmortem

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/incident/series"
	md "crosscheck/witness/markdown"
	"crosscheck/witness/record"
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

// number keeps three digits, or all the whole ones, and two of a figure below one.
func number(n float64) string {
	kept := 3
	switch size := math.Abs(n); {
	case size >= 100:
		return strconv.FormatFloat(n, 'f', 0, 64)
	case size < 1:
		kept = 2
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(n, 'g', kept, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

// span is a duration in its two largest units, and from ten minutes on with no seconds.
func span(d time.Duration) md.Inline {
	const day = 24 * time.Hour
	in := func(large time.Duration, largeName string, small time.Duration, smallName string) md.Inline {
		rounded := d.Round(small)
		if rounded%large == 0 {
			return textf("%d %s", rounded/large, largeName)
		}
		return textf("%d %s %d %s", rounded/large, largeName, rounded%large/small, smallName)
	}
	switch {
	case d >= day:
		return in(day, "d", time.Hour, "h")
	case d >= time.Hour:
		return in(time.Hour, "h", time.Minute, "min")
	case d >= 10*time.Minute:
		return in(time.Minute, "min", time.Minute, "")
	case d >= time.Minute:
		return in(time.Minute, "min", time.Second, "s")
	default:
		return in(time.Second, "s", time.Second, "")
	}
}

// person names an actor as a colleague would. The role comes first, so that an agent cannot pose as an operator.
func person(actor witness.Actor) md.Inline {
	if actor == witness.System {
		return md.Text("Crosscheck")
	}
	if actor == actor.Role() {
		return md.Format("the %s", word(actor))
	}
	name := actor.Name()
	if actor.Role() == witness.Operator {
		name, _, _ = strings.Cut(name, " SHA256:")
	}
	return md.Format("%s %s", word(actor.Role()), literal(name))
}

func amount(n float64, unit string) md.Inline {
	if unit == "%" || strings.HasPrefix(unit, "/") {
		return brief(number(n) + unit)
	}
	return brief(number(n) + " " + unit)
}

func healthy(limit series.Limit, unit string) md.Inline {
	return md.Join(" ", md.Text(strings.TrimPrefix(limit.Rule, "equals")), amount(limit.Value, unit))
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
	if !ok {
		return gap(s.Gap)
	}
	return amount(n, s.Unit)
}

// recovered never says no, or yes, for what could not be seen.
func recovered(yes bool, seconds *float64, gapReason string) md.Inline {
	var said md.Inline
	switch {
	case yes && seconds != nil:
		said = md.Format("recovered after %s", span(time.Duration(*seconds*float64(time.Second))))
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

func outcome(o record.Outcome) md.Inline {
	said := recovered(o.Recovered, o.RecoverySeconds, o.Gap)
	if o.AtMost {
		said = md.Format("%s or sooner", said)
	}
	return md.Join("; ", said, brief(o.CutShort))
}
