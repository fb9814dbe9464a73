package ledger

import (
	"bytes"
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"strconv"
	"strings"

	"crosscheck/witness/record"
)

// A large payload is stored in pieces, and a run stores each piece once. The content chooses where pieces end, so a
// reading that differs from an earlier one in one field adds a piece or two. In place of the payload, the entry's row
// has its length and the ids of its pieces: "pieces 5242880 1-300 641 302-640", and findingsKey if the payload has it.
// Digests and readers see the whole payload, so a piece that is changed or lost shows as an altered entry.

const (
	inPiecesFrom = 64 << 10
	piecesPrefix = "pieces "
	// A piece goes on for about 1<<pieceBits bytes past the shortest.
	shortestPiece = 4 << 10
	pieceBits     = 12
	longestPiece  = 32 << 10
	// SQLite itself holds no longer text.
	longestPayload = 1_000_000_000
)

// gear has a number for each byte, for a hash that rolls over the last 64. Other numbers would only share less.
var gear = func() (numbers [256]uint64) {
	source := rand.NewPCG(1, 1)
	for i := range numbers {
		numbers[i] = source.Uint64()
	}
	return numbers
}()

func piecesOf(payload []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := payload; len(rest) > 0; {
			end, hash := min(len(rest), longestPiece), uint64(0)
			for i := shortestPiece - 64; i < end; i++ {
				if hash = hash<<1 + gear[rest[i]]; hash>>(64-pieceBits) == 0 && i >= shortestPiece {
					end = i
				}
			}
			if !yield(rest[:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}

// stored returns what an entry's row holds for its payload, and stores the pieces that its run lacks.
func (w *writer) stored(e record.Entry) (string, error) {
	if bytes.HasPrefix(e.Payload, []byte(piecesPrefix)) {
		return "", errors.New("a payload must be JSON")
	}
	if len(e.Payload) < inPiecesFrom || e.Run == "" {
		return string(e.Payload), nil
	}
	// The pieces of a pruned run are about to be dropped.
	if pruning, err := w.number(selectPruning, e.Run); err != nil || pruning != 0 {
		return string(e.Payload), err
	}
	var spans [][2]int64
	for piece := range piecesOf(e.Payload) {
		id, err := w.pieceID(e.Run, piece)
		if err != nil {
			return "", err
		}
		if last := len(spans) - 1; last >= 0 && spans[last][1] == id-1 {
			spans[last][1] = id
		} else {
			spans = append(spans, [2]int64{id, id})
		}
	}
	list := fmt.Append(nil, piecesPrefix, len(e.Payload))
	for _, span := range spans {
		if list = fmt.Appendf(list, " %d", span[0]); span[1] > span[0] {
			list = fmt.Appendf(list, "-%d", span[1])
		}
	}
	if bytes.Contains(e.Payload, []byte(findingsKey)) {
		list = append(list, " "+findingsKey...)
	}
	return string(list), nil
}

func (w *writer) pieceID(run string, piece []byte) (int64, error) {
	digest := sha256.Sum256(piece)
	id, err := w.number(`SELECT id FROM pieces WHERE run = ? AND digest = ?`, run, digest[:])
	if errors.Is(err, sql.ErrNoRows) {
		return w.number(`INSERT INTO pieces (run, digest, bytes) VALUES (?, ?, ?) RETURNING id`, run, digest[:], piece)
	}
	return id, err
}

func (w *writer) number(query string, args ...any) (number int64, err error) {
	statement, err := w.prepared(query)
	if err == nil {
		err = statement.QueryRow(args...).Scan(&number)
	}
	return number, err
}

// dropPieces follows the dropping of all of a run's payloads. Its transactions are short, as theirs are.
func (w *writer) dropPieces(run string) error {
	for left := int64(1); left > 0; {
		err := w.transact(func() (err error) {
			if err = w.run(`DELETE FROM pieces WHERE id IN (SELECT id FROM pieces WHERE run = ? LIMIT 500)`, run); err == nil {
				left, err = w.number(`SELECT EXISTS (SELECT 1 FROM pieces WHERE run = ?)`, run)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// view is a transaction, or a connection whose open query keeps it on one snapshot.
type view interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// whole returns the payload that a row stands for. A list that does not add up is returned as it is, and fails its digest.
func whole(in view, stored []byte) ([]byte, error) {
	list, inPieces := bytes.CutPrefix(stored, []byte(piecesPrefix))
	if !inPieces {
		return stored, nil
	}
	places, marked := strings.CutSuffix(string(list), findingsKey)
	length, spans, _ := strings.Cut(places, " ")
	size, err := strconv.Atoi(length)
	if readable := err == nil && size >= 0 && size <= longestPayload; !readable {
		return stored, nil
	}
	payload := make([]byte, 0, size)
	for span := range strings.FieldsSeq(spans) {
		first, last, isRange := strings.Cut(span, "-")
		if !isRange {
			last = first
		}
		if payload, err = appendPieces(in, payload, first, last); err != nil || len(payload) > size {
			return stored, err
		}
	}
	// Queries go by the mark, and no digest covers it.
	if len(payload) < size || marked != bytes.Contains(payload, []byte(findingsKey)) {
		return stored, nil
	}
	return payload, nil
}

// appendPieces stops once payload has outgrown its room.
func appendPieces(in view, payload []byte, first, last string) ([]byte, error) {
	rows, err := in.QueryContext(context.Background(),
		`SELECT bytes FROM pieces WHERE id BETWEEN ? AND ? ORDER BY id`, first, last)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for room := cap(payload); len(payload) <= room && rows.Next(); {
		var piece sql.RawBytes
		if rows.Scan(&piece) != nil {
			return nil, errDamaged
		}
		payload = append(payload, piece...)
	}
	return payload, rows.Err()
}
