package record

import (
	"time"

	"crosscheck/witness"
)

// Grant is what a credential lets a named agent do.
type Grant struct {
	Agent    string   `json:"agent"`
	Toolsets []string `json:"toolsets"`
	// Sessions is empty for all of them.
	Sessions []string `json:"sessions,omitempty"`
	// Scopes are the claim scopes that it may read and write. It is empty for all of them.
	Scopes          []string `json:"scopes,omitempty"`
	LifetimeSeconds int64    `json:"lifetime_seconds"`
}

// Digest is a SHA-256 in hex.
type Digest string

// Issued makes a credential. Its entry's id is the credential's id. The secret itself is never stored.
type Issued struct {
	Grant
	Digest  Digest    `json:"digest"`
	Expires time.Time `json:"expires"`
	// Replaces is the credential that this one revokes, in a rotation.
	Replaces witness.EvidenceID `json:"replaces,omitempty"`
}

// Revoked ends a credential.
type Revoked struct {
	ID witness.EvidenceID `json:"id"`
}

// Restored says that the ledger was taken into use from a backup. It suspends every credential issued before it.
type Restored struct{}

// The kinds of entry about credentials.
const (
	KindIssued   Kind = "credential_issued"
	KindRevoked  Kind = "credential_revoked"
	KindRestored Kind = "restored"
)

func (Issued) Kind() Kind   { return KindIssued }
func (Revoked) Kind() Kind  { return KindRevoked }
func (Restored) Kind() Kind { return KindRestored }
