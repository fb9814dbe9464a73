package ledger

import (
	"fmt"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

// In a day, one agent may add no more to the ledger than it leaves for the others: at most half of the room.

const (
	sharePeriod = 24 * time.Hour
	// entryOverhead is about what an entry's envelope, hashes and indexes take.
	entryOverhead = 400
)

// share is what an agent has added through this handle since a moment.
type share struct {
	since time.Time
	bytes int64
}

// shareOf returns an agent's share of the current period. l.mu is held.
func (l *Ledger) shareOf(agent witness.Actor) share {
	if used := l.shares[agent]; time.Since(used.since) < sharePeriod {
		return used
	}
	return share{since: time.Now()}
}

func (l *Ledger) countShares(entries []record.Entry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, e := range entries {
		if e.Actor.Role() == witness.Agent {
			used := l.shareOf(e.Actor)
			used.bytes += int64(len(e.Payload)) + entryOverhead
			l.shares[e.Actor] = used
		}
	}
}

// ShareLeft returns an ErrNoRoom while an agent has used up its share. Other actors have no limit but the disk.
func (l *Ledger) ShareLeft(actor witness.Actor) error {
	l.mu.Lock()
	used := l.shareOf(actor).bytes
	l.mu.Unlock()
	exceeds := func(d Disk, err error) bool { return err == nil && used > d.room()-d.Reserve }
	// The disk alone is quicker to measure, and never shows more room.
	if used == 0 || !exceeds(DiskAt(l.home)) || !exceeds(l.Disk()) {
		return nil
	}
	return problem.New(
		fmt.Errorf("%w for %s: within a day it has added %s to the ledger, which is more than is left for others",
			ErrNoRoom, actor, Bytes(used)),
		"an operator can "+HintMakeRoom)
}
