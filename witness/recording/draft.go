// Package recording turns what a session did and saw into a scenario. Start with Propose, and write the result with
// Draft.File.
package recording

import "crosscheck/witness/value"

// Kind is what an item adds to the scenario.
type Kind string

// The kinds of item.
const (
	Observer Kind = "observer"
	Step     Kind = "step"
	Check    Kind = "check"
)

// AtStart is the Step of a check on the starting state.
const AtStart = -1

// Draft is a proposed scenario: observers, checks on the starting state, then each step with its checks, then the final checks.
type Draft struct {
	Name  string
	Items []Item
	// Inherited holds the keys that are taken over from the session's own scenario.
	Inherited value.Value
}

// Item is one part that the operator may leave out.
type Item struct {
	Kind Kind
	// Label is one line for a person. It quotes the page, so it must be escaped.
	Label string
	On    bool
	// Observer names the observer that the item is, or that a check reads.
	Observer string
	// Step numbers, from 1, the step that the item is or belongs to. It is 0 for observers and final checks, or AtStart.
	Step int
	// Body is the item as the file has it.
	Body value.Value
}
