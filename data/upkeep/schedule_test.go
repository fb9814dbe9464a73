package upkeep_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"crosscheck/data/history"
	"crosscheck/data/upkeep"
	"crosscheck/witness/record"
)

func (b box) schedule() *upkeep.Schedule { return &upkeep.Schedule{Ledger: b.Ledger, Home: b.home} }

func TestScheduledBackupsAreSpacedAndBounded(t *testing.T) {
	t.Parallel()
	b, policy, now := open(t, t.TempDir()), record.ReviewPolicy{BackupHours: 2}, time.Now()
	b.ended("one")
	if done := must(b.schedule().RunDue(record.ReviewPolicy{}, now)); done != (upkeep.DueResult{}) {
		t.Fatalf("with both off it did %+v", done)
	}
	byHand, scheduled := must(upkeep.Backup(b.Ledger, b.home, "")).Path, filepath.Join(b.home, "backups", "scheduled")
	if err := os.MkdirAll(filepath.Join(scheduled, now.UTC().Format("2006-01-02T150405Z"), "unfinished"), 0o700); err != nil {
		t.Fatal(err)
	}
	var made []string
	for hour := range 2 * (upkeep.KeptBackups + 2) {
		// Each turn is that of a server which has just started.
		done := must(b.schedule().RunDue(policy, now.Add(time.Duration(hour)*time.Hour)))
		if (done.Backup != nil) != (hour%2 == 0) {
			t.Fatalf("in hour %d the backup is %+v", hour, done.Backup)
		} else if done.Backup != nil {
			made = append(made, done.Backup.Path)
		}
	}
	if left := must(filepath.Glob(filepath.Join(scheduled, "*"))); !slices.Equal(left, made[2:]) {
		t.Errorf("%v are left of %v", left, made)
	}
	must(os.Stat(byHand))
	done := must(b.schedule().RunDue(policy, now.Add(-time.Hour)))
	if done.Backup == nil {
		t.Fatal("a clock that was set back stopped the backups")
	}
	open(t, done.Backup.Path).wantIntact()
}

func TestAScheduledPruneWaitsForItsBackup(t *testing.T) {
	t.Parallel()
	b, policy, now := open(t, t.TempDir()), record.ReviewPolicy{BackupHours: 24, RetentionDays: 30}, time.Now()
	b.ended("old")
	schedule, obstacle := b.schedule(), filepath.Join(b.home, "backups")
	if done := must(schedule.RunDue(policy, now.AddDate(0, 0, 29))); len(done.Pruned.Runs) > 0 {
		t.Fatalf("it pruned %v too early", done.Pruned.Runs)
	}

	later := now.AddDate(0, 0, 31)
	must(0, os.RemoveAll(obstacle))
	must(0, os.WriteFile(obstacle, nil, 0o600))
	if done, err := schedule.RunDue(policy, later); err == nil || done.Pruned != nil {
		t.Fatalf("with no backup it did %+v, %v", done, err)
	}
	must(0, os.Remove(obstacle))
	if done := must(schedule.RunDue(policy, later.Add(time.Minute))); done != (upkeep.DueResult{}) {
		t.Fatalf("just after a failure it did %+v", done)
	}

	done := must(schedule.RunDue(policy, later.Add(time.Hour)))
	if !slices.Equal(done.Pruned.Runs, []string{"old"}) {
		t.Fatalf("it pruned %v", done.Pruned.Runs)
	}
	b.wantIntact()
	must(history.Run(open(t, done.Backup.Path).Ledger, "old"))
	if done := must(schedule.RunDue(policy, later.Add(2*time.Hour))); done != (upkeep.DueResult{}) {
		t.Errorf("an hour later it did %+v", done)
	}
}
