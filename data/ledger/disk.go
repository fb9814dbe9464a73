package ledger

import (
	"errors"
	"fmt"
	"os"

	"github.com/dustin/go-humanize"

	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

// ErrNoRoom marks work that was refused because the disk is nearly full.
var ErrNoRoom = errors.New("the disk is nearly full")

// The reserve is a twentieth of the disk, up to maxReserve. It is kept for ending the work that is under way.
const maxReserve = 256 << 20

// Disk is the ledger's size, and the room that it has left. All are in bytes.
type Disk struct {
	Size, Free int64
	// Reusable is the part of Size that pruning has emptied.
	Reusable int64
	// Reserve is the room below which new work is refused.
	Reserve int64
}

func (d Disk) String() string {
	return fmt.Sprintf("the ledger takes %s, and its disk has %s free", Bytes(d.Size), Bytes(d.Free))
}

// Bytes writes a size for people.
func Bytes(size int64) string { return humanize.IBytes(uint64(max(size, 0))) }

// room counts emptied pages only while the log, which cannot use them, has some space of its own.
func (d Disk) room() int64 { return min(d.Free+d.Reusable, 4*d.Free) }

// Low reports whether the room is less than twice the reserve, so that a person should make more.
func (d Disk) Low() bool { return d.room() < 2*d.Reserve }

// HintMakeRoom says what to do about a disk that is filling.
const HintMakeRoom = "free some space, or drop old runs with `crosscheck prune --older-than 30d`"

// Refusal says why new work is refused, and is nil while there is room for it.
func (d Disk) Refusal() error {
	if d.room() >= d.Reserve {
		return nil
	}
	return problem.New(fmt.Errorf("%w, so no new work is taken: %s, of which %s must stay free", ErrNoRoom, d, Bytes(d.Reserve)),
		HintMakeRoom)
}

// spaceOf is a variable so that tests need fill no disk.
var spaceOf = systemSpace

// DiskAt measures the disk that holds a folder.
func DiskAt(folder string) (Disk, error) {
	free, total, err := spaceOf(folder)
	return Disk{Free: free, Reserve: min(total/20, maxReserve)}, err
}

// Disk measures the ledger and its disk.
func (l *Ledger) Disk() (Disk, error) {
	d, err := DiskAt(l.home)
	if err != nil {
		return d, fmt.Errorf("the disk of %s cannot be measured: %w", l.home, err)
	}
	for _, path := range []string{l.path(), l.path() + "-wal"} {
		if file, err := os.Stat(path); err == nil {
			d.Size += file.Size()
		}
	}
	err = l.readers.QueryRow(`SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size`).Scan(&d.Reusable)
	return d, l.explain(err)
}

// Room returns an ErrNoRoom while new work is refused.
func (l *Ledger) Room() error { return l.roomFor(startsWork) }

// A kind of entry needs this many halves of the reserve to be free. Results, decisions and revocations need none.
const (
	comesUnasked = 1
	startsWork   = 2
)

var halvesNeeded = map[record.Kind]int64{
	record.KindRunStarted: startsWork, record.KindCallStarted: startsWork, record.KindBenchmarkStarted: startsWork,
	record.KindProposalStaged: startsWork, record.KindSubmitted: startsWork, record.KindClaim: startsWork,
	record.KindRemark: startsWork, record.KindDrafted: startsWork,

	record.KindObserved: comesUnasked, record.KindObserverCalled: comesUnasked, record.KindPageShown: comesUnasked,
	record.KindToolsListed: comesUnasked, record.KindSignals: comesUnasked, record.KindPresent: comesUnasked,
	record.KindNoted: comesUnasked, record.KindForkProgress: comesUnasked,
}

// roomFor refuses nothing on a disk that cannot be measured: the write itself then tells.
func (l *Ledger) roomFor(halves int64) error {
	if halves == 0 {
		return nil
	}
	if quick, err := DiskAt(l.home); err == nil && quick.Refusal() != nil {
		if d, err := l.Disk(); err == nil && 2*d.room() < halves*d.Reserve {
			return d.Refusal()
		}
	}
	return nil
}
