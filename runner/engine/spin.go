package engine

import (
	"fmt"
	"time"

	"crosscheck/runner/engine/wake"
	"crosscheck/witness"
)

// Most calls are over before the page is first asked whether it still answers.
const spinCheckPause = 250 * time.Millisecond

// expectWork says that the page is about to be used.
func (s *Session) expectWork() {
	select {
	case s.inUse <- struct{}{}:
	default:
	}
}

// watchForSpin stops a script that keeps the page busy for longer than a call may take. It rests while the page is not used.
func (s *Session) watchForSpin() {
	for {
		select {
		case <-s.inUse:
		case <-s.life.Done():
			return
		}
		for used := true; used && wake.Sleep(s.life, spinCheckPause); used = len(s.turn) > 0 {
			s.page.StopSpinning(s.life, s.timeout(), func() {
				s.scriptsStopped.Add(1)
				s.Note(witness.Warning, s.stoppedScript())
			})
		}
	}
}

func (s *Session) stoppedScript() string {
	return fmt.Sprintf("a script kept the page busy for %s, and was stopped", s.timeout())
}
