package ledger

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

// KindPruned is the kind of a Pruned.
const KindPruned record.Kind = "pruned"

// Pruned is the last entry of a run whose payloads were dropped. It alone excuses their absence.
type Pruned struct {
	Run string `json:"run"`
	// Before is the time that the run was older than.
	Before time.Time `json:"before"`
}

// Kind returns KindPruned.
func (Pruned) Kind() record.Kind { return KindPruned }

// selectPruning gives the Seq of the entry that pruned a run, or 0.
const selectPruning = `SELECT coalesce((SELECT seq FROM entries WHERE kind = 'pruned' AND run = ? ORDER BY seq DESC LIMIT 1), 0)`

// Prune commits that runs are pruned, all or none, unless guard objects as in AppendIf. It drops only their
// first payloads, by which readers know them. Compact drops the rest.
func (l *Ledger) Prune(guard func(Reader) error, actor witness.Actor, before time.Time, runs ...record.Scope) error {
	entries := make([]record.Entry, len(runs))
	for i, scope := range runs {
		var err error
		if entries[i], err = record.New(scope, actor, Pruned{scope.Run, before.UTC()}); err != nil {
			return err
		}
	}
	_, err := l.appendThen(guard, entries, func() error {
		for _, scope := range runs {
			err := l.writer.run(`UPDATE entries SET payload = NULL
				WHERE seq = (SELECT seq FROM entries WHERE run <> '' AND run = ? ORDER BY seq LIMIT 1)`, scope.Run)
			if err != nil {
				return err
			}
		}
		return nil
	})
	return err
}

// Missing says why e has no payload: ErrPruned, or else ErrAltered.
func (l *Ledger) Missing(e record.Entry) error {
	var seq int64
	if err := l.readers.QueryRow(selectPruning, e.Run).Scan(&seq); err != nil {
		return l.explain(err)
	}
	if !excuses(seq, e) {
		return problem.New(fmt.Errorf("%w: entry %s has lost its payload", ErrAltered, e.ID()),
			"run `crosscheck verify` to check the whole ledger")
	}
	pruning, err := l.Entry(seq)
	if err != nil {
		return err
	}
	return problem.New(fmt.Errorf("run %s %w on %s by %s (%s)", e.Run, ErrPruned,
		pruning.Time.Local().Format(time.DateOnly), pruning.Actor, pruning.ID()),
		"a backup from before then still has it: name that folder with --home")
}

func excuses(pruning int64, e record.Entry) bool {
	return e.Payload == nil && e.Run != "" && e.Kind != KindPruned && e.Seq < pruning
}

// prunings finds the entries that pruned runs, in one snapshot and in bounded memory. It trusts what it
// finds, since each comes later in the chain, and is checked in its turn.
type prunings struct {
	snapshot *sql.Tx
	recent   map[string]int64
}

func (p *prunings) excuse(e record.Entry) (bool, error) {
	const remembered = 1024
	seq, known := p.recent[e.Run]
	if !known {
		if err := p.snapshot.QueryRow(selectPruning, e.Run).Scan(&seq); err != nil {
			return false, err
		}
		if len(p.recent) >= remembered {
			clear(p.recent)
		}
		p.recent[e.Run] = seq
	}
	return excuses(seq, e), nil
}

// dropPayloads empties a pruned run in short transactions, so that other writers get their turns.
func (w *writer) dropPayloads(pruning record.Entry) error {
	const batch = 500
	for after := int64(0); ; {
		var last sql.NullInt64
		err := w.transact(func() error {
			err := w.conn.QueryRowContext(context.Background(), `SELECT max(seq) FROM
				(SELECT seq FROM entries WHERE run <> '' AND run = ? AND seq > ? ORDER BY seq LIMIT ?)`,
				pruning.Run, after, batch).Scan(&last)
			if err != nil {
				return err
			}
			return w.run(`UPDATE entries SET payload = NULL WHERE run <> '' AND run = ? AND seq > ? AND seq <= ?
				AND payload IS NOT NULL AND kind <> 'pruned'`, pruning.Run, after, min(last.Int64, pruning.Seq))
		})
		if err != nil || !last.Valid || last.Int64 >= pruning.Seq {
			return err
		}
		after = last.Int64
		time.Sleep(time.Millisecond)
	}
}

// Size is how many payloads a run has, and the bytes that are stored for them.
type Size struct {
	Entries int64 `json:"entries"`
	Bytes   int64 `json:"bytes"`
}

// SizeOf measures a run.
func (l *Ledger) SizeOf(run string) (size Size, err error) {
	err = l.readers.QueryRow(`SELECT count(octet_length(payload)), coalesce(sum(octet_length(payload)), 0)
		FROM entries WHERE run <> '' AND run = ?`, run).Scan(&size.Entries, &size.Bytes)
	version, inPieces := 0, int64(0)
	if err == nil {
		version, err = schemaVersion(l.readers)
	}
	if version >= piecesSince {
		err = l.readers.QueryRow(`SELECT coalesce(sum(length(bytes)), 0) FROM pieces WHERE run = ?`, run).Scan(&inPieces)
	}
	size.Bytes += inPieces
	return size, l.explain(err)
}
