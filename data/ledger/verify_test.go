package ledger

import (
	"bytes"
	"crypto/ed25519"
	"crypto/x509"
	"database/sql"
	"encoding/pem"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"crosscheck/data/signing"
	"crosscheck/witness/record"
)

const dropTriggers = `DROP TRIGGER entries_no_update; DROP TRIGGER entries_no_delete; DROP TRIGGER entries_no_replace;
	DROP TRIGGER head_no_retreat; DROP TRIGGER head_no_delete`

// victim is an open ledger of five entries, with its triggers gone and its head at three kept as old_head.
type victim struct {
	*Ledger
	db *sql.DB
}

func newVictim(t *testing.T) victim {
	home := t.TempDir()
	v := victim{opened(t, Open, home), outsider(t, home)}
	add(t, v.Ledger, note("one"), note("two"), note("three"))
	execute(t, v.db, `CREATE TABLE old_head AS SELECT * FROM head; `+dropTriggers)
	add(t, v.Ledger, note("four"), note("five"))
	return v
}

// rechain edits an entry and recomputes every hash, as anyone can, and returns the last.
func (v victim) rechain(t *testing.T) (link signing.Hash) {
	entries := all(t, v, Query{})
	entries[1].Payload = []byte("{}")
	execute(t, v.db, `UPDATE entries SET payload = '{}' WHERE seq = 2`)
	for _, e := range entries {
		digest := signing.Digest(e.Payload)
		link = signing.Link(link, e, digest)
		execute(t, v.db, `UPDATE entries SET digest = ?, hash = ? WHERE seq = ?`, digest[:], link[:], e.Seq)
	}
	return link
}

func TestVerifyNamesWhatWasDone(t *testing.T) {
	script := func(text string) func(*testing.T, victim) {
		return func(t *testing.T, v victim) { execute(t, v.db, text) }
	}
	removeKey := func(t *testing.T, v victim) { check(t, os.Remove(v.keyPath())) }
	for name, c := range map[string]struct {
		tamper   func(*testing.T, victim)
		firstBad int64
		words    string
		// unsigned says that the head no longer holds, so that writers must refuse.
		unsigned bool
	}{
		"payload": {script(`UPDATE entries SET payload = replace(payload, 't', 'T') WHERE seq IN (2, 4)`),
			2, "e2 was edited", false},
		"actor":      {script(`UPDATE entries SET actor = 'operator' WHERE seq = 3`), 3, "edited", false},
		"last entry": {script(`UPDATE entries SET time = time + 1 WHERE seq = 5`), 5, "edited", false},
		"no payload": {script(`UPDATE entries SET payload = NULL WHERE seq = 4`), 4, "lost its payload", false},
		"removed":    {script(`DELETE FROM entries WHERE seq = 1`), 1, "e1 was removed", false},
		"reordered": {script(
			`UPDATE entries SET seq = -seq WHERE seq IN (2, 3); UPDATE entries SET seq = 5 + seq WHERE seq < 0`),
			2, "reordered", false},
		"put first":    {script(`UPDATE entries SET seq = -1 WHERE seq = 2`), -1, "before the first", false},
		"tail cut":     {script(`DELETE FROM entries WHERE seq > 3`), 4, "all after it were removed", true},
		"emptied":      {script(`DELETE FROM entries`), 1, "removed", true},
		"dropped":      {script(`DROP TABLE entries`), 1, "damaged", true},
		"head removed": {script(`DELETE FROM head`), 0, "head was removed", true},
		"all removed":  {script(`DELETE FROM entries; DELETE FROM head`), 0, "head was removed", true},
		"head dropped": {script(`DROP TABLE head`), 0, "head was removed", true},
		"stale head":   {script(`REPLACE INTO head SELECT * FROM old_head`), 4, "not signed", true},
		"head moved": {script(
			`DELETE FROM entries WHERE seq = 5; UPDATE head SET seq = 4, hash = (SELECT hash FROM entries WHERE seq = 4)`),
			0, "signature", true},
		"rechained": {func(t *testing.T, v victim) { v.rechain(t) }, 0, "rewritten", true},
		"rechained with its head": {func(t *testing.T, v victim) {
			link := v.rechain(t)
			execute(t, v.db, `UPDATE head SET hash = ?`, link[:])
		}, 0, "signature", true},
		"key missing": {removeKey, 0, "is missing", true},
		"key damaged": {func(t *testing.T, v victim) { check(t, os.WriteFile(v.keyPath(), nil, 0o600)) }, 0, "is damaged", true},
		"key swapped": {func(t *testing.T, v victim) {
			removeKey(t, v)
			_, err := signing.LoadOrCreateKey(v.keyPath())
			check(t, err)
		}, 0, "another key", true},
	} {
		t.Run(name, func(t *testing.T) {
			v := newVictim(t)
			wantIntact(t, v.Ledger, 5)
			c.tamper(t, v)
			// A writer that is open keeps the key it started with.
			if !strings.HasPrefix(name, "key") {
				if _, err := v.Append(note("six")); (err != nil) != c.unsigned {
					t.Errorf("Append: %v", err)
				}
			}
			if c.unsigned {
				_, err := Open(v.home)
				wantProblem(t, err, "ledger")
			}
			got, err := opened(t, OpenExisting, v.home).Verify()
			if err != nil || got.Intact || got.FirstBad != c.firstBad || !strings.Contains(got.Problem, c.words) {
				t.Errorf("Verify = %+v, %v; want entry %d and %q", got, err, c.firstBad, c.words)
			}
		})
	}
}

func TestTriggersRefuseChanges(t *testing.T) {
	home := t.TempDir()
	l := opened(t, Open, home)
	add(t, l, note("one"))
	db := outsider(t, home)
	for _, statement := range []string{
		`UPDATE entries SET actor = 'x'`, `DELETE FROM entries`, `REPLACE INTO entries SELECT * FROM entries`,
		`DELETE FROM head`, `UPDATE head SET seq = 0`,
	} {
		if _, err := db.Exec(statement); err == nil || !strings.Contains(err.Error(), "append-only") {
			t.Errorf("%s: %v", statement, err)
		}
	}
	wantIntact(t, l, 1)
}

func TestVerifyReportsAWreckedPage(t *testing.T) {
	l := opened(t, Open, t.TempDir())
	for range 100 {
		add(t, l, note(strings.Repeat("filler", 50)))
	}
	add(t, l, note("the wrecked one"))
	check(t, l.Close())
	data, err := os.ReadFile(l.path())
	check(t, err)
	const pageSize = 4096
	page := bytes.Index(data, []byte("the wrecked one")) / pageSize * pageSize
	clear(data[page : page+pageSize])
	check(t, os.WriteFile(l.path(), data, 0o600))
	got, err := opened(t, OpenExisting, l.home).Verify()
	if err != nil || got.Intact || got.FirstBad < 80 || !strings.Contains(got.Problem, "damaged") {
		t.Fatalf("Verify = %+v, %v", got, err)
	}
}

// The fixture was written by schema version 1, and must never be written again.
func TestAVersion1LedgerStillOpens(t *testing.T) {
	home := t.TempDir()
	script, err := os.ReadFile(filepath.Join("testdata", "version1.sql"))
	check(t, err)
	execute(t, outsider(t, home), string(script))
	check(t, os.WriteFile(filepath.Join(home, KeyFile), fixtureKey(t), 0o600))

	reader := opened(t, OpenExisting, home)
	wantIntact(t, reader, 2)
	e, err := reader.Entry(2)
	check(t, err)
	if noted, ok := record.Decode[record.Noted](e); !ok || noted.Text != "two" || e.Run != "r1" {
		t.Errorf("got %+v", e)
	}
	l := opened(t, Open, home)
	add(t, l, note("three"))
	wantIntact(t, l, 3)
}

// fixtureKey is the key whose seed is all zeros.
func fixtureKey(t *testing.T) []byte {
	der, err := x509.MarshalPKCS8PrivateKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)))
	check(t, err)
	return pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})
}
