package board

import (
	"fmt"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/reply"
	"crosscheck/witness/value"
)

const summaryCharacters = 200

// Said is what the tool said, in one line. It is not yet escaped.
func (c *Call) Said() string {
	if f, ok := c.Contradiction(); ok && !f.Said.IsZero() {
		return f.Path + " = " + brief(f.Said)
	}
	switch {
	case !c.Reply.IsZero():
		return escape.Clip(reply.Of(c.Reply).Gist().Plain(), summaryCharacters)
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
	if f, ok := c.Contradiction(); ok {
		if f.Path == "" {
			return f.Message
		}
		return f.Path + " = " + brief(f.Seen)
	}
	switch {
	case !c.IsOver():
		return ""
	case !c.Sent:
		return "not sent"
	case len(c.Changes) > 0:
		return describeChanges(c.Changes)
	case len(c.Effects.Storage) > 0:
		return describeChanges(c.Effects.Storage)
	}
	for _, f := range c.Findings {
		if f.Class == witness.ObservationUnavailable {
			return "could not be observed"
		}
	}
	for _, request := range c.Effects.Requests {
		if request.Writes() && !request.Beacon && !request.ThirdParty {
			return "no change after " + request.String()
		}
	}
	return "no change"
}

// Contradiction returns the finding in which what was seen contradicts what the call said.
func (c *Call) Contradiction() (witness.Finding, bool) {
	var contradictions []witness.Finding
	for _, f := range c.Findings {
		if f.Class == witness.FalseSuccess {
			contradictions = append(contradictions, f)
		}
	}
	return witness.Primary(contradictions)
}

// DescribeChange is one change in one line. It is not yet escaped.
func DescribeChange(change value.Change) string {
	switch {
	case change.Reordered:
		return change.Path + " reordered"
	case change.Before.IsZero():
		return fmt.Sprintf("%s added: %s", change.Path, brief(change.After))
	case change.After.IsZero():
		return change.Path + " removed"
	default:
		return fmt.Sprintf("%s %s → %s", change.Path, brief(change.Before), brief(change.After))
	}
}

// Changed values come before added and removed ones, since they read best in little room.
func describeChanges(changes []value.Change) string {
	const shown = 4
	var changed, others []string
	for _, change := range changes[:min(len(changes), 10*shown)] {
		if change.Before.IsZero() || change.After.IsZero() {
			others = append(others, DescribeChange(change))
		} else {
			changed = append(changed, DescribeChange(change))
		}
	}
	changed = append(changed, others...)
	if len(changes) > shown {
		changed = append(changed[:shown], fmt.Sprintf("and %d more", len(changes)-shown))
	}
	return strings.Join(changed, ", ")
}

func brief(v value.Value) string { return escape.Clip(v.String(), 60) }
