// Package wake has the ways of waiting that the runner shares: for a change, and for a while.
package wake

import "sync"

// Signal wakes everyone who waits for its next firing. Its zero value is ready.
type Signal struct {
	mu    sync.Mutex
	fired chan struct{}
}

// Next returns a channel that closes at the next Fire. Take it before reading what may change.
func (s *Signal) Next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.fired == nil {
		s.fired = make(chan struct{})
	}
	return s.fired
}

// Fire wakes the waiters.
func (s *Signal) Fire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.fired != nil {
		close(s.fired)
		s.fired = nil
	}
}
