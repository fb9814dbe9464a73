package incident

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"crosscheck/runner/engine/wake"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/mask"
	"crosscheck/witness/record"
)

const (
	// The live signals are read once a step, within these bounds.
	fastestPoll = time.Second
	slowestPoll = 30 * time.Second
	// quietInterval is how often a reading is stored while there is no news and no trouble.
	quietInterval = time.Hour
)

// monitor is what is known of the last reading. Its lock is held for a whole reading.
type monitor struct {
	mu sync.Mutex
	// encoded, news, id and stored describe the last reading that was stored.
	encoded, news string
	id            witness.EvidenceID
	stored        time.Time
	// troubled is when the site was last seen failing.
	troubled time.Time
}

func (r *Responder) poll(ctx context.Context) {
	tick := time.NewTicker(min(max(r.plan.Step, fastestPoll), slowestPoll))
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			_, _, _ = r.read(ctx, false) // a ledger that fails is reported by whatever acts next
		}
	}
}

// ReadSignals reads the live site's sources, and returns them with the entry that holds them.
func (r *Responder) ReadSignals(ctx context.Context) (record.Signals, witness.EvidenceID, error) {
	if err := r.needsPlan(); err != nil {
		return record.Signals{}, "", err
	}
	return r.read(ctx, true)
}

// read takes a reading, and opens an incident if that calls for one. A reading that may be cited is always stored.
func (r *Responder) read(ctx context.Context, cited bool) (record.Signals, witness.EvidenceID, error) {
	m := &r.monitor
	m.mu.Lock()
	defer m.mu.Unlock()
	read := r.signals.Read(ctx)
	r.judge(ctx, &read)
	encoded, err := json.Marshal(read)
	if err != nil || ctx.Err() != nil {
		return read, "", errors.Join(err, ctx.Err())
	}
	if read.Health() == record.Failing {
		m.troubled = time.Now()
	}
	// The incident comes first, so that the reading which opened it belongs to it.
	incident, err := r.openFor(read)
	news, alarming := newsIn(read, incident), false
	r.live.View(func(run *board.Run) { alarming = run.BlindnessDue(time.Now()) })
	switch {
	case err != nil:
	case !alarming && news == m.news && string(encoded) == m.encoded:
		r.unstored.drop(r.live.Scope.Run)
		return read, m.id, nil
	case cited || alarming || news != m.news || time.Since(m.stored) >= r.storeEvery(incident):
		var entry record.Entry
		if entry, err = r.live.Record(witness.System, read); err == nil {
			m.encoded, m.news, m.id, m.stored = string(encoded), news, entry.ID(), time.Now()
			r.unstored.drop(r.live.Scope.Run)
			return read, m.id, nil
		}
	}
	// Consoles get it even if the ledger could not take it.
	r.unstored.put(board.Reading{Run: r.live.Scope.Run, Follows: m.id, Signals: mask.Deep(r.live.Engine().Masker(), read),
		Time: time.Now()})
	return read, "", err
}

// storeEvery is how long a reading with no news may go unstored. Each holds a whole window, so one for each window
// leaves no hole in an incident's chart.
func (r *Responder) storeEvery(incident record.Incident) time.Duration {
	switch troubled := time.Since(r.monitor.troubled) < r.plan.Window; {
	case isActive(incident) && (troubled || time.Since(incident.Opened) < board.SameOutage):
		return 0
	case isActive(incident) || troubled:
		return min(r.plan.Window, quietInterval)
	default:
		return quietInterval
	}
}

// newsIn is what must differ for a reading to be worth storing at once. Figures, logs and the wording of errors are not.
func newsIn(read record.Signals, incident record.Incident) string {
	var events []string
	for _, event := range slices.Concat(read.Alerts, read.TwinAlerts, read.Deploys) {
		events = append(events, event.Identity())
	}
	slices.Sort(events)
	return fmt.Sprint(incident.ID, read.Failing, read.Down != "", slices.Sorted(maps.Keys(read.Blind())), events)
}

// readings holds, for each run, the latest reading if that was not stored.
type readings struct {
	mu      sync.Mutex
	latest  map[string]board.Reading
	version int64
	changed wake.Signal
}

func (rs *readings) put(reading board.Reading) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	rs.latest[reading.Run] = reading
	rs.version++
	rs.changed.Fire()
}

func (rs *readings) drop(run string) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	delete(rs.latest, run)
}

// Readings waits for readings that the ledger does not have, newer than a version, and returns them with theirs.
func (s *Service) Readings(ctx context.Context, after int64) ([]board.Reading, int64, error) {
	for {
		changed := s.unstored.changed.Next()
		s.unstored.mu.Lock()
		latest, version := slices.Collect(maps.Values(s.unstored.latest)), s.unstored.version
		s.unstored.mu.Unlock()
		if version > after {
			return latest, version, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, after, ctx.Err()
		}
	}
}
