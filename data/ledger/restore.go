package ledger

import (
	"context"

	"crosscheck/witness"
	"crosscheck/witness/record"
)

// noteRestore records that a backup is being put to use, if it holds credentials: it cannot know which of them were
// revoked since. A ledger in use has a log, and a copy that SQLite has made has none until a writer opens it. So this
// comes before the log is turned on, and knows the backups of earlier releases too.
func (w *writer) noteRestore(keyPath string) error {
	ctx := context.Background()
	isCopy := func() (bool, error) {
		var mode string
		version, err := schemaVersion(w.conn)
		if err == nil {
			err = w.conn.QueryRowContext(ctx, `PRAGMA journal_mode`).Scan(&mode)
		}
		return version > 0 && mode != "wal", err
	}
	if copied, err := isCopy(); !copied || err != nil {
		return err
	}
	return w.transact(func() error {
		if err := w.setUp(keyPath); err != nil {
			return err
		}
		// Of several writers that open it at once, the first has done this.
		var needed bool
		err := w.conn.QueryRowContext(ctx, `SELECT coalesce((SELECT max(seq) FROM entries WHERE kind = ?), 0) >
			coalesce((SELECT max(seq) FROM entries WHERE kind = ?), 0)`, string(record.KindIssued),
			string(record.KindRestored)).Scan(&needed)
		if !needed || err != nil {
			return err
		}
		entry, err := record.New(record.Scope{}, witness.System, record.Restored{})
		if err != nil {
			return err
		}
		head, err := w.signedHead()
		if err != nil {
			return err
		}
		return w.extend(head, "", []record.Entry{entry})
	})
}
