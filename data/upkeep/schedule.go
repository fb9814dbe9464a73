package upkeep

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"crosscheck/data/ledger"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

// KeptBackups is how many scheduled backups stay.
const KeptBackups = 7

const (
	// scheduledFolder keeps these backups apart from a person's, which nothing removes.
	scheduledFolder = "scheduled"
	// Pruning writes the database anew while other writers wait, so it is rare.
	pruneInterval = 24 * time.Hour
	retryInterval = time.Hour
)

// Schedule backs up and prunes one home by its review policy. It is not safe for concurrent use.
type Schedule struct {
	Ledger *ledger.Ledger
	Home   string

	pruned, failed time.Time
	// policy is the one of the last turn.
	policy record.ReviewPolicy
}

// DueResult is what one turn did. What was not due is nil.
type DueResult struct {
	Backup *BackupResult
	Pruned *PruneResult
}

// RunDue does what is due. It prunes nothing while a backup is overdue, and after a failure it rests for an hour.
func (s *Schedule) RunDue(policy record.ReviewPolicy, now time.Time) (done DueResult, err error) {
	if policy != s.policy {
		s.policy, s.pruned, s.failed = policy, time.Time{}, time.Time{}
	}
	if within(s.failed, now, retryInterval) {
		return done, nil
	}
	if policy.BackupHours > 0 {
		done.Backup, err = s.backUp(now, time.Duration(policy.BackupHours)*time.Hour)
	}
	if err == nil && policy.RetentionDays > 0 && !within(s.pruned, now, pruneInterval) {
		var result PruneResult
		if result, err = Prune(s.Ledger, witness.System,
			PruneOptions{Before: now.AddDate(0, 0, -policy.RetentionDays)}); err == nil {
			s.pruned, done.Pruned = now, &result
		}
	}
	if err != nil {
		s.failed = now
	}
	return done, err
}

// within is false for a time in the future, so that a clock which was set back stops nothing.
func within(then, now time.Time, span time.Duration) bool {
	return !then.After(now) && now.Sub(then) < span
}

// backUp reads when it last ran from the folders' names, so that a restart neither skips a backup nor adds one.
func (s *Schedule) backUp(now time.Time, every time.Duration) (*BackupResult, error) {
	parent := filepath.Join(s.Home, backupsFolder, scheduledFolder)
	folder := func(at time.Time) string { return filepath.Join(parent, at.UTC().Format(folderTime)) }
	earlier, err := wholeBackups(parent)
	if err != nil || slices.ContainsFunc(earlier, func(at time.Time) bool { return within(at, now, every) }) {
		return nil, err
	}
	result, err := Backup(s.Ledger, s.Home, folder(now))
	if err != nil {
		return nil, err
	}
	for _, at := range earlier[:max(0, len(earlier)+1-KeptBackups)] {
		err = errors.Join(err, os.RemoveAll(folder(at)))
	}
	return &result, err
}

// wholeBackups lists the backups in parent, the oldest first, and removes those that were cut short.
func wholeBackups(parent string) (times []time.Time, err error) {
	folders, err := os.ReadDir(parent)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, folder := range folders {
		at, notOurs := time.Parse(folderTime, folder.Name())
		if notOurs != nil || !folder.IsDir() {
			continue
		}
		path := filepath.Join(parent, folder.Name())
		if _, err = os.Stat(filepath.Join(path, ledger.DatabaseFile)); err == nil {
			times = append(times, at)
		} else if errors.Is(err, fs.ErrNotExist) {
			err = os.RemoveAll(path)
		}
		if err != nil {
			return nil, err
		}
	}
	return times, nil
}
