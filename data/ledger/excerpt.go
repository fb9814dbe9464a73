package ledger

import (
	"fmt"

	"crosscheck/data/signing"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

// Excerpt returns the ledger's own copy of entries with their links, in ledger order. It verifies the whole
// ledger in the same snapshot, since a signature on part of an altered one would bless the change.
func (l *Ledger) Excerpt(entries []record.Entry) ([]signing.Linked, error) {
	wanted := make(map[int64]bool, len(entries))
	for _, e := range entries {
		wanted[e.Seq] = true
	}
	var excerpt []signing.Linked
	verification, err := l.verify(func(e signing.Linked) {
		if wanted[e.Seq] {
			excerpt = append(excerpt, e)
		}
	})
	switch {
	case err != nil:
		return nil, err
	case !verification.Intact:
		return nil, problem.New(fmt.Errorf("%w, so nothing in it can be signed: %s", ErrAltered, verification.Problem),
			verification.Hint)
	case len(excerpt) < len(wanted):
		return nil, problem.New(fmt.Errorf("%w for %d of those to be signed", ErrNoEntry, len(wanted)-len(excerpt)),
			"take the entries from this ledger")
	}
	for _, e := range excerpt {
		if e.Payload == nil {
			return nil, l.Missing(e.Entry)
		}
	}
	return excerpt, nil
}

// Key returns the home folder's key, which also signs bundles.
func (l *Ledger) Key() (signing.Key, error) {
	key, err := signing.LoadKey(l.keyPath())
	if fault := keyFault(l.keyPath(), err); fault != "" {
		return key, problem.New(fmt.Errorf("%s", fault), "restore it from a backup")
	}
	return key, l.explain(err)
}
