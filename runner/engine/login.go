package engine

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"crosscheck/scenarios"
	"crosscheck/scenarios/login"
	"crosscheck/witness/origin"
)

// Login returns what lets the session in to its site.
func (s *Session) Login() login.Login { return s.login }

// openLogin reads the scenario's login for the site at address. A fork's comes from its live session.
func (s *Session) openLogin(address string) (err error) {
	if s.mode.isFork() {
		s.login = s.loginOfFork(address)
	} else if s.login, err = s.Scenario.Login.Open(address); err == nil {
		err = s.login.CheckDates(time.Now())
	}
	s.login.Teach(s.engine.masker)
	return err
}

// loginOfFork is what a fork keeps of the live session's login. A sealed fork's stays with the live site, wherever the
// page has gone. A twin is another server, where tools run unasked, so it gets no secret unless the scenario says so.
func (s *Session) loginOfFork(address string) login.Login {
	l := s.login
	if s.mode != twinMode {
		if l.Saved != nil {
			l.Saved = l.Saved.OnlyDatabases()
		}
		return l
	}
	if twin := s.Scenario.Twin; twin == nil || !twin.SameLogin {
		l.Settings, l.Saved = login.Settings{TrustCert: l.TrustCert}, nil
	}
	l.Settings, l.Origin = login.InAddress(address).Over(l.Settings), origin.Of(address)
	if l.Saved != nil {
		l.Saved = l.Saved.Moved(s.login.Origin, l.Origin)
	}
	return l
}

// expiredLogin says so if the session has a saved login, and yet its page asks for one.
func (s *Session) expiredLogin(ctx context.Context) error {
	if s.login.Saved == nil || s.mode == sealedMode {
		return nil
	}
	address, _, pageErr := s.page.Page(ctx)
	landed, landedErr := url.Parse(address)
	asked, askedErr := url.Parse(s.served.URL)
	readable := errors.Join(pageErr, landedErr, askedErr) == nil
	if readable && !isLoginPage(asked) && isLoginPage(landed) && !isCallback(landed) {
		return s.login.Refused(fmt.Errorf("the site led to a login at %s%s", origin.Of(address), landed.Path))
	}
	return nil
}

// WhyLoggedOut says so if a page lacks a tool because its saved login has expired. If it has no tools at all, a password
// field is sign enough.
func (s *Session) WhyLoggedOut(ctx context.Context) error {
	err := s.expiredLogin(ctx)
	if err == nil && s.login.Saved != nil && s.mode != sealedMode && len(s.page.Tools()) == 0 && s.page.AsksForPassword(ctx) {
		err = s.login.Refused(errors.New("the page asks for a password"))
	}
	return err
}

func isLoginPage(address *url.URL) bool {
	route, _, _ := strings.Cut(address.Fragment, "?")
	return login.IsPage(address.Path) || strings.HasPrefix(route, "/") && login.IsPage(route)
}

// isCallback reports whether a login is just being renewed, which a site may do by itself.
func isCallback(address *url.URL) bool {
	return strings.Contains(strings.ToLower(address.Path), "callback") || address.Query().Has("code")
}

// setUpPage runs the setup that follows the load. With none, a login page can only mean that the saved login has expired.
func (s *Session) setUpPage(ctx context.Context, acts []scenarios.Step) error {
	if len(acts) == 0 {
		return s.expiredLogin(ctx)
	}
	err := s.actAll(ctx, "setup", acts)
	if err != nil {
		if expired := s.expiredLogin(ctx); expired != nil {
			return expired
		}
	}
	return err
}
