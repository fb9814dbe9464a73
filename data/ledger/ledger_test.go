package ledger

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"crosscheck/witness"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func opened(t testing.TB, open func(string) (*Ledger, error), home string) *Ledger {
	t.Helper()
	l, err := open(home)
	check(t, err)
	t.Cleanup(func() { check(t, l.Close()) })
	return l
}

func note(text string) record.Entry {
	return record.Entry{
		Kind: record.KindNoted, Scope: record.Scope{Session: "s1", Run: "r1"}, Actor: witness.System,
		Payload: fmt.Appendf(nil, `{"text":%q}`, text),
	}
}

func add(t testing.TB, l *Ledger, entries ...record.Entry) []record.Entry {
	t.Helper()
	stored, err := l.Append(entries...)
	check(t, err)
	return stored
}

func all(t testing.TB, r Reader, q Query) []record.Entry {
	t.Helper()
	var entries []record.Entry
	for e, err := range r.Entries(q) {
		check(t, err)
		entries = append(entries, e)
	}
	return entries
}

// outsider opens the file as any other SQLite program would.
func outsider(t testing.TB, home string) *sql.DB {
	t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(home, DatabaseFile))
	check(t, err)
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { db.Close() })
	return db
}

func execute(t testing.TB, db *sql.DB, script string, args ...any) {
	t.Helper()
	_, err := db.Exec(script, args...)
	check(t, err)
}

func wantIntact(t testing.TB, l *Ledger, entries int64) {
	t.Helper()
	got, err := l.Verify()
	check(t, err)
	if !got.Intact || got.Entries != entries || got.Key == "" {
		t.Fatalf("Verify = %+v, want %d intact entries", got, entries)
	}
}

func wantProblem(t testing.TB, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) || problem.Hint(err) == "" || strings.Contains(err.Error(), "\n") {
		t.Fatalf("got %v with hint %q, want one line with %q and a hint", err, problem.Hint(err), words)
	}
}

func TestEntriesComeBackByteForByte(t *testing.T) {
	home := filepath.Join(t.TempDir(), "a home?#%20é")
	l := opened(t, Open, home)
	wantIntact(t, l, 0)
	odd := note("")
	odd.Payload, odd.Actor = []byte("{ \"n\": 9007199254740993.10, \"s\": \"\xff\x00\" }"), "agent:\x00\xfe"
	given := []record.Entry{note("one"), odd}
	stored := add(t, l, given...)
	if given[0].Seq != 0 || stored[1].Seq != 2 || stored[1].Owner != l.Owner() || stored[1].Time.IsZero() {
		t.Fatalf("given %+v, stored %+v", given, stored)
	}
	reader := opened(t, OpenExisting, home)
	if got := all(t, reader, Query{}); !reflect.DeepEqual(got, stored) {
		t.Fatalf("read %+v, want %+v", got, stored)
	}
	wantIntact(t, reader, 2)
	if e, err := reader.Entry(2); err != nil || !reflect.DeepEqual(e, stored[1]) {
		t.Fatalf("Entry(2) = %+v, %v", e, err)
	}
	for _, seq := range []int64{-1, 0, 3} {
		if _, err := reader.Entry(seq); !errors.Is(err, ErrNoEntry) {
			t.Errorf("Entry(%d): %v", seq, err)
		}
	}
	_, err := reader.Append(note("no"))
	wantProblem(t, err, "only for reading")
	_, err = l.Append(note("kept back too"), record.Entry{Kind: record.KindNoted})
	wantProblem(t, err, "needs a kind and a payload")
	wantIntact(t, l, 2)
}

func TestOnlyItsUserCanReadTheHome(t *testing.T) {
	home := filepath.Join(t.TempDir(), "home")
	add(t, opened(t, Open, home), note("one"))
	for name, want := range map[string]os.FileMode{"": 0o700, DatabaseFile: 0o600, DatabaseFile + "-wal": 0o600,
		KeyFile: 0o600} {
		info, err := os.Stat(filepath.Join(home, name))
		check(t, err)
		if runtime.GOOS != "windows" && info.Mode().Perm() != want {
			t.Errorf("%q has mode %v, want %v", name, info.Mode().Perm(), want)
		}
	}
}

func TestAGuardComparesAndAppends(t *testing.T) {
	home := t.TempDir()
	taken := errors.New("taken")
	unclaimed := func(r Reader) error {
		for _, err := range r.Entries(Query{Run: "r1"}) {
			return errors.Join(taken, err)
		}
		runtime.Gosched()
		return nil
	}
	var group sync.WaitGroup
	for range 4 {
		l := opened(t, Open, home)
		for range 4 {
			group.Go(func() {
				if _, err := l.AppendIf(unclaimed, note("mine")); err != nil && err.Error() != "taken" {
					t.Error(err)
				}
			})
		}
	}
	group.Wait()
	wantIntact(t, opened(t, OpenExisting, home), 1)
}

func TestAGuardThatPanicsLetsGoOfTheLock(t *testing.T) {
	l := opened(t, Open, t.TempDir())
	func() {
		defer func() { _ = recover() }()
		_, _ = l.AppendIf(func(Reader) error { panic("bug") }, note("never"))
	}()
	add(t, l, note("next"))
	wantIntact(t, l, 1)
}

func TestAppendedFiresOnlyForAnAppend(t *testing.T) {
	l := opened(t, Open, t.TempDir())
	fired := func(c <-chan struct{}) bool {
		select {
		case <-c:
			return true
		default:
			return false
		}
	}
	next := l.Appended()
	add(t, l)
	if _, err := l.AppendIf(func(Reader) error { return errors.New("no") }, note("x")); err == nil || fired(next) {
		t.Fatal("fired with nothing appended")
	}
	add(t, l, note("x"))
	if !fired(next) || fired(l.Appended()) {
		t.Fatal("want the old channel closed and the new one open")
	}
}

func TestAnOwnerLivesUntilItCloses(t *testing.T) {
	home := t.TempDir()
	first, second := opened(t, Open, home), opened(t, Open, home)
	reader := opened(t, OpenExisting, home)
	if first.Owner() == second.Owner() || !first.Alive(first.Owner()) || !reader.Alive(first.Owner()) {
		t.Fatal("want two owners, both alive")
	}
	check(t, first.Close())
	for _, owner := range []string{first.Owner(), "", ".", "../" + ownersFolder + "/" + second.Owner()} {
		if second.Alive(owner) {
			t.Errorf("%q is alive", owner)
		}
	}
	_, err := first.Append(note("late"))
	wantProblem(t, err, "closed")
	check(t, second.Close())
	check(t, reader.Close())
	left, err := filepath.Glob(filepath.Join(home, "*"))
	check(t, err)
	locks, err := os.ReadDir(filepath.Join(home, ownersFolder))
	check(t, err)
	if len(locks) > 0 || slices.ContainsFunc(left, func(name string) bool { return strings.HasSuffix(name, "-wal") }) {
		t.Fatalf("left behind: %v %v", left, locks)
	}
}
