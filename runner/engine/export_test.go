package engine

import "crosscheck/runner/browser"

// PageOf lets a test act on a session's page behind the engine's back, as a person in the browser could.
func PageOf(s *Session) *browser.Context { return s.tab.page }
