package engine

import (
	"time"

	"crosscheck/scenarios"
	"crosscheck/witness/check"
)

// A page that answers first and moves afterwards mostly does so at once; a backend may take as long as a check would wait.
var glancesAfter = []time.Duration{300 * time.Millisecond, check.DefaultWithin}

// keepStateFresh reads the state again once calls or changes of the tools have stopped, so that a console
// does not go on showing what a late write or navigation has replaced. It judges nothing.
func (s *Session) keepStateFresh() {
	if !s.attended || s.mode != liveMode {
		return
	}
	var since time.Time
	for glances := len(glancesAfter); ; {
		var due <-chan time.Time
		if glances < len(glancesAfter) {
			due = time.After(glancesAfter[glances] - time.Since(since))
		}
		select {
		case <-s.mayChange:
			since, glances = time.Now(), 0
		case <-due:
			s.glance()
			glances++
		case <-s.life.Done():
			return
		}
	}
}

func runsPageCode(o scenarios.Observer) bool {
	return o.Kind == scenarios.ObserveTool || o.Kind == scenarios.ObserveJS
}

func (s *Session) expectChange() {
	select {
	case s.mayChange <- struct{}{}:
	default:
	}
}

func (s *Session) glance() {
	select {
	case s.turn <- struct{}{}:
		defer s.yieldTurn()
	default:
		return // whoever has the turn reads the state
	}
	if state := s.observers.Read(s.life); s.usable() == nil && s.life.Err() == nil {
		s.see(state)
	}
}
