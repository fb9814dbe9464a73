package engine

import (
	"crosscheck/runner/browser"
	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// binding is all that an approval rests on, besides the call's own arguments, which never change.
type binding struct {
	// registration stands for the origin, the document and the tool.
	registration uint64
	state        witness.Observation
	writes       int64
}

// bind notes what an approval of a call of tool would rest on now.
func (a *Approvals) bind(tool browser.Tool, state witness.Observation) binding {
	stable := state.Stable()
	for i, reading := range stable {
		// A title may count down or count messages, and no scenario can mark it volatile.
		if reading.Name == check.PageRoot && reading.Unavailable == "" {
			stable[i].Value = reading.Value.With("title", value.Value{})
		}
	}
	return binding{tool.Registration, stable, a.writes.count.Load()}
}

// voidedBy says what has changed since b was approved, or "" when the approval stands.
func (b binding) voidedBy(now binding) string {
	changes := b.state.Changes(now.state)
	switch {
	case b.registration != now.registration:
		return "the page or its tool was replaced"
	case len(changes) > 0:
		return changes[0].Path + " changed"
	case !b.state.Same(now.state):
		return "what can be observed changed"
	case b.writes != now.writes:
		return "another call ran"
	default:
		return ""
	}
}

func askedAgain(voided string) string {
	return record.AskedAgain + voided + " after it was first asked"
}
