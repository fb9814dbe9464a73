package history

import (
	"time"

	"crosscheck/data/bundle"
	"crosscheck/data/ledger"
	"crosscheck/witness/postmortem"
)

// PostMortem names a proof's attachment.
const PostMortem = "post-mortem.md"

// Proof seals the entries related to a run, with their post-mortem. It refuses a ledger that is not intact.
func Proof(book *ledger.Ledger, id string, now time.Time) (*bundle.Sealed, error) {
	entries, err := Related(book, id)
	if err != nil {
		return nil, err
	}
	proof := bundle.Bundle{Header: bundle.Header{Use: bundle.Proof, Subject: id, Created: now.Truncate(time.Second)}}
	if proof.Chain, err = book.Excerpt(entries); err != nil {
		return nil, err
	}
	proof.Attachments = []bundle.Attachment{{Name: PostMortem, Text: postmortem.Of(proof.Entries(), id)}}
	key, err := book.Key()
	if err != nil {
		return nil, err
	}
	return bundle.Seal(proof, key)
}
