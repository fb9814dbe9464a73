package board

import (
	"slices"

	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/record"
	"crosscheck/witness/reply"
	"crosscheck/witness/saw"
	"crosscheck/witness/value"
)

const summaryCharacters = 200

// CallOf is a call's result on its own, for whoever has no board. State is what the run's observers last read.
func CallOf(result record.CallEnded, state witness.Observation) *Call {
	c := &Call{}
	c.setResult(result, state)
	return c
}

func (c *Call) setResult(result record.CallEnded, state witness.Observation) {
	c.CallEnded, c.Amendment, c.Abridged = result, "", false
	c.Sent = result.WasSent()
	c.serverObserved = slices.ContainsFunc(state, func(r witness.Reading) bool { return r.Grade == witness.GradeBackend })
}

// Said is what the tool said, in one line. It is not yet escaped.
func (c *Call) Said() string {
	if f, ok := c.Contradiction(); ok && !f.Said.IsZero() {
		return f.Path + " = " + brief(f.Said)
	}
	switch {
	case !c.Reply.IsZero():
		return escape.Clip(reply.Of(c.Reply).Unwrapped().PlainStart(summaryCharacters), summaryCharacters)
	case c.Message != "":
		return c.Message
	case c.Status == witness.StatusOK:
		return "nothing"
	default:
		return ""
	}
}

// Saw is what was observed, in one line. It is not yet escaped.
func (c *Call) Saw() string {
	if f, ok := c.Contradiction(); ok && (f.Path != "" || f.Severity == witness.Critical) {
		if f.Path == "" {
			return f.Message
		}
		return f.Path + " = " + brief(f.Seen)
	}
	switch {
	case c.Status == witness.StatusRunning || c.Status == witness.StatusPending:
		return ""
	case !c.Sent:
		return "not sent"
	case c.Result == "" && c.IsOver():
		return "could not be observed" // its process died
	case c.Abridged:
		return c.wholeLine
	default:
		return c.Seen().Line()
	}
}

// Seen is all that the call was seen to do.
func (c *Call) Seen() saw.Seen {
	unread := slices.ContainsFunc(c.Findings, func(f witness.Finding) bool { return f.Class == witness.ObservationUnavailable })
	seen := saw.Seen{Changes: c.Changes, Effects: c.Effects, Unread: unread}
	if c.serverObserved {
		return seen
	}
	return seen.WithUnobservedServer()
}

// abridge drops most of a large result from memory. The line is made first, so that its counts are the whole result's.
func (c *Call) abridge() {
	limit := saw.Limit{Items: 20, Characters: 500}
	short := limit.Seen(saw.Seen{Changes: c.Changes, Effects: c.Effects})
	c.Abridged, c.wholeLine = true, c.Seen().Line()
	c.Reply, c.Changes, c.Effects = limit.Value(reply.Of(c.Reply).Unwrapped()), short.Changes, short.Effects
}

// Contradiction returns the finding in which what was seen contradicts what the call said.
func (c *Call) Contradiction() (witness.Finding, bool) {
	var contradictions []witness.Finding
	for _, f := range c.Findings {
		if f.Class == witness.FalseSuccess && (f.Path != "" || f.Severity != witness.Info) {
			contradictions = append(contradictions, f)
		}
	}
	return witness.Primary(contradictions)
}

func brief(v value.Value) string { return escape.Clip(v.String(), 60) }
