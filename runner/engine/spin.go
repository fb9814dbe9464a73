package engine

import (
	"fmt"
	"sync/atomic"
	"time"

	"crosscheck/runner/engine/wake"
	"crosscheck/scenarios"
	"crosscheck/witness"
)

// Most calls are over before the page is first asked whether it still answers.
const spinCheckPause = 250 * time.Millisecond

// spinWatch keeps a script that never ends from blocking the session.
type spinWatch struct {
	scenario *scenarios.Scenario
	life     *lifetime
	log      *runLog
	tab      *Tab
	turn     *turn

	// stopped counts the scripts that it has stopped.
	stopped atomic.Int64
}

// watch stops a script that keeps the page busy for longer than a call may take. It rests while the page is not used.
func (w *spinWatch) watch() {
	for {
		select {
		case <-w.turn.taken:
		case <-w.life.Done():
			return
		}
		for used := true; used && wake.Sleep(w.life, spinCheckPause); used = w.turn.isHeld() {
			w.tab.page.StopSpinning(w.life, timeoutOf(w.scenario), func() {
				w.stopped.Add(1)
				w.log.Note(witness.Warning, w.message())
			})
		}
	}
}

func (w *spinWatch) message() string {
	return fmt.Sprintf("a script kept the page busy for %s, and was stopped", timeoutOf(w.scenario))
}
