package check

import (
	"fmt"
	"slices"
	"time"
)

// WorkKind is a kind of work that a call may leave behind.
type WorkKind uint8

// The kinds of work.
const (
	// OpenWrite is a write request with no answer yet.
	OpenWrite WorkKind = iota
	// Task is soon done: a read, a navigation, a message that the page has sent itself.
	Task
	// SlowRead is a read that has been open for so long that it may be a long poll.
	SlowRead
	Timer
	// RepeatingTimer is one of a chain that may never end.
	RepeatingTimer
	Frame
	// Animation is a finite one.
	Animation
)

// Work is something that a call has started and that has not ended.
type Work struct {
	Kind WorkKind
	// Due is the time until it runs, or until an animation ends. It is negative for what should have run by now.
	Due time.Duration
	// What names an open request.
	What string
}

// Pending is the work that calls have left behind, as it stood just before a reading.
type Pending struct {
	Work []Work
	// Writes counts the write requests that calls have started.
	Writes int
	// Took is how long the page took to answer, which on a busy machine it has not had for its work either.
	Took time.Duration
	// Local says that no recent call has reached a server, which could write late.
	Local bool
}

// What a late timer starts has this long to show.
const afterTimer = 500 * time.Millisecond

// Rest follows pending work over a series of readings, and says when the site is at rest.
type Rest struct {
	// Within is how long work is waited for, from the first reading or the last write. Timeout bounds all waiting.
	Within, Timeout time.Duration
	// OfPage has frames and animations waited for too.
	OfPage bool

	elapsed, until time.Duration
	pending        Pending
}

// See takes the work that was pending at elapsed.
func (r *Rest) See(elapsed time.Duration, pending Pending) {
	if r.until = max(r.until, r.Within); len(pending.Work) > 0 {
		r.until += pending.Took
	}
	if _, open := r.OpenWrite(); open || pending.Writes > r.pending.Writes {
		r.until = max(r.until, elapsed+r.Within)
	}
	r.elapsed, r.pending = elapsed, pending
}

// OpenWrite returns a write that has no answer yet.
func (r *Rest) OpenWrite() (Work, bool) {
	return r.find(func(w Work) bool { return w.Kind == OpenWrite })
}

// Busy reports whether work that is due in time may still change what is read.
func (r *Rest) Busy() bool {
	_, busy := r.find(func(w Work) bool { return w.Kind == OpenWrite || w.Kind != SlowRead && r.elapsed+w.Due <= r.until })
	return busy && r.elapsed < r.Timeout
}

// Patient reports whether a reading that shows too little should be taken again: work is due, a server may yet write,
// or a later timer may yet fire.
func (r *Rest) Patient() bool {
	return r.Busy() || r.elapsed < min(r.until, max(r.Within, r.Timeout)) || r.AwaitsTimer()
}

// AwaitsTimer reports whether a timer is due, or a slow read may end, before the timeout, and if so gives what it
// starts the time to show.
func (r *Rest) AwaitsTimer() bool {
	_, due := r.find(func(w Work) bool { return isOnce(w) && r.elapsed+max(0, w.Due) < r.Timeout })
	if due {
		r.until = max(r.until, r.elapsed+afterTimer)
	}
	return due
}

// Unfinished says which work was given up on, or is empty. For a check that holds, only an open write counts.
func (r *Rest) Unfinished(holds bool) string {
	if write, open := r.OpenWrite(); open {
		return fmt.Sprintf("%s had no answer after %s", write.What, r.Timeout)
	}
	if read, open := r.find(func(w Work) bool { return w.Kind == SlowRead }); open && !holds {
		return fmt.Sprintf("%s had no answer after %s", read.What, r.Timeout)
	}
	if timer, due := r.find(func(w Work) bool { return w.Kind == Timer }); due && !holds {
		return fmt.Sprintf("the call has a timer that is due in %s, past the timeout of %s",
			timer.Due.Round(time.Second), r.Timeout)
	}
	return ""
}

func isOnce(w Work) bool { return w.Kind == Timer || w.Kind == Animation || w.Kind == SlowRead }

func (r *Rest) find(wanted func(Work) bool) (Work, bool) {
	i := slices.IndexFunc(r.pending.Work, func(w Work) bool {
		return (r.OfPage || w.Kind != Frame && w.Kind != Animation) && wanted(w)
	})
	if i < 0 {
		return Work{}, false
	}
	return r.pending.Work[i], true
}
