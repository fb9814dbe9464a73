package ledger

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestOpenExistingCreatesNothing(t *testing.T) {
	home := t.TempDir()
	for _, folder := range []string{home, filepath.Join(home, "missing")} {
		_, err := OpenExisting(folder)
		wantProblem(t, err, "no ledger")
		if files, _ := os.ReadDir(home); !errors.Is(err, ErrNoLedger) || len(files) > 0 {
			t.Fatalf("got %v, leaving %v", err, files)
		}
	}
}

func TestAFileThatIsNotOursIsRefusedAndLeftAlone(t *testing.T) {
	for name, c := range map[string]struct {
		prepare func(home, path string)
		words   string
	}{
		"text": {func(_, path string) {
			check(t, os.WriteFile(path, []byte(strings.Repeat("text ", 200)), 0o600))
		}, "damaged"},
		"foreign": {func(home, _ string) { execute(t, outsider(t, home), `CREATE TABLE other (a)`) }, "not a Crosscheck ledger"},
		"newer":   {func(home, _ string) { execute(t, outsider(t, home), `PRAGMA user_version = 999`) }, "version 999"},
		"cut short": {func(home, path string) {
			check(t, opened(t, Open, home).Close())
			check(t, os.Truncate(path, 5000))
		}, "damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			home := t.TempDir()
			path := filepath.Join(home, DatabaseFile)
			c.prepare(home, path)
			before, err := os.ReadFile(path)
			check(t, err)
			_, err = Open(home)
			wantProblem(t, err, c.words)
			_, err = OpenExisting(home)
			wantProblem(t, err, c.words)
			if after, _ := os.ReadFile(path); string(after) != string(before) {
				t.Error("the file changed")
			}
		})
	}
}

func TestAHomeThatIsAFile(t *testing.T) {
	home := filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(home, nil, 0o600))
	_, err := Open(home)
	wantProblem(t, err, "cannot be used")
}

func TestALockedLedgerIsReportedAndCanBeRead(t *testing.T) {
	home := t.TempDir()
	l, db := opened(t, Open, home), outsider(t, home)
	defer func(usual time.Duration) { lockWait = usual }(lockWait)
	lockWait = 20 * time.Millisecond
	execute(t, db, `BEGIN IMMEDIATE`)
	_, err := l.Append(note("blocked"))
	wantProblem(t, err, "locked")
	_, err = Open(home)
	wantProblem(t, err, "locked")
	wantIntact(t, opened(t, OpenExisting, home), 0)
	execute(t, db, `ROLLBACK`)
	add(t, l, note("free"))
	wantIntact(t, l, 1)
}

func TestAFullDiskLosesNothingAndPasses(t *testing.T) {
	l := opened(t, Open, t.TempDir())
	add(t, l, note("one"))
	check(t, l.writer.exec(`PRAGMA max_page_count = 20`))
	large := readings("r1", 1)[0]
	_, err := l.Append(note("goes with it"), large)
	wantProblem(t, err, "disk is full")
	wantIntact(t, l, 1)
	check(t, l.writer.exec(`PRAGMA max_page_count = 100000`))
	add(t, l, large)
	wantIntact(t, l, 2)
}
