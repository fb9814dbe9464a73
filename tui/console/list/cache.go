package list

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/view"
)

// Cache holds what a view reads beyond the board. It is read off the event loop, one read at a time.
type Cache[Key comparable, T any] struct {
	// Held is the last answer and Err its error. For is the key that it was read for.
	Held T
	Err  error
	For  Key

	fresh, reading bool
	alarm          time.Time
}

// Expire has the next Fetch read again, whatever its key.
func (s *Cache[Key, T]) Expire() { s.fresh = false }

// ExpireAt expires the cache at a moment when no entry will say so, such as an expiry. A past moment does nothing.
func (s *Cache[Key, T]) ExpireAt(c *view.Context, moment time.Time) tea.Cmd {
	now := time.Now()
	if !moment.After(now) || s.alarm.After(now) && !moment.Before(s.alarm) {
		return nil
	}
	s.alarm = moment
	return c.After(moment.Sub(now), s.Expire)
}

// Fetch reads, unless the cache has been read for that key, and then calls arrived on the loop.
func (s *Cache[Key, T]) Fetch(key Key, read func() (T, error), arrived func() tea.Cmd) tea.Cmd {
	if s.reading || s.fresh && s.For == key {
		return nil
	}
	s.reading, s.fresh = true, true
	return view.Await(read, func(held T, err error) tea.Cmd {
		s.Held, s.Err, s.For, s.reading = held, err, key, false
		return arrived()
	})
}
