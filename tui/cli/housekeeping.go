package cli

import (
	"context"
	"fmt"
	"time"

	"crosscheck/data/ledger"
	"crosscheck/data/upkeep"
	"crosscheck/witness"
	"crosscheck/witness/plural"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

// runUpkeep backs up and prunes as the review policy says, and logs what fails, until ctx ends.
func (s *shared) runUpkeep(ctx context.Context, home string, store *ledger.Ledger) {
	schedule := upkeep.Schedule{Ledger: store, Home: home}
	ticker := time.NewTicker(time.Minute)
	defer ticker.Stop()
	s.logSuspended()
	for disk := ""; ; {
		disk = s.watchDisk(store, disk)
		if err := s.tend(&schedule); err != nil {
			s.tell(witness.Warning, "backup and pruning have stopped for now: "+problem.Sentence(err))
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}

func (s *shared) logSuspended() {
	all, _ := s.Credentials.List() // a ledger that cannot be read is reported by all else
	for _, c := range all {
		if c.Suspended && !c.Revoked && time.Now().Before(c.Expires) {
			serverLog(fmt.Sprintf(
				"credential %s of %s comes from a backup, and works only once it is rotated in the Admin tab", c.ID, c.Agent))
		}
	}
}

// watchDisk gives the ledger's size at the start, and whenever the disk's state has changed. It returns that state.
func (s *shared) watchDisk(store *ledger.Ledger, was string) (state string) {
	disk, err := store.Disk()
	text := disk.String()
	switch state = "roomy"; {
	case err != nil:
		return was
	case disk.Refusal() != nil:
		state, text = "full", problem.Sentence(disk.Refusal())
	case disk.Low():
		state, text = "low", fmt.Sprintf("%s; below %s, new work is refused: %s", disk,
			ledger.Bytes(disk.Reserve), ledger.HintMakeRoom)
	}
	if state != was && state == "roomy" {
		serverLog(text)
	} else if state != was {
		s.tell(witness.Warning, text)
	}
	return state
}

func (s *shared) tend(schedule *upkeep.Schedule) error {
	workspace, err := s.Claims.Workspace()
	if err != nil {
		return err
	}
	done, err := schedule.RunDue(workspace.Policy, time.Now())
	if done.Backup != nil {
		serverLog(fmt.Sprintf("backed up %s to %s", plural.Irregular(done.Backup.Entries, "entry", "entries"), done.Backup.Path))
	}
	if done.Pruned != nil && len(done.Pruned.Runs) > 0 {
		s.tell(witness.Info, fmt.Sprintf("pruned %s from before %s", plural.Count(len(done.Pruned.Runs), "run"),
			done.Pruned.Before.Format(time.DateOnly)))
	}
	return err
}

// tell reaches the consoles and the log, or only the log if the ledger is what has failed.
func (s *shared) tell(severity witness.Severity, text string) {
	if _, err := s.Engine.Record(record.Scope{}, witness.System, record.Noted{Severity: severity, Text: text}); err != nil {
		serverLog(text)
	}
}
