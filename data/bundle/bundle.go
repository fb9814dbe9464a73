// Package bundle is the one signed file format: ledger entries and attachments in JSON that another machine can check
// with nothing but the file. Sign makes a bundle, Read opens one, and Verify says whether one is intact and who signed
// it.
package bundle

import (
	"slices"
	"time"

	"crosscheck/data/signing"
	"crosscheck/witness/record"
)

// Use is what a bundle is for.
type Use string

// Proof is a run's entries with its post-mortem.
const Proof Use = "proof"

// Case is a failed run's scenario, to be run again. It holds no entries.
const Case Use = "case"

// Audit is an audit's run, with its report as an entry and as text.
const Audit Use = "audit"

// MaxBytes is the size of the largest bundle that is written or read.
const MaxBytes = 128 << 20

// Header says what a bundle is.
type Header struct {
	Use Use `json:"use"`
	// Subject is what it is about. That is a run's id.
	Subject string    `json:"subject"`
	Created time.Time `json:"created"`
}

// Attachment is a named UTF-8 text.
type Attachment struct{ Name, Text string }

// Bundle is what a file holds.
type Bundle struct {
	Header
	// Chain is in ledger order, and may skip entries. Ledger.Excerpt makes one.
	Chain       []signing.Linked
	Attachments []Attachment
}

// Signed is a bundle with its signature.
type Signed struct {
	Bundle
	// Signer proves nothing until it is compared with a trusted key.
	Signer signing.PublicKey
	// Hash is the content hash, in hex.
	Hash string

	encoded []byte
}

// Entries returns the bundle's entries, in ledger order.
func (b Bundle) Entries() []record.Entry {
	entries := make([]record.Entry, len(b.Chain))
	for i, linked := range b.Chain {
		entries[i] = linked.Entry
	}
	return entries
}

// Attachment returns the text of the attachment with that name.
func (b Bundle) Attachment(name string) (string, bool) {
	if i := slices.IndexFunc(b.Attachments, func(a Attachment) bool { return a.Name == name }); i >= 0 {
		return b.Attachments[i].Text, true
	}
	return "", false
}
