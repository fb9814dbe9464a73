// Package saw puts what a call was seen to do into words: Line for one short line, and Detail for all that is behind it.
// The words hold the page's own text, and are not yet escaped.
package saw

import (
	"slices"

	"crosscheck/witness"
	"crosscheck/witness/value"
)

// Seen is all that a call was seen to do.
type Seen struct {
	// Changes are what the scenario's observers saw.
	Changes []value.Change
	witness.Effects
	// Unread says that a reading failed, so that a change may have been missed.
	Unread bool
}

const unobservedServer = "the server, which has no observer"

// WithUnobservedServer is for a run with no backend observer. It puts the server out of sight if the call wrote to it.
func (s Seen) WithUnobservedServer() Seen {
	sent := func(m witness.SocketMessage) bool { return m.Sent }
	if slices.ContainsFunc(s.Requests, mayHaveLanded) || slices.ContainsFunc(s.Messages, sent) {
		s.OutOfSight = append(slices.Clip(s.OutOfSight), unobservedServer)
	}
	return s
}

// mayHaveLanded counts a write that got no answer too, since the server may have applied it.
func mayHaveLanded(r witness.Request) bool {
	refused := r.Status != 0 && r.Failed()
	return r.IsToolWrite() && !r.Blocked && !refused
}

// Changed reports whether anything lasting was seen. A request or a message alone does not show that.
func (s Seen) Changed() bool {
	return len(s.Changes)+len(s.Page)+s.MorePage+len(s.Looks)+len(s.Storage)+len(s.ToolsAdded)+len(s.ToolsRemoved) > 0
}

func each[T any](items []T, words func(T) string) []string {
	all := make([]string, len(items))
	for i, item := range items {
		all[i] = words(item)
	}
	return all
}

// leading moves the wanted items to the front of a copy, and keeps their order.
func leading[T any](items []T, wanted func(T) bool) []T {
	var front, back []T
	for _, item := range items {
		if wanted(item) {
			front = append(front, item)
		} else {
			back = append(back, item)
		}
	}
	return append(front, back...)
}
