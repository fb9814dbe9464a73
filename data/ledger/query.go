package ledger

import (
	"context"
	"database/sql"
	"fmt"
	"iter"
	"math"
	"strings"
	"time"

	"crosscheck/data/signing"
	"crosscheck/witness"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

// A page ends at whichever limit it reaches first.
const (
	pageEntries = 256
	pageBytes   = 4 << 20
)

// findingsKey is what Query.Eventful looks for in a row.
const findingsKey = `"findings":`

const entryColumns = `seq, time, kind, session, run, fork, actor, owner, payload`

// linkedColumns are what scanLinked reads.
const linkedColumns = entryColumns + `, digest, hash, (SELECT hash FROM entries AS earlier WHERE earlier.seq = entries.seq - 1)`

// Reader reads entries.
type Reader interface {
	Entries(q Query) iter.Seq2[record.Entry, error]
}

// Query picks entries. Zero fields do not filter.
type Query struct {
	// After and Before bound Seq, and are themselves left out.
	After, Before             int64
	Session, Run, Fork, Owner string
	// Actor must match whole: "agent" does not match "agent:name".
	Actor witness.Actor
	Kinds []record.Kind
	// Live leaves out the entries of forks.
	Live bool
	// Eventful leaves out the results of calls that have no findings.
	Eventful bool
	// Newest puts the newest entry first.
	Newest bool
	Limit  int
}

// Entries streams what q picks, oldest first. An error ends the stream, and an entry that fails its
// hashes is ErrAltered. Nothing is held while the loop's body runs, so
// it may call the ledger; what it appends is not part of the stream.
func (l *Ledger) Entries(q Query) iter.Seq2[record.Entry, error] {
	return func(yield func(record.Entry, error) bool) {
		rest, left := q, math.MaxInt
		if q.Limit > 0 {
			left = q.Limit
		}
		for left > 0 {
			page, more, err := l.page(rest, min(left, pageEntries))
			if left -= len(page); err == nil && more && left > 0 {
				rest, err = l.remainder(rest, page[len(page)-1].Seq)
			}
			if err != nil {
				yield(record.Entry{}, l.explain(err))
				return
			}
			for _, e := range page {
				if !yield(e, nil) {
					return
				}
			}
			if !more {
				return
			}
		}
	}
}

// remainder narrows q to what follows the entry last, among the entries that exist now.
func (l *Ledger) remainder(q Query, last int64) (Query, error) {
	if q.Newest {
		q.Before = last
		return q, nil
	}
	q.After = last
	head, err := l.Head()
	if q.Before == 0 || q.Before > head {
		q.Before = head + 1
	}
	return q, err
}

func (l *Ledger) page(q Query, limit int) (page []record.Entry, more bool, err error) {
	query, args := q.statement(limit)
	conn, err := l.readers.Conn(context.Background())
	if err != nil {
		return nil, false, err
	}
	defer conn.Close()
	rows, err := conn.QueryContext(context.Background(), query, args...)
	if err != nil {
		return nil, false, err
	}
	defer rows.Close()
	size := 0
	for size < pageBytes && rows.Next() {
		e, err := scanLinked(conn, rows)
		if err != nil {
			return nil, false, err
		}
		if fault := e.Fault(); fault != "" {
			return nil, false, problem.New(fmt.Errorf("%w: entry %s %s", ErrAltered, e.ID(), fault),
				"run `crosscheck verify` to check the whole ledger")
		}
		page = append(page, e.Entry)
		size += len(e.Payload)
	}
	return page, len(page) == limit || size >= pageBytes, rows.Err()
}

// statement searches one index, the narrowest that q allows: a + before a column keeps SQLite off its index.
// Only sequence numbers are sorted, never payloads.
func (q Query) statement(limit int) (string, []any) {
	where, args := "seq > ?", []any{q.After}
	if q.Before != 0 {
		where, args = where+" AND seq < ?", append(args, q.Before)
	}
	if q.Live {
		where += " AND fork = ''"
	}
	if q.Eventful {
		where += ` AND (+kind <> 'call_ended' OR payload IS NULL OR instr(payload, '` + findingsKey + `'))`
	}
	unindexed := ""
	match := func(column string, wanted ...string) {
		if len(wanted) == 0 || len(wanted) == 1 && wanted[0] == "" {
			return
		}
		column, unindexed = unindexed+column, "+"
		// The partial indexes apply only where the query repeats their condition.
		where += " AND " + column + " <> '' AND " + column + " IN (?" + strings.Repeat(", ?", len(wanted)-1) + ")"
		for _, text := range wanted {
			args = append(args, text)
		}
	}
	kinds := make([]string, len(q.Kinds))
	for i, kind := range q.Kinds {
		kinds[i] = string(kind)
	}
	match("fork", q.Fork)
	match("run", q.Run)
	match("session", q.Session)
	match("kind", kinds...)
	match("actor", string(q.Actor))
	match("owner", q.Owner)
	order := " ORDER BY seq"
	if q.Newest {
		order += " DESC"
	}
	return "SELECT " + linkedColumns + " FROM entries WHERE seq IN (SELECT seq FROM entries WHERE " +
			where + order + " LIMIT ?)" + order,
		append(args, limit)
}

func scanLinked(in view, rows *sql.Rows) (linked signing.Linked, err error) {
	var digest, link, previous []byte
	linked.Entry, err = scanEntry(in, rows, &digest, &link, &previous)
	copy(linked.Digest[:], digest)
	copy(linked.Link[:], link)
	copy(linked.Previous[:], previous)
	return linked, err
}

// scanEntry reads entryColumns, and any further columns into extra.
func scanEntry(in view, rows *sql.Rows, extra ...any) (record.Entry, error) {
	var e record.Entry
	var nanoseconds int64
	columns := []any{&e.Seq, &nanoseconds, (*string)(&e.Kind), &e.Session, &e.Run, &e.Fork,
		(*string)(&e.Actor), &e.Owner, (*[]byte)(&e.Payload)}
	if rows.Scan(append(columns, extra...)...) != nil {
		return record.Entry{}, errDamaged
	}
	payload, err := whole(in, e.Payload)
	e.Time, e.Payload = time.Unix(0, nanoseconds).UTC(), payload
	return e, err
}

// Entry returns one entry, or ErrNoEntry.
func (l *Ledger) Entry(seq int64) (record.Entry, error) {
	for e, err := range l.Entries(Query{After: seq - 1, Limit: 1}) {
		if err != nil || e.Seq == seq {
			return e, err
		}
	}
	return record.Entry{}, problem.New(fmt.Errorf("%w %s", ErrNoEntry, record.Entry{Seq: seq}.ID()),
		"`crosscheck show last` lists the latest run's ids")
}

// Head returns the newest entry's Seq, or 0 for an empty ledger.
func (l *Ledger) Head() (int64, error) {
	var seq int64
	err := l.readers.QueryRow(`SELECT coalesce(max(seq), 0) FROM entries`).Scan(&seq)
	return seq, l.explain(err)
}
