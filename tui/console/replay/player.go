// Package replay moves a playhead over recorded entries. It has no clock: its caller says how much time has passed.
package replay

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

// The time from one step to the next is brought within these, so that a fast run can be followed and an idle one is short.
const (
	shortestGap = 300 * time.Millisecond
	longestGap  = 3 * time.Second
)

// Speeds are those on offer, the slowest first.
var Speeds = []float64{0.25, 0.5, 1, 2, 4, 8, 16}

// background entries come with a step, or by polling, and are no step themselves.
var background = []record.Kind{record.KindSignals, record.KindObserved, record.KindObserverCalled, record.KindCallSent,
	record.KindCallAwaited, record.KindCallAmended, record.KindPageShown, record.KindContract,
	record.KindPlaybook, record.KindForkProgress, record.KindTwinProcess, record.KindRecalled, record.KindPresent}

// Player is a recording and a place in it. Only Played, Entry and Follow are safe for concurrent use.
type Player struct {
	// Speed is one of Speeds.
	Speed  float64
	Paused bool

	entries []record.Entry
	// due is when each entry shows, and steps are the places to stop at, both in playing time.
	due, steps []time.Duration
	// at is a time.Duration.
	at atomic.Int64
}

// New returns a player at the start of entries, which are in ledger order. There must be at least one.
func New(entries []record.Entry) *Player {
	p := &Player{Speed: 1, entries: entries, due: make([]time.Duration, len(entries)), steps: []time.Duration{0}}
	// What came before the first run is there from the start.
	last := max(0, slices.IndexFunc(entries, func(e record.Entry) bool { return e.Kind == record.KindRunStarted }))
	aside, narrator := map[string]bool{}, ""
	for i := last + 1; i < len(entries); i++ {
		e := entries[i]
		if e.Kind == record.KindCaption {
			narrator = e.Owner
		}
		if started, ok := record.Decode[record.RunStarted](e); ok &&
			(started.Parent != "" || narrator != "" && e.Owner == narrator) {
			aside[e.Run] = true
		}
		if i == len(entries)-1 || !aside[e.Run] && !slices.Contains(background, e.Kind) {
			p.schedule(last, i)
			last = i
		}
	}
	return p
}

// schedule makes entry to the step after entry from, and spreads those between them as they were recorded.
func (p *Player) schedule(from, to int) {
	since := func(i int) time.Duration { return p.entries[i].Time.Sub(p.entries[from].Time) }
	gap := max(shortestGap, min(since(to), longestGap))
	for i := from + 1; i < to; i++ {
		share := max(0, min(float64(since(i))/float64(max(1, since(to))), 1))
		p.due[i] = max(p.due[i-1], p.due[from]+time.Duration(share*float64(gap)))
	}
	p.due[to] = p.due[from] + gap
	p.steps = append(p.steps, p.due[to])
}

// Played returns the entries up to the playhead.
func (p *Player) Played() []record.Entry {
	n, _ := slices.BinarySearch(p.due, p.At()+1)
	return p.entries[:n]
}

// Now is the recorded time at the playhead.
func (p *Player) Now() time.Time {
	last := len(p.Played()) - 1
	if p.Ended() {
		return p.entries[last].Time
	}
	share := float64(p.At()-p.due[last]) / float64(p.due[last+1]-p.due[last])
	return p.entries[last].Time.Add(time.Duration(share * float64(p.entries[last+1].Time.Sub(p.entries[last].Time))))
}

// At is the playhead's place in playing time.
func (p *Player) At() time.Duration { return time.Duration(p.at.Load()) }

// Length is how long the whole takes to play at speed 1.
func (p *Player) Length() time.Duration { return p.due[len(p.due)-1] }

// Ended reports whether the playhead is at the end.
func (p *Player) Ended() bool { return p.At() == p.Length() }

// Playing reports whether time moves the playhead.
func (p *Player) Playing() bool { return !p.Paused && !p.Ended() }

// Advance plays on for that long.
func (p *Player) Advance(passed time.Duration) {
	if p.Playing() {
		p.Seek(p.At() + time.Duration(float64(passed)*p.Speed))
	}
}

// Seek moves the playhead to a place, or to the nearer end.
func (p *Player) Seek(to time.Duration) { p.at.Store(int64(max(0, min(to, p.Length())))) }

// Step pauses, and moves by that many steps.
func (p *Player) Step(by int) {
	i, exact := slices.BinarySearch(p.steps, p.At())
	if !exact && by > 0 {
		i--
	}
	p.Paused = true
	p.Seek(p.steps[max(0, min(i+by, len(p.steps)-1))])
}

// Toggle pauses or plays. At the end it starts again.
func (p *Player) Toggle() {
	if p.Paused = p.Playing(); p.Ended() {
		p.Seek(0)
	}
}

// Shift moves that many places along Speeds.
func (p *Player) Shift(by int) {
	p.Speed = Speeds[max(0, min(slices.Index(Speeds, p.Speed)+by, len(Speeds)-1))]
}

// Entry returns one whole entry.
func (p *Player) Entry(id witness.EvidenceID) (record.Entry, error) {
	if i := slices.IndexFunc(p.entries, func(e record.Entry) bool { return e.ID() == id }); i >= 0 {
		return p.entries[i], nil
	}
	return record.Entry{}, problem.New(fmt.Errorf("the recording has no entry %s", id),
		"the ledger that it came from may have it")
}

// Follow waits for ctx to end, since a recording never grows.
func (p *Player) Follow(ctx context.Context, _ int64) ([]record.Entry, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}
