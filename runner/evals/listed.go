// Package evals finds, arms, runs and records scenarios, for the console and for agents alike.
package evals

import "crosscheck/witness"

// Listed is a scenario that can be armed or run.
type Listed struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Site   string `json:"site,omitempty"`
	Source string `json:"source,omitempty"`
	Steps  int    `json:"steps"`
	Checks int    `json:"checks"`
	// DraftedBy is the agent that wrote it, if one did.
	DraftedBy witness.Actor `json:"drafted_by,omitempty"`
	// Problem says why it cannot be used.
	Problem string `json:"problem,omitempty"`
}
