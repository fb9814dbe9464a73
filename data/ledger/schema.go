package ledger

import (
	"context"
	"database/sql"
	"fmt"
	"strconv"

	"crosscheck/witness/problem"
)

// migrations[n] takes a ledger from schema version n to n+1. One that has been released never changes.
var migrations = []string{`
CREATE TABLE entries (
	seq     INTEGER PRIMARY KEY,
	time    INTEGER NOT NULL,
	kind    TEXT NOT NULL,
	session TEXT NOT NULL,
	run     TEXT NOT NULL,
	fork    TEXT NOT NULL,
	actor   TEXT NOT NULL,
	owner   TEXT NOT NULL,
	digest  BLOB NOT NULL,
	hash    BLOB NOT NULL,
	payload TEXT
) STRICT;
CREATE INDEX entries_by_fork ON entries (fork) WHERE fork <> '';
CREATE INDEX entries_by_run ON entries (run) WHERE run <> '';
CREATE INDEX entries_by_session ON entries (session) WHERE session <> '';
CREATE INDEX entries_by_kind ON entries (kind);
CREATE INDEX entries_by_actor ON entries (actor);
CREATE TABLE head (
	id        INTEGER PRIMARY KEY CHECK (id = 1),
	seq       INTEGER NOT NULL,
	hash      BLOB NOT NULL,
	signer    BLOB NOT NULL,
	signature BLOB NOT NULL
) STRICT;
CREATE TRIGGER entries_no_update BEFORE UPDATE ON entries
	BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;
CREATE TRIGGER entries_no_delete BEFORE DELETE ON entries
	BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;
CREATE TRIGGER entries_no_replace BEFORE INSERT ON entries WHEN NEW.seq <= (SELECT max(seq) FROM entries)
	BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;
CREATE TRIGGER head_no_retreat BEFORE UPDATE ON head WHEN NEW.seq <= OLD.seq
	BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;
CREATE TRIGGER head_no_delete BEFORE DELETE ON head
	BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;
`, `
CREATE INDEX entries_pruned ON entries (kind, run) WHERE kind = 'pruned';
CREATE TABLE compacted (seq INTEGER PRIMARY KEY) STRICT;
DROP TRIGGER entries_no_update;
CREATE TRIGGER entries_no_update BEFORE UPDATE ON entries
	WHEN NEW.payload IS NOT NULL OR OLD.kind = 'pruned'
		OR (NEW.seq, NEW.time, NEW.kind, NEW.session, NEW.run, NEW.fork, NEW.actor, NEW.owner, NEW.digest, NEW.hash)
		<> (OLD.seq, OLD.time, OLD.kind, OLD.session, OLD.run, OLD.fork, OLD.actor, OLD.owner, OLD.digest, OLD.hash)
		OR NOT EXISTS (SELECT 1 FROM entries WHERE kind = 'pruned' AND run = OLD.run AND seq > OLD.seq)
	BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;
`, `
CREATE TABLE pieces (
	id     INTEGER PRIMARY KEY,
	run    TEXT NOT NULL,
	digest BLOB NOT NULL,
	bytes  BLOB NOT NULL
) STRICT;
CREATE UNIQUE INDEX pieces_by_digest ON pieces (run, digest);
CREATE TRIGGER pieces_no_update BEFORE UPDATE ON pieces
	BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;
CREATE TRIGGER pieces_no_replace BEFORE INSERT ON pieces
	WHEN EXISTS (SELECT 1 FROM pieces WHERE id = NEW.id) OR EXISTS (SELECT 1 FROM pieces WHERE run = NEW.run AND digest = NEW.digest)
	BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;
CREATE TRIGGER pieces_no_delete BEFORE DELETE ON pieces
	WHEN NOT EXISTS (SELECT 1 FROM entries WHERE kind = 'pruned' AND run = OLD.run)
	BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;
`}

// piecesSince is the first schema version that has pieces. A handle that only reads may have an earlier one.
const piecesSince = 3

// querier is a pool, a connection or a transaction.
type querier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// schemaVersion is 0 for an empty database. It refuses a newer schema and another program's database.
func schemaVersion(db querier) (int, error) {
	var version, objects int
	err := db.QueryRowContext(context.Background(),
		`SELECT user_version, (SELECT count(*) FROM sqlite_schema) FROM pragma_user_version`).Scan(&version, &objects)
	switch {
	case err != nil:
		return 0, err
	case version > len(migrations):
		return 0, problem.New(fmt.Errorf("the ledger has schema version %d, and this Crosscheck knows only up to %d",
			version, len(migrations)),
			"upgrade Crosscheck, or use another --home")
	case version < 0, version == 0 && objects > 0:
		return 0, errDamaged
	}
	return version, nil
}

// migrate runs inside a write transaction.
func (w *writer) migrate(from int) error {
	for version := from; version < len(migrations); version++ {
		if err := w.exec(migrations[version] + "PRAGMA user_version = " + strconv.Itoa(version+1)); err != nil {
			return err
		}
	}
	return nil
}
