package upkeep_test

import (
	"bytes"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"crosscheck/data/history"
	"crosscheck/data/ledger"
	"crosscheck/data/upkeep"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

type box struct {
	*ledger.Ledger
	t    *testing.T
	home string
}

func open(t *testing.T, home string) box {
	b := box{must(ledger.Open(home)), t, home}
	t.Cleanup(func() { _ = b.Close() })
	return b
}

// add appends to a run that has a session of the same name, and returns the last id.
func (b box) add(run string, payloads ...record.Payload) witness.EvidenceID {
	var entries []record.Entry
	for _, p := range payloads {
		entries = append(entries, must(record.New(record.Scope{Session: run, Run: run}, witness.Agent, p)))
	}
	return must(b.Append(entries...))[len(entries)-1].ID()
}

func (b box) ended(run string, payloads ...record.Payload) witness.EvidenceID {
	return b.add(run, slices.Concat([]record.Payload{record.RunStarted{}}, payloads, []record.Payload{record.RunEnded{}})...)
}

func (b box) prune(before time.Time) upkeep.PruneResult {
	return must(upkeep.Prune(b.Ledger, witness.Operator, upkeep.PruneOptions{Before: before}))
}

func (b box) wantIntact() {
	b.t.Helper()
	if v := must(b.Verify()); !v.Intact {
		b.t.Fatal(v.Problem)
	}
}

// busy has another writer append until the returned function is called.
func (b box) busy() (stop func()) {
	other, done := open(b.t, b.home), make(chan struct{})
	other.add("busy", record.RunStarted{})
	var writing sync.WaitGroup
	writing.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(time.Millisecond):
				other.add("busy", record.Noted{})
			}
		}
	})
	return func() { close(done); writing.Wait() }
}

func (b box) tamper(script string) {
	db := must(sql.Open("sqlite", filepath.Join(b.home, ledger.DatabaseFile)))
	defer db.Close()
	if _, err := db.Exec(script); err == nil {
		b.t.Errorf("the trigger allowed %s", script)
	}
	must(db.Exec(`DROP TRIGGER entries_no_update; ` + script))
}

func TestOnlyWhatNothingDependsOnIsPruned(t *testing.T) {
	b := open(t, t.TempDir())
	b.ended("old")
	b.add("old-fork", record.RunStarted{Parent: "old"}, record.RunEnded{})
	dead := open(t, b.home)
	dead.add("dead", record.RunStarted{})
	_ = dead.Close()
	b.add("running", record.RunStarted{})
	b.ended("claimed")
	b.add("", record.Claim{Evidence: []record.Citation{{ID: b.add("claimed-fork",
		record.RunStarted{Parent: "claimed"}, record.RunEnded{})}, {ID: "e999"}}})
	settled := &record.Handoff{Evidence: []witness.EvidenceID{b.ended("settled")}}
	b.ended("earlier", record.Incident{Key: "a", ID: "i1", Handoff: settled},
		record.Incident{Key: "a", ID: "i1", Status: record.IncidentResolved})
	b.ended("incident", record.Incident{Key: "a", ID: "i2"},
		record.ProposalStaged{Evidence: []witness.EvidenceID{b.ended("cited")}})
	b.ended("resumed", record.Incident{Key: "a", ID: "i2", Event: record.EventResumed})
	b.add("straddles", record.RunStarted{})
	before := time.Now()
	b.add("straddles", record.RunEnded{})

	want, head := []string{"old", "old-fork", "dead", "settled", "earlier"}, must(b.Head())
	dry := must(upkeep.Prune(b.Ledger, witness.Operator, upkeep.PruneOptions{Before: before, DryRun: true}))
	if !slices.Equal(dry.Runs, want) || must(b.Head()) != head {
		t.Errorf("dry run: %+v", dry)
	}
	if done := b.prune(before); !slices.Equal(done.Runs, want) || len(done.Kept) != 5 {
		t.Errorf("got %+v", done)
	}
	if again := b.prune(before); len(again.Runs) > 0 {
		t.Errorf("pruned twice: %v", again.Runs)
	}
	b.wantIntact()
	if _, err := history.Run(b.Ledger, "old"); !errors.Is(err, ledger.ErrPruned) {
		t.Errorf("got %v", err)
	}
	must(history.Proof(b.Ledger, "resumed", "i2", time.Now()))
}

func TestAPruneThatWasCutShortIsFinishedBesideAWriter(t *testing.T) {
	b := open(t, t.TempDir())
	b.ended("old", append(slices.Repeat([]record.Payload{record.Noted{Text: strings.Repeat("needle", 50)}}, 1200),
		record.Noted{Text: strings.Repeat("needle", 9000)})...)
	if err := b.Prune(nil, witness.Operator, time.Now(), record.Scope{Run: "old"}); err != nil {
		t.Fatal(err)
	}
	b.wantIntact()
	stop := b.busy()
	done := b.prune(time.Unix(1, 0))
	stop()
	b.wantIntact()
	if done.Freed < 100_000 {
		t.Errorf("freed %d bytes", done.Freed)
	}
	for _, name := range []string{"ledger.db", "ledger.db-wal"} {
		if bytes.Contains(must(os.ReadFile(filepath.Join(b.home, name))), []byte("needle")) {
			t.Errorf("%s still holds the text", name)
		}
	}
}

func TestABlankedPayloadIsStillAnAlteration(t *testing.T) {
	for _, where := range []string{`run = 'new' AND kind = 'run_ended'`, `kind = 'pruned'`, `run = ''`, `kind = 'noted'`} {
		b := open(t, t.TempDir())
		b.add("", record.Present{})
		b.ended("old")
		b.prune(time.Now())
		b.add("old", record.Noted{})
		b.ended("new")
		b.ended("newer")
		b.tamper(`UPDATE entries SET payload = NULL WHERE ` + where)
		_, pruning := upkeep.Prune(b.Ledger, witness.Operator, upkeep.PruneOptions{Before: time.Now()})
		_, copying := upkeep.Backup(b.Ledger, b.home, "")
		if v := must(b.Verify()); v.Intact || !errors.Is(pruning, ledger.ErrAltered) || !errors.Is(copying, ledger.ErrAltered) {
			t.Errorf("%s: %+v, %v, %v", where, v, pruning, copying)
		}
		if left := must(os.ReadDir(filepath.Join(b.home, "backups"))); len(left) > 0 {
			t.Errorf("left %v", left)
		}
	}
}

func TestABackupIsAPrivateHome(t *testing.T) {
	b := open(t, t.TempDir())
	b.ended("one")
	if err := os.WriteFile(filepath.Join(b.home, "ssh_host_ed25519_key"), []byte("host"), 0o600); err != nil {
		t.Fatal(err)
	}
	stop := b.busy()
	first, second := must(upkeep.Backup(b.Ledger, b.home, "")), must(upkeep.Backup(b.Ledger, b.home, ""))
	stop()
	if _, err := upkeep.Backup(b.Ledger, b.home, first.Path); err == nil || first.Path == second.Path {
		t.Error("a backup was overwritten")
	}
	for name, mode := range map[string]os.FileMode{"": 0o700, "ledger.db": 0o600, "ledger.key": 0o600,
		"ssh_host_ed25519_key": 0o600} {
		if got := must(os.Stat(filepath.Join(first.Path, name))).Mode().Perm(); got != mode {
			t.Errorf("%q has mode %v", name, got)
		}
	}
	restored := open(t, first.Path)
	restored.ended("two")
	restored.wantIntact()
	must(history.Run(restored.Ledger, "one"))
}

func TestAnOutlineCountsWhatTheWholeRunHas(t *testing.T) {
	b := open(t, t.TempDir())
	found := []witness.Finding{{Class: witness.FalseSuccess}}
	b.ended("one", record.CallStarted{}, record.CallEnded{CallID: "e2", Findings: found},
		record.CallStarted{}, record.CallEnded{CallID: "e4"},
		record.Checked{Phase: record.PhaseNow, Findings: []witness.Finding{{Message: "withdrawn"}}},
		record.Checked{Phase: record.PhaseEnd})
	if got := must(history.Outlines(b.Ledger, 0))[0]; got.CallCount != 2 || len(got.Findings) != 1 || !got.IsOver() {
		t.Errorf("got %+v", got.Run)
	}
}
