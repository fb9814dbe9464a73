package ledger

import (
	"errors"
	"strings"
	"testing"

	"crosscheck/witness"
	"crosscheck/witness/record"
)

func TestOneAgentLeavesHalfTheRoomToOthers(t *testing.T) {
	l := opened(t, Open, t.TempDir())
	const room, size = 2 << 20, 100 << 10
	free := int64(maxReserve + room)
	spaceOf = func(string) (int64, int64, error) { return free, 100 << 30, nil }
	t.Cleanup(func() { spaceOf = systemSpace })
	write := func(actor witness.Actor, kind record.Kind) error {
		_, err := l.Append(record.Entry{Kind: kind, Actor: actor, Payload: []byte(`"` + strings.Repeat("x", size) + `"`)})
		return err
	}
	eager := witness.Agent.Named("eager")
	var err error
	for ; err == nil; free -= size {
		err = write(eager, record.KindSubmitted)
	}
	if left := free - maxReserve; !errors.Is(err, ErrNoRoom) || left < room/2-2*size || left > room/2 {
		t.Fatalf("it was stopped with %s left: %v", Bytes(left), err)
	}
	check(t, write(eager, record.KindCallEnded))
	check(t, write(witness.Agent.Named("other"), record.KindSubmitted))
	check(t, write(witness.Operator, record.KindCallStarted))

	used := l.shares[eager]
	used.since = used.since.Add(-sharePeriod)
	l.shares[eager] = used
	check(t, write(eager, record.KindSubmitted))
}
