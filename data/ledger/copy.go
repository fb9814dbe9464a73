package ledger

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"crosscheck/data/atomicfile"
	"crosscheck/witness/problem"
)

// CopyTo writes one snapshot of the ledger, and its key, into a folder that has neither. Others may write meanwhile.
func (l *Ledger) CopyTo(folder string) error {
	if _, err := l.Key(); err != nil {
		return err
	}
	if err := l.roomForCopy(folder); err != nil {
		return err
	}
	key, err := os.ReadFile(l.keyPath())
	if err != nil {
		return err
	}
	path := filepath.Join(folder, DatabaseFile)
	if err := errors.Join(atomicfile.Write(filepath.Join(folder, KeyFile), key), createPrivate(path)); err != nil {
		return err
	}
	ctx := context.Background()
	conn, err := l.readers.Conn(ctx)
	if err != nil {
		return l.explain(err)
	}
	defer conn.Close()
	// SQLite counts this as a write, though it changes only the copy.
	_, err = conn.ExecContext(ctx, `PRAGMA query_only = 0`)
	if err == nil {
		_, err = conn.ExecContext(ctx, `VACUUM INTO ?`, path)
	}
	_, restored := conn.ExecContext(ctx, `PRAGMA query_only = 1`)
	if isDamage(err) {
		return l.explain(err)
	}
	return errors.Join(err, restored)
}

// roomForCopy keeps a backup from being what fills a disk.
func (l *Ledger) roomForCopy(folder string) error {
	size, err := l.databaseBytes()
	if there, unmeasured := DiskAt(folder); err == nil && unmeasured == nil && there.Free-size < there.Reserve {
		return problem.New(fmt.Errorf("%w: a copy takes %s of the %s that are free, and %s must stay free",
			ErrNoRoom, Bytes(size), Bytes(there.Free), Bytes(there.Reserve)),
			"free some space, or back up to another disk")
	}
	return err
}
