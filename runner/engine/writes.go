package engine

import (
	"slices"
	"sync/atomic"
	"time"

	"crosscheck/witness"
)

// writes is what a session's calls may have changed.
type writes struct {
	// count counts the calls and acts that may have changed state, seen or unseen.
	count atomic.Int64
	// made are the calls that a fork repeats. The turn guards them.
	made []Write
}

// Write is a call that has changed something.
type Write struct {
	witness.ToolCall
	began time.Time
	// document is the page that it was made on, or 0 for a command.
	document uint64
	// sent says that it wrote to a server, and stored that it wrote to storage which a fork gets a copy of.
	sent, stored bool
}

// A session with more writes than this forks from the first ones only, and so diverges.
const replayedWrites = 1000

// remember keeps a call for forks to replay. The turn is held.
func (w *writes) remember(c *Call) {
	call := c.known
	sent := slices.ContainsFunc(call.Effects.Requests, func(r witness.Request) bool { return r.IsToolWrite() && !r.Blocked })
	if call.Status != witness.StatusOK || call.ReadOnly || len(w.made) >= replayedWrites {
		return
	}
	stored := len(call.Effects.StorageIn(witness.LocalStorage, witness.SessionStorage, witness.IndexedDB)) > 0
	made := Write{ToolCall: c.intent.ToolCall, began: c.sentAt, sent: sent, stored: stored}
	if c.tool.Origin != commandOrigin {
		made.document = c.document
	}
	w.made = append(w.made, made)
}

// inPage picks the writes to repeat on a copy of a document. One that wrote to storage would be applied twice. If it
// wrote to a server too, the copy loads with the answers from after it, which hold all that was sent before.
func inPage(written []Write, document uint64) (repeated []Write) {
	for _, w := range written {
		switch {
		case w.document != document:
		case !w.stored:
			repeated = append(repeated, w)
		case w.sent:
			repeated = slices.DeleteFunc(repeated, func(earlier Write) bool { return earlier.sent })
		}
	}
	return repeated
}
