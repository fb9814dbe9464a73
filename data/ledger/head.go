package ledger

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"

	"crosscheck/data/signing"
	"crosscheck/witness/problem"
)

const selectHead = `
SELECT seq, hash, signer, signature,
	coalesce((SELECT max(seq) FROM entries), 0),
	coalesce((SELECT hash FROM entries ORDER BY seq DESC LIMIT 1), zeroblob(32))
FROM head WHERE id = 1`

// scanHead reads a row of selectHead, and reports whether the entries end where the head says.
func scanHead(row *sql.Row) (head signing.Head, current bool, err error) {
	var hash, signer, signature, lastHash []byte
	var lastSeq int64
	if err := row.Scan(&head.Seq, &hash, &signer, &signature, &lastSeq, &lastHash); err != nil {
		return signing.Head{}, false, err
	}
	copy(head.Hash[:], hash)
	copy(head.Signer[:], signer)
	copy(head.Signature[:], signature)
	return head, lastSeq == head.Seq && bytes.Equal(lastHash, head.Hash[:]), nil
}

// signedHead returns the head to build on. Signing on top of any other would bless whatever was done to it.
func (w *writer) signedHead() (signing.Head, error) {
	statement, err := w.prepared(selectHead)
	if err != nil {
		return signing.Head{}, err
	}
	head, current, err := scanHead(statement.QueryRow())
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return signing.Head{}, err
	}
	ours := head.Seq > 0 && head == w.signed
	if !current || !ours && !head.SignedBy(w.key.Public()) {
		return signing.Head{},
			problem.New(fmt.Errorf("the ledger %s no longer matches its signature, so nothing more is recorded in it", w.path),
				"`crosscheck verify` says what changed; "+hintMoveAside)
	}
	return head, nil
}

// sign stores a new head.
func (w *writer) sign(seq int64, hash signing.Hash) error {
	w.signed = w.key.Sign(seq, hash)
	return w.run(`
		INSERT INTO head (id, seq, hash, signer, signature) VALUES (1, ?1, ?2, ?3, ?4)
		ON CONFLICT DO UPDATE SET seq = ?1, hash = ?2, signer = ?3, signature = ?4`,
		seq, hash[:], w.signed.Signer[:], w.signed.Signature[:])
}

// keyFault says what is wrong with a key that is gone or spoilt, and is "" for any other error.
func keyFault(path string, err error) string {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Sprintf("the ledger's key %s is missing", path)
	case errors.Is(err, signing.ErrBadKey):
		return fmt.Sprintf("the ledger's key %s is damaged", path)
	default:
		return ""
	}
}
