package ledger

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"syscall"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"crosscheck/witness/problem"
)

// Errors that callers tell apart with errors.Is.
var (
	ErrNoLedger = errors.New("there is no ledger")
	ErrNoEntry  = errors.New("the ledger has no entry")
	ErrAltered  = errors.New("the ledger was altered")
	ErrPruned   = errors.New("was pruned")
	// ErrFull marks a write that may succeed once there is room.
	ErrFull = errors.New("the disk is full")
	// ErrLocked marks one that may succeed once another program lets go.
	ErrLocked = errors.New("locked by another program")
)

var (
	errDamaged     = errors.New("the ledger is damaged")
	errClosed      = problem.New(errors.New("the ledger is closed"), "open it again")
	errOnlyReading = problem.New(errors.New("the ledger is open only for reading"), "open it with ledger.Open")
)

const (
	hintOtherHome = "name a folder that you can write to with --home or CROSSCHECK_HOME"
	hintMoveAside = "restore it from a backup, or move ledger.db aside to start a new one"
	hintFirstRun  = "record a run first, as with `crosscheck run practice:store`, or name another folder with --home"
)

// explain turns what SQLite or the system said into one sentence with a hint.
func (l *Ledger) explain(err error) error {
	path := l.path()
	switch {
	case err == nil || problem.Hint(err) != "":
		return err
	case errors.Is(err, ErrNoLedger):
		return problem.New(fmt.Errorf("%w in %s", err, l.home), hintFirstRun)
	case isBusy(err):
		return problem.New(fmt.Errorf("the ledger %s is %w", path, ErrLocked),
			"close the program that holds it, such as a SQLite shell inside a transaction, or use another --home")
	case isDamage(err):
		return problem.New(fmt.Errorf("the ledger %s is damaged, or is not a Crosscheck ledger", path), hintMoveAside)
	case code(err) == codes.SQLITE_FULL, errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT),
		errors.Is(err, syscall.EFBIG):
		return problem.New(fmt.Errorf("the ledger %s cannot grow, because %w", path, ErrFull),
			"free some space, or put --home on another disk")
	case code(err) == codes.SQLITE_IOERR:
		return problem.New(fmt.Errorf("the ledger %s cannot be used, because %w or failing", path, ErrFull),
			"free some space and check the disk, or put --home on another one")
	case isReadOnly(err):
		return problem.New(fmt.Errorf("the ledger %s is read-only or cannot be opened", path),
			"fix the permissions, or "+hintOtherHome)
	default:
		return problem.New(fmt.Errorf("the ledger %s cannot be used: %w", path, err), hintOtherHome)
	}
}

// code returns SQLite's primary result code, or 0 for an error that is not SQLite's.
func code(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code() & 0xff
	}
	return 0
}

func isBusy(err error) bool { return code(err) == codes.SQLITE_BUSY }

func isDamage(err error) bool {
	switch code(err) {
	case codes.SQLITE_CORRUPT, codes.SQLITE_NOTADB:
		return true
	case codes.SQLITE_ERROR:
		// A dropped table or column has no code of its own.
		return strings.Contains(err.Error(), "no such ") || strings.Contains(err.Error(), "has no column")
	default:
		return errors.Is(err, errDamaged)
	}
}

func isReadOnly(err error) bool {
	return code(err) == codes.SQLITE_READONLY || code(err) == codes.SQLITE_CANTOPEN ||
		errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}
