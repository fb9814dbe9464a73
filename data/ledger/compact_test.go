package ledger

import (
	"testing"
	"time"

	"github.com/gofrs/flock"
)

func TestAWriterOutwaitsCompacting(t *testing.T) {
	defer func(usual time.Duration) { lockWait = usual }(lockWait)
	lockWait = 100 * time.Millisecond
	home := t.TempDir()
	l, other := opened(t, Open, home), opened(t, Open, home)
	notice := flock.New(l.writer.compactingPath())
	check(t, notice.RLock())
	defer notice.Close()
	check(t, other.writer.exec(`BEGIN IMMEDIATE`))
	released := make(chan error)
	time.AfterFunc(3*lockWait, func() { released <- other.writer.exec(`ROLLBACK`) })
	add(t, l, note("patient"))
	check(t, <-released)
}
