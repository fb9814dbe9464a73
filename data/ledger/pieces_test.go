package ledger

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/record"
)

// readings makes entries of half a megabyte, each of which differs from the last in one place.
func readings(run string, count int) (entries []record.Entry) {
	rows := make([]string, 20_000)
	for i := range rows {
		rows[i] = fmt.Sprintf("row %d of %s is in stock", i, run)
	}
	for n := range count {
		rows[n*1900] = "sold out"
		entry := note(strings.Join(rows, ","))
		entry.Run = run
		entries = append(entries, entry)
	}
	return entries
}

func TestALargePayloadStoresOnlyWhatIsNew(t *testing.T) {
	l := opened(t, Open, t.TempDir())
	stored := add(t, l, readings("r1", 10)...)
	if got := all(t, l, Query{}); !reflect.DeepEqual(got, stored) {
		t.Fatal("the entries are not read as they were written")
	}
	size, err := l.SizeOf("r1")
	check(t, err)
	if one := int64(len(stored[0].Payload)); size.Bytes < one || size.Bytes > one+9*20<<10 {
		t.Errorf("ten readings of %d bytes take %d", one, size.Bytes)
	}
	excerpt, err := l.Excerpt(stored[9:])
	if check(t, err); !bytes.Equal(excerpt[0].Payload, stored[9].Payload) {
		t.Error("an excerpt lacks the whole payload")
	}
	wantIntact(t, l, 10)
}

func TestALargeResultIsEventfulOnlyWithFindings(t *testing.T) {
	l, entries := opened(t, Open, t.TempDir()), readings("r1", 2)
	entries[0].Kind, entries[1].Kind = record.KindCallEnded, record.KindCallEnded
	entries[1].Payload = append([]byte(`{"findings":[],`), entries[1].Payload[1:]...)
	if stored := add(t, l, entries...); !reflect.DeepEqual(all(t, l, Query{Eventful: true}), stored[1:]) {
		t.Error("the query does not give just the result with findings")
	}
}

func TestAnAlteredPieceShows(t *testing.T) {
	for _, change := range []string{`UPDATE pieces SET bytes = CAST(upper(bytes) AS BLOB) WHERE id = 3`,
		`DELETE FROM pieces WHERE id = 3`,
		`REPLACE INTO pieces SELECT id, run, digest, x'00' FROM pieces WHERE id = 3`,
		`UPDATE entries SET payload = 'pieces 99999999999 1-'`,
		`UPDATE entries SET payload = payload || ' 1-9'`, `UPDATE entries SET payload = payload || ' "findings":'`} {
		home := t.TempDir()
		l, db := opened(t, Open, home), outsider(t, home)
		add(t, l, readings("r1", 1)...)
		if _, err := db.Exec(change); err == nil {
			t.Errorf("no trigger refuses %s", change)
		}
		execute(t, db,
			`DROP TRIGGER pieces_no_update; DROP TRIGGER pieces_no_delete; DROP TRIGGER pieces_no_replace; DROP TRIGGER entries_no_update;`+change)
		verified, err := l.Verify()
		if _, readErr := l.Entry(1); err != nil || verified.FirstBad != 1 || !errors.Is(readErr, ErrAltered) {
			t.Errorf("after %s, Verify gives %+v, %v, and Entry %v", change, verified, err, readErr)
		}
	}
}

func TestPruningDropsOnlyItsRunsPieces(t *testing.T) {
	home := t.TempDir()
	l, kept := opened(t, Open, home), readings("r1", 1)[0]
	kept.Run = "r2"
	add(t, l, append(readings("r1", 2), readings("gone", 2)...)...)
	want := add(t, l, kept)
	check(t, l.Prune(nil, witness.System, time.Now(), record.Scope{Run: "r1"}, record.Scope{Run: "gone"}))
	want = append(want, add(t, l, readings("r1", 1)...)...)
	_, err := l.Compact()
	check(t, err)
	for _, e := range want {
		if got, err := l.Entry(e.Seq); err != nil || !reflect.DeepEqual(got, e) {
			t.Errorf("entry %d is no longer whole: %v", e.Seq, err)
		}
	}
	wantIntact(t, l, 8)
	file, err := os.ReadFile(filepath.Join(home, DatabaseFile))
	if check(t, err); bytes.Contains(file, []byte("of gone is in stock")) {
		t.Error("a pruned run's text is still in the file")
	}
}
