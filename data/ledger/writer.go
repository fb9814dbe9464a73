package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"sync"
	"time"

	"crosscheck/data/signing"
	"crosscheck/witness/problem"
)

// lockWait is how long a writer waits for another program to let go of the ledger.
var lockWait = 5 * time.Second

// writer is the one connection through which a handle writes.
type writer struct {
	path string
	file fs.FileInfo
	key  signing.Key

	mu         sync.Mutex
	pool       *sql.DB
	conn       *sql.Conn
	statements map[string]*sql.Stmt
	// signed is the last head that this writer signed, whose signature needs no check.
	signed signing.Head
	// blockedSince is when the ledger was first found locked. It is zero once a lock has been won.
	blockedSince time.Time
	// compacting says that this writer is the one that others wait for.
	compacting bool
}

func openWriter(path, keyPath string) (*writer, error) {
	pool, err := connect(path, "")
	if err != nil {
		return nil, err
	}
	w := &writer{path: path, pool: pool, statements: map[string]*sql.Stmt{}}
	if w.file, err = os.Stat(path); err == nil {
		err = w.patiently(time.Now(), func() error { return w.configure(keyPath) })
	}
	if err == nil {
		err = w.transact(func() error { return w.setUp(keyPath) })
	}
	if err != nil {
		_ = w.close()
		return nil, err
	}
	return w, nil
}

func (w *writer) configure(keyPath string) (err error) {
	if w.conn == nil {
		if w.conn, err = w.pool.Conn(context.Background()); err != nil {
			return err
		}
	}
	// A file that is not ours to write is refused before its journal mode changes.
	if err := w.noteRestore(keyPath); err != nil {
		return err
	}
	return w.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 16777216`)
}

// setUp holds the write lock, so of several processes that start at once, one makes the key and the tables.
func (w *writer) setUp(keyPath string) error {
	version, err := schemaVersion(w.conn)
	if err != nil {
		return err
	}
	load := signing.LoadKey
	if version == 0 {
		load = signing.LoadOrCreateKey
	}
	if w.key, err = load(keyPath); err != nil {
		if fault := keyFault(keyPath, err); fault != "" {
			return problem.New(fmt.Errorf("%s", fault),
				"restore the key, or move ledger.db and ledger.key aside to start a new ledger")
		}
		return err
	}
	if err := w.migrate(version); err != nil {
		return err
	}
	if version == 0 {
		return w.sign(0, signing.Hash{})
	}
	_, err = w.signedHead()
	return err
}

// transact runs change under the write lock, and commits unless it fails.
func (w *writer) transact(change func() error) error {
	asked := time.Now()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.conn == nil {
		return errClosed
	}
	// SQLite would go on writing to a deleted file, where nobody could read it.
	if file, err := os.Stat(w.path); err != nil || !os.SameFile(file, w.file) {
		return problem.New(fmt.Errorf("the ledger %s was moved or deleted while it was open", w.path),
			"start Crosscheck again")
	}
	if err := w.patiently(asked, func() error { return w.run(`BEGIN IMMEDIATE`) }); err != nil {
		return err
	}
	committed := false
	defer func() {
		if !committed {
			// This fails only where SQLite has already rolled back, as on a full disk.
			_ = w.exec(`ROLLBACK`)
		}
	}()
	if err := change(); err != nil {
		return err
	}
	err := w.run(`COMMIT`)
	committed = err == nil
	return err
}

// patiently repeats try while the ledger is locked. SQLite's own wait backs off to 100 ms, which
// lets a busy writer starve the others. Callers queued behind one lock share the wait.
func (w *writer) patiently(asked time.Time, try func() error) error {
	for {
		err := try()
		if !isBusy(err) {
			w.blockedSince = time.Time{}
			return err
		}
		if w.blockedSince.IsZero() {
			w.blockedSince = time.Now()
		}
		if min(time.Since(asked), time.Since(w.blockedSince)) > lockWait/2 && time.Since(asked) < compactingWait &&
			w.anotherCompacts() {
			w.blockedSince = time.Now()
		}
		if min(time.Since(asked), time.Since(w.blockedSince)) > lockWait {
			return err
		}
		time.Sleep(rand.N(time.Millisecond))
	}
}

func (w *writer) exec(script string) error {
	_, err := w.conn.ExecContext(context.Background(), script)
	return err
}

func (w *writer) prepared(query string) (*sql.Stmt, error) {
	if statement, ok := w.statements[query]; ok {
		return statement, nil
	}
	statement, err := w.conn.PrepareContext(context.Background(), query)
	if err == nil {
		w.statements[query] = statement
	}
	return statement, err
}

func (w *writer) run(query string, args ...any) error {
	statement, err := w.prepared(query)
	if err != nil {
		return err
	}
	_, err = statement.Exec(args...)
	return err
}

func (w *writer) close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	var errs []error
	for _, statement := range w.statements {
		errs = append(errs, statement.Close())
	}
	if w.conn != nil {
		errs = append(errs, w.conn.Close())
	}
	w.conn, w.statements = nil, nil
	return errors.Join(append(errs, w.pool.Close())...)
}
