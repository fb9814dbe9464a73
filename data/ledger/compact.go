package ledger

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

// compactingFile is locked while the database is written anew, which other writers wait for up to compactingWait.
const (
	compactingFile = "compacting.lock"
	compactingWait = 5 * time.Minute
)

// Compact removes the payloads of pruned runs from the file and its log, and returns by how many bytes the
// database shrank. It finishes whatever an earlier call left undone, and is quick when there is nothing.
func (l *Ledger) Compact() (freed int64, err error) {
	if l.writer == nil {
		return 0, errOnlyReading
	}
	var done, through int64
	if err := l.readers.QueryRow(`SELECT coalesce(max(seq), 0) FROM compacted`).Scan(&done); err != nil {
		return 0, l.explain(err)
	}
	before, err := l.databaseBytes()
	if err != nil {
		return 0, err
	}
	for pruning, err := range l.Entries(Query{After: done, Kinds: []record.Kind{KindPruned}}) {
		if err == nil {
			err = l.writer.dropPayloads(pruning)
		}
		if err == nil {
			err = l.writer.dropPieces(pruning.Run)
		}
		if err != nil {
			return 0, l.explain(err)
		}
		through = pruning.Seq
	}
	if through == 0 {
		return 0, nil
	}
	if err := l.writer.vacuum(); err != nil {
		return 0, l.explain(err)
	}
	if err := l.emptyLog(); err != nil {
		return 0, l.explain(err)
	}
	if err := l.writer.transact(func() error {
		return l.writer.run(`INSERT OR IGNORE INTO compacted VALUES (?)`, through)
	}); err != nil {
		return 0, l.explain(err)
	}
	after, err := l.databaseBytes()
	return max(0, before-after), err
}

func (l *Ledger) databaseBytes() (size int64, err error) {
	err = l.readers.QueryRow(`SELECT page_count * page_size FROM pragma_page_count, pragma_page_size`).Scan(&size)
	return size, l.explain(err)
}

// vacuum writes every page anew. Nothing less will do, as SQLite leaves old text in the unused parts of pages.
func (w *writer) vacuum() error {
	// The lock is shared, since it only announces the work. SQLite's own lock keeps two of these apart.
	notice := flock.New(w.compactingPath())
	defer notice.Close()
	if err := notice.RLock(); err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.conn == nil {
		return errClosed
	}
	w.compacting = true
	defer func() { w.compacting = false }()
	return w.patiently(time.Now(), func() error { return w.exec(`VACUUM`) })
}

func (w *writer) compactingPath() string { return filepath.Join(filepath.Dir(w.path), compactingFile) }

// anotherCompacts reports whether the ledger is locked for a reason that is worth a longer wait.
func (w *writer) anotherCompacts() bool {
	if w.compacting {
		return false
	}
	notice := probe(w.compactingPath())
	defer notice.Close()
	free, err := notice.TryLock()
	return err == nil && !free
}

// emptyLog moves the log into the file and cuts it to nothing. It waits for readers, but never makes writers wait for them.
func (l *Ledger) emptyLog() error {
	pool, err := connect(l.path(), "")
	if err != nil {
		return err
	}
	defer pool.Close()
	for start := time.Now(); time.Since(start) < 6*lockWait; time.Sleep(rand.N(10 * time.Millisecond)) {
		var busy, frames, moved int
		err := pool.QueryRow(`PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &frames, &moved)
		if !isBusy(err) && (err != nil || busy == 0) {
			return err
		}
	}
	return problem.New(fmt.Errorf("the runs are pruned, but their text is still in %s, which another program is reading",
		l.path()),
		"prune again once it has finished")
}
