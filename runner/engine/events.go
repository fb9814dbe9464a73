package engine

import (
	"slices"
	"time"

	"crosscheck/runner/browser"
	"crosscheck/witness"
	"crosscheck/witness/escape"
)

const (
	noteCharacters = 500
	fewerTools     = "register fewer or smaller tools"
)

// onEvent takes what the page does of its own accord.
func (s *Session) onEvent(event browser.Event) {
	if successor := s.handover.successor.Load(); successor != nil {
		successor.onEvent(event)
		return
	}
	switch event := event.(type) {
	case browser.ToolsChanged:
		s.tools.changedAt.Store(time.Now().UnixNano())
		s.tools.changed.Fire()
		// An observer that runs the page's code may itself change the tools, and each reading would ask for the next.
		if !slices.ContainsFunc(s.Scenario.Observe, runsPageCode) {
			s.followUps.expectChange()
		}
	case browser.Alerted:
		s.tab.observers.LearnCookies(s.life)
		s.log.Note(witness.Info, "the page's alert was dismissed: "+escape.Clip(event.Message, noteCharacters))
	case browser.ToolsUnlisted:
		s.reporter.overrun(event.Reason + "; " + fewerTools)
	case browser.Overrun:
		s.reporter.overrun(event.Message)
	case browser.Crashed:
		if s.life.Err() == nil {
			s.log.Note(witness.Critical, event.Reason)
			s.engine.sessionsChanged.Fire()
			s.tools.changed.Fire()
		}
	case browser.DialogOpened:
		s.dialogs.opened(event)
	case browser.PageCalled:
		s.pageCalls.started(event)
	}
}
