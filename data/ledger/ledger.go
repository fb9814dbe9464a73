// Package ledger keeps entries in SQLite: append-only, linked by hashes and signed with the home folder's key.
//
// Call Open to write, or OpenExisting to read. Append commits entries, Entries reads them back, and Verify checks them.
package ledger

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"crosscheck/witness"
	"crosscheck/witness/problem"
)

// What the ledger keeps in the home folder.
const (
	DatabaseFile = "ledger.db"
	KeyFile      = "ledger.key"
	ownersFolder = "writers"
)

// Ledger is one handle on a home folder's ledger. It is safe for concurrent use.
type Ledger struct {
	home    string
	readers *sql.DB
	// writer and owner are nil after OpenExisting.
	writer *writer
	owner  *owner

	mu       sync.Mutex
	appended chan struct{}
	shares   map[witness.Actor]share
}

// Open opens home's ledger for writing, and creates or upgrades it as needed. It refuses a ledger
// whose head is not validly signed.
func Open(home string) (*Ledger, error) {
	return open(home, (*Ledger).openWriting)
}

// OpenExisting opens home's ledger for reading, whether or not its signature holds. It creates nothing; with no ledger
// there, its error is ErrNoLedger.
func OpenExisting(home string) (*Ledger, error) {
	return open(home, (*Ledger).openReading)
}

func open(home string, prepare func(*Ledger) error) (*Ledger, error) {
	if home == "" {
		return nil, problem.New(errors.New("no home folder was named for the ledger"), hintOtherHome)
	}
	home, err := filepath.Abs(home)
	if err != nil {
		return nil, problem.New(fmt.Errorf("the home folder cannot be found: %w", err), hintOtherHome)
	}
	l := &Ledger{home: home, appended: make(chan struct{}), shares: map[witness.Actor]share{}}
	if err := prepare(l); err != nil {
		_ = l.Close()
		return nil, l.explain(err)
	}
	return l, nil
}

func (l *Ledger) openWriting() (err error) {
	if err := os.MkdirAll(l.home, 0o700); err != nil {
		return err
	}
	if err := createPrivate(l.path()); err != nil {
		return err
	}
	if l.writer, err = openWriter(l.path(), l.keyPath()); err != nil {
		return err
	}
	if l.owner, err = claimOwner(filepath.Join(l.home, ownersFolder)); err != nil {
		return err
	}
	l.readers, err = connect(l.path(), readerOptions)
	return err
}

func (l *Ledger) openReading() error {
	_, err := os.Stat(l.path())
	if errors.Is(err, fs.ErrNotExist) {
		return ErrNoLedger
	}
	err = l.readWith(readerOptions)
	if _, noLog := os.Stat(l.path() + "-wal"); isReadOnly(err) && noLog != nil {
		// SQLite cannot make its shared memory in a read-only folder. With no log, the file alone is the ledger.
		_ = l.readers.Close()
		return l.readWith(readerOptions + "&immutable=1")
	}
	return err
}

func (l *Ledger) readWith(options string) (err error) {
	if l.readers, err = connect(l.path(), options); err != nil {
		return err
	}
	version, err := schemaVersion(l.readers)
	if err == nil && version == 0 {
		return ErrNoLedger
	}
	return err
}

// Close waits for an append in progress, then ends this handle. Its owner is no longer alive.
func (l *Ledger) Close() error {
	var errs []error
	if l.readers != nil {
		errs = append(errs, l.readers.Close())
	}
	if l.writer != nil {
		errs = append(errs, l.writer.close())
	}
	if l.owner != nil {
		errs = append(errs, l.owner.release())
	}
	return l.explain(errors.Join(errs...))
}

func (l *Ledger) path() string    { return filepath.Join(l.home, DatabaseFile) }
func (l *Ledger) keyPath() string { return filepath.Join(l.home, KeyFile) }

// Closing any descriptor of a file drops the process's SQLite locks on it, so no other Open may get
// past createPrivate while one is open.
var creating sync.Mutex

// createPrivate makes the file before SQLite would make it readable by all. SQLite's side files copy its mode.
func createPrivate(path string) error {
	creating.Lock()
	defer creating.Unlock()
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}

// Readers open the file as writable so that the last one to close can remove the log.
const readerOptions = "_pragma=busy_timeout(5000)&_pragma=query_only(1)"

func connect(path, options string) (*sql.DB, error) {
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: "mode=rw&" + options}
	return sql.Open("sqlite", address.String())
}
