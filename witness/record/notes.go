package record

import (
	"time"

	"crosscheck/witness"
)

// OperatorNote is what an operator added to an incident's timeline. Its text is untrusted.
type OperatorNote struct {
	Incident IncidentID `json:"incident"`
	// At is the site's time, or zero if that could not be read.
	At   time.Time `json:"at,omitzero"`
	Text string    `json:"text"`
}

// SignedNote is an OperatorNote with its entry and its author.
type SignedNote struct {
	OperatorNote
	ID witness.EvidenceID `json:"evidence_id"`
	By witness.Actor      `json:"by"`
}

// KindOperatorNote is the kind of an OperatorNote.
const KindOperatorNote Kind = "operator_note"

func (OperatorNote) Kind() Kind { return KindOperatorNote }
