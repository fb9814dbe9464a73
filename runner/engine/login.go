package engine

import (
	"time"

	"crosscheck/scenarios"
	"crosscheck/scenarios/login"
	"crosscheck/witness/mask"
	"crosscheck/witness/origin"
)

// Login is how a session gets in to its site, and tells a failed login from a failed tool.
type Login struct {
	scenario *scenarios.Scenario
	mode     mode
	masker   *mask.Masker
	tab      *Tab

	credentials login.Login
}

// Credentials returns what lets the session in to its site.
func (l *Login) Credentials() login.Login { return l.credentials }

// open reads the scenario's login for the site at address. A fork's comes from its live session.
func (l *Login) open(address string) (err error) {
	if l.mode.isFork() {
		l.credentials = l.ofFork(address)
	} else {
		settings := l.scenario.Login.Over(login.InAddress(address)).Over(l.passwordInActs(address))
		if l.credentials, err = settings.Open(address); err == nil {
			err = l.credentials.CheckDates(time.Now())
		}
	}
	l.credentials.Teach(l.masker)
	return err
}

// ofFork is what a fork keeps of the live session's login. A sealed fork's stays with the live site, wherever the
// page has gone. A twin is another server, where tools run unasked, so it gets no secret unless the scenario says so.
func (l *Login) ofFork(address string) login.Login {
	kept := l.credentials
	if l.mode != twinMode {
		if kept.Saved != nil {
			kept.Saved = kept.Saved.OnlyDatabases()
		}
		return kept
	}
	if twin := l.scenario.Twin; twin == nil || !twin.SameLogin {
		kept.Settings, kept.Saved = login.Settings{TrustCert: kept.TrustCert}, nil
	}
	kept.Settings, kept.Origin = login.InAddress(address).Over(kept.Settings), origin.Of(address)
	if kept.Saved != nil {
		kept.Saved = kept.Saved.Moved(l.credentials.Origin, kept.Origin)
	}
	return kept
}

// passwordInActs finds a password for the site in the address of a goto.
func (l *Login) passwordInActs(site string) login.Settings {
	for _, step := range scenarios.Flatten(l.scenario.Setup, l.scenario.Steps) {
		if given := login.InAddress(step.Target); step.Act == scenarios.Goto && !given.IsZero() &&
			origin.Of(step.Target) == origin.Of(site) {
			return given
		}
	}
	return login.Settings{}
}
