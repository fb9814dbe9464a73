package view

import (
	"context"

	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/record"
)

// Archive is what any console may read of incidents, beside its feed. All its methods may block.
type Archive interface {
	// Readings waits for readings that the ledger does not have, newer than a version, and returns them with theirs.
	Readings(ctx context.Context, after int64) ([]board.Reading, int64, error)
	// Incidents lists the incidents of a session's site, the newest first.
	Incidents(session string) ([]record.Incident, error)
	// PostMortem tells of one incident, in Markdown.
	PostMortem(id record.IncidentID) (string, error)
}

// IncidentControls is what an operator can do with forks and incidents. All its methods may block.
type IncidentControls interface {
	// Fork opens a fork of the live session, or of the fork named from.
	Fork(ctx context.Context, session, name, hypothesis, from string) error
	Simulate(ctx context.Context, session, fork string, call witness.ToolCall) error
	// Focus chooses the fork that agents tune. An empty name chooses none.
	Focus(session, fork string) error
	CloseFork(ctx context.Context, session, fork string) error
	// CutShort ends a fork's watch with what has been seen so far.
	CutShort(ctx context.Context, session, fork string) error
	Compare(ctx context.Context, session string) error
	// Stage proposes a fork's actions, or calls that were not rehearsed, and opens a request to apply them.
	Stage(session, fork string, calls []witness.ToolCall, rationale string) error
	// DryRun makes calls in a throw-away sealed fork. Its blocked requests are what would have been sent.
	DryRun(ctx context.Context, session string, calls []witness.ToolCall) ([]record.CallEnded, error)
	OpenIncident(session, title string) error
	Reopen(session string, revision int) error
	HandOff(session string, revision int, summary string) error
	AddNote(ctx context.Context, session string, incident record.IncidentID, text string) error
	Verify(ctx context.Context, session string) error
	// Resolve closes the incident with the latest receipt.
	Resolve(ctx context.Context, session string, revision int, summary string) error
	SetPolicy(session string, policy record.CompletionPolicy) error
}
