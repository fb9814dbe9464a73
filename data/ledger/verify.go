package ledger

import (
	"database/sql"
	"errors"
	"fmt"

	"crosscheck/data/signing"
	"crosscheck/witness/record"
)

// Verification is what Verify found.
type Verification struct {
	Intact bool `json:"intact"`
	// Entries counts the entries that checked out, up to the first bad one.
	Entries int64 `json:"entries"`
	// FirstBad is the first bad entry's Seq. It is 0 where the fault is not in one entry, as with a swapped key.
	FirstBad int64  `json:"first_bad,omitempty"`
	Problem  string `json:"problem,omitempty"`
	// Hint says what to do about the Problem.
	Hint string `json:"hint,omitempty"`
	// Key is the fingerprint of the key in the home folder.
	Key string `json:"key"`
}

// Verify checks every payload, every link and the signature, in one snapshot. Tampering and damage are
// told in the Verification; the error is for a check that could not be made.
func (l *Ledger) Verify() (Verification, error) { return l.verify(func(signing.Linked) {}) }

// verify hands each entry that checks out to visit.
func (l *Ledger) verify(visit func(signing.Linked)) (Verification, error) {
	check := verifier{visit: visit}
	key, err := signing.LoadKey(l.keyPath())
	if err == nil {
		check.key = key.Public()
		check.Key = check.key.Fingerprint()
	} else if check.keyFault = keyFault(l.keyPath(), err); check.keyFault == "" {
		return Verification{}, l.explain(err)
	}
	snapshot, err := l.readers.Begin()
	if err != nil {
		return Verification{}, l.explain(err)
	}
	defer func() { _ = snapshot.Rollback() }()

	if err = check.chain(snapshot); isDamage(err) {
		check.blame(check.Entries+1, "cannot be read: the file is damaged")
	} else if err == nil && check.Problem == "" {
		err = check.signature(snapshot)
	}
	if err != nil && check.Problem == "" {
		return Verification{}, l.explain(err)
	}
	if check.Intact = check.Problem == ""; !check.Intact {
		check.Hint = "do not rely on this ledger: restore ledger.db and ledger.key from a backup, " +
			"or move both aside to start a new one"
	}
	return check.Verification, nil
}

type verifier struct {
	Verification
	key      signing.PublicKey
	keyFault string
	// link is the hash of the last entry that checked out.
	link  signing.Hash
	visit func(signing.Linked)
}

func (v *verifier) blame(seq int64, fault string) {
	v.FirstBad, v.Problem = seq, fmt.Sprintf("entry %s %s", record.Entry{Seq: seq}.ID(), fault)
}

func (v *verifier) chain(snapshot *sql.Tx) error {
	rows, err := snapshot.Query(`SELECT ` + entryColumns + `, digest, hash FROM entries ORDER BY seq`)
	if err != nil {
		return err
	}
	defer rows.Close()
	var digest, hash []byte
	pruned := prunings{snapshot, map[string]int64{}}
	for v.Problem == "" && rows.Next() {
		e, err := scanEntry(snapshot, rows, &digest, &hash)
		excused := false
		if err == nil && e.Payload == nil {
			excused, err = pruned.excuse(e)
		}
		if err != nil {
			return err
		}
		v.entry(e, digest, hash, excused)
	}
	return rows.Err()
}

func (v *verifier) entry(e record.Entry, storedDigest, storedHash []byte, pruned bool) {
	next := v.Entries + 1
	linked := signing.Linked{Entry: e, Previous: v.link}
	copy(linked.Digest[:], storedDigest)
	copy(linked.Link[:], storedHash)
	switch fault := linked.Fault(); {
	case e.Seq < next:
		v.blame(e.Seq, "was put before the first entry")
	case e.Seq > next:
		v.blame(next, "was removed")
	case len(e.Payload) == 0 && !pruned:
		v.blame(next, "has lost its payload")
	case fault != "":
		v.blame(next, fault)
	default:
		v.Entries, v.link = next, linked.Link
		v.visit(linked)
	}
}

// signature compares a chain that is sound in itself with the signed head.
func (v *verifier) signature(snapshot *sql.Tx) error {
	head, _, err := scanHead(snapshot.QueryRow(selectHead))
	switch {
	case errors.Is(err, sql.ErrNoRows), isDamage(err):
		v.Problem = "the signed head was removed, so entries may have been too"
	case err != nil:
		return err
	case v.keyFault != "":
		v.Problem = v.keyFault + ", so the signature cannot be checked"
	case head.Signer != v.key:
		v.Problem = fmt.Sprintf("the ledger was signed with another key, %s", head.Signer.Fingerprint())
	case !head.SignedBy(v.key):
		v.Problem = "the head's signature is not valid: the ledger was rewritten without the key"
	case head.Seq > v.Entries:
		v.blame(v.Entries+1, fmt.Sprintf("and all after it were removed: the signature covers %d entries", head.Seq))
	case head.Seq < v.Entries:
		v.blame(head.Seq+1, "is not signed: it was added without the key, or an old head was put back")
	case head.Hash != v.link:
		v.Problem = "the entries are not the ones that were signed: they were rewritten without the key"
	}
	return nil
}
