package postmortem

import (
	"cmp"
	"sort"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/record"
)

// A site whose clock is this close to the ledger's is taken to run on the same time.
const sameClock = time.Minute

// place orders what happened. A practice site's clock starts again after a restart, which begins a new epoch.
type place struct {
	epoch int
	at    time.Time
}

// tick is one reading of the site's clock.
type tick struct {
	place
	seq  int64
	run  string
	wall bool
}

// clock gives any entry its site time.
type clock []tick

func clockOf(entries []record.Entry) (c clock) {
	for _, e := range entries {
		at := siteTime(e)
		if at.IsZero() {
			continue
		}
		before, _ := last(c)
		now := tick{place{before.epoch, at}, e.Seq, e.Run, at.Sub(e.Time).Abs() < sameClock}
		if e.Run != before.run && at.Before(before.at.Add(-sameClock)) {
			now.epoch++
		}
		c = append(c, now)
	}
	return c
}

// of is an entry's site time. On a clock of the site's own, that is its last reading, or else its first.
func (c clock) of(e record.Entry) place {
	if len(c) == 0 {
		return place{at: e.Time}
	}
	next := sort.Search(len(c), func(i int) bool { return c[i].seq > e.Seq })
	t := c[max(0, next-1)]
	// The reading that opens an incident, and the first of a run, are stored after what they date.
	state, _ := record.Decode[record.Incident](e)
	if next < len(c) && c[next].run == e.Run &&
		(t.run != e.Run || state.Event == record.EventOpened && e.Actor == witness.System) {
		t = c[next]
	}
	if t.wall && t.seq != e.Seq {
		t.at = e.Time
	}
	return t.place
}

func (c clock) epoch() int {
	latest, _ := last(c)
	return latest.epoch
}

// siteTime is the site's clock as e read it, or zero.
func siteTime(e record.Entry) time.Time {
	if signals, ok := record.Decode[record.Signals](e); ok && signals.Gaps["clock"] == "" {
		return signals.Now
	}
	if ended, ok := record.Decode[record.ProposalEnded](e); ok {
		return ended.At
	}
	if note, ok := record.Decode[record.OperatorNote](e); ok {
		return note.At
	}
	receipt, _ := record.Decode[record.Receipt](e)
	return receipt.To
}

func (p place) compare(other place) int { return cmp.Or(p.epoch-other.epoch, p.at.Compare(other.at)) }
