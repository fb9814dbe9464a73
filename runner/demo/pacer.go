package demo

import (
	"context"
	"sync"
	"time"

	"crosscheck/runner/engine/wake"
)

// minutesPerCaption is how many of the site's minutes pass in the time that one caption stands.
const minutesPerCaption = 5

// Pacer decides when a story goes on. It is safe for concurrent use.
type Pacer struct {
	pace time.Duration

	mu            sync.Mutex
	paused, ended bool
	steps         int
	// changed fires at each key.
	changed wake.Signal
}

// NewPacer returns a pacer that lets each caption stand for pace.
func NewPacer(pace time.Duration, paused bool) *Pacer {
	return &Pacer{pace: pace, paused: paused}
}

// Toggle pauses the story, or lets it play on.
func (p *Pacer) Toggle() { p.change(func() { p.paused = !p.paused }) }

// Step pauses the story, and ends the wait that it is in. If it is in none, the step is not kept for later.
func (p *Pacer) Step() { p.change(func() { p.paused, p.steps = true, p.steps+1 }) }

// State reports whether the story is paused, and whether it has ended.
func (p *Pacer) State() (paused, ended bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.paused && !p.ended, p.ended
}

// ShowStep calls show, which records one step of a recovery, and waits for long enough to follow it.
func (p *Pacer) ShowStep(ctx context.Context, show func()) {
	p.hold(ctx, p.pace/minutesPerCaption, show)
}

func (p *Pacer) change(do func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	do()
	p.changed.Fire()
}

// hold calls show and waits. It counts steps from before show, so that a key which answers what is shown is never lost.
func (p *Pacer) hold(ctx context.Context, length time.Duration, show func()) {
	p.mu.Lock()
	before := p.steps
	p.mu.Unlock()
	show()
	for due := time.After(length); ctx.Err() == nil; {
		p.mu.Lock()
		over, changed := p.steps != before || due == nil && (!p.paused || p.ended), p.changed.Next()
		p.mu.Unlock()
		if over {
			return
		}
		select {
		case <-due:
			due = nil
		case <-changed:
		case <-ctx.Done():
		}
	}
}
