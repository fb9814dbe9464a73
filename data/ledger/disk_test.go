package ledger

import (
	"errors"
	"sync"
	"testing"

	"crosscheck/witness/record"
)

func ofKind(kind record.Kind) record.Entry { return record.Entry{Kind: kind, Payload: []byte("{}")} }

func TestNewWorkIsRefusedBeforeTheDiskIsFull(t *testing.T) {
	l := opened(t, Open, t.TempDir())
	if d, err := l.Disk(); err != nil || d.Size == 0 || d.Free == 0 || d.Reserve == 0 {
		t.Fatalf("the real disk is %#v: %v", d, err)
	}
	t.Cleanup(func() { spaceOf = systemSpace })
	taken := func(kind record.Kind) bool {
		_, err := l.Append(ofKind(kind))
		if err != nil {
			wantProblem(t, err, "nearly full")
		}
		return err == nil
	}
	for _, c := range []struct {
		free             int64
		low, call, state bool
	}{{600 << 20, false, true, true}, {300 << 20, true, true, true}, {200 << 20, true, false, true},
		{1 << 20, true, false, false}} {
		spaceOf = func(string) (int64, int64, error) { return c.free, 100 << 30, nil }
		d, err := l.Disk()
		check(t, err)
		if d.Low() != c.low || taken(record.KindCallStarted) != c.call || (l.Room() == nil) != c.call ||
			taken(record.KindObserved) != c.state {
			t.Errorf("with %s free, want %+v", Bytes(c.free), c)
		}
		if !taken(record.KindCallEnded) || !taken(record.KindRunEnded) || !taken(record.KindRevoked) {
			t.Errorf("with %s free, work cannot be ended", Bytes(c.free))
		}
	}
	if err := l.CopyTo(t.TempDir()); !errors.Is(err, ErrNoRoom) {
		t.Errorf("a backup onto that disk gets %v", err)
	}
}

func TestARestoreIsRecordedOnceAndOnlyWhereThereAreCredentials(t *testing.T) {
	l := opened(t, Open, t.TempDir())
	for _, c := range []struct {
		kind    record.Kind
		entries int64
	}{{record.KindNoted, 1}, {record.KindIssued, 3}} {
		head := add(t, l, ofKind(c.kind))[0].Seq
		copied := t.TempDir()
		check(t, l.CopyTo(copied))
		wantIntact(t, opened(t, OpenExisting, copied), head)
		var writers sync.WaitGroup
		for range 3 {
			writers.Go(func() { opened(t, Open, copied) })
		}
		writers.Wait()
		wantIntact(t, opened(t, Open, copied), c.entries)
	}
	wantIntact(t, opened(t, Open, l.home), 2)
}
