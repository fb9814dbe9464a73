package engine

import "crosscheck/witness"

// Ungated says what the gate cannot stop in a connected browser.
const Ungated = "the gate stops only calls made through Crosscheck: whoever reaches the browser's debugging port, " +
	"its extensions and its own agent can act unasked, and a popup's first requests are not held"

func (e *Engine) connected() bool { return e.options.Browser.Connect != nil }

// usesProfile reports whether the session's tab opens among the logins of a profile, and not in a context of its own.
func (s *Session) usesProfile() bool {
	if !s.engine.connected() {
		return s.engine.SharesProfile()
	}
	// A context remembers cookies, a password and a trusted certificate, and would hand them to the person's own tabs.
	leavesTraces := s.login.credentials.Saved != nil || s.login.credentials.BasicAuth != "" ||
		s.login.credentials.TrustCert != ""
	return (s.mode == liveMode || s.engine.options.StepsUseLogins) && s.hooks.Bounds.Open() && !leavesTraces
}

// noteConnection records, for a session in a connected browser, where it runs and what that leaves open.
func (s *Session) noteConnection(inProfile bool) {
	if !s.engine.connected() || s.mode.isFork() {
		return
	}
	where := "a new context of the browser at " + s.engine.options.Browser.Connect.String()
	if inProfile {
		where = "the browser at " + s.engine.options.Browser.Connect.String() + ", with its logins"
	}
	if s.mode == liveMode {
		s.log.Note(witness.Warning, "this tab is in "+where+"; "+Ungated)
	} else {
		s.log.Note(witness.Info, "this tab is in "+where)
	}
}
