package engine

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"crosscheck/scenarios"
	"crosscheck/scenarios/login"
	"crosscheck/witness"
	"crosscheck/witness/judge"
	"crosscheck/witness/origin"
	"crosscheck/witness/problem"
)

// Login returns what lets the session in to its site.
func (s *Session) Login() login.Login { return s.login }

// openLogin reads the scenario's login for the site at address. A fork's comes from its live session.
func (s *Session) openLogin(address string) (err error) {
	if s.mode.isFork() {
		s.login = s.loginOfFork(address)
	} else if s.login, err = s.Scenario.Login.Over(login.InAddress(address)).Over(s.passwordInActs(address)).Open(address); err == nil {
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

// WhyLoggedOut says so if a page lacks a tool because its login failed or has expired. If it has no tools at all, a password
// field is sign enough, and so is an expired cookie of the site's.
func (s *Session) WhyLoggedOut(ctx context.Context) error {
	if err := s.failedSetupLogin(ctx); err != nil {
		return err
	}
	if err := s.expiredLogin(ctx); err != nil || s.login.Saved == nil || s.mode == sealedMode || len(s.page.Tools()) > 0 {
		return err
	}
	if s.page.AsksForPassword(ctx) {
		return s.login.Refused(errors.New("the page asks for a password"))
	}
	if name := s.login.Saved.ExpiredFor(s.login.Origin, time.Now()); name != "" {
		return s.login.Refused(fmt.Errorf("its cookie %q has run out, and the page has no tools", name))
	}
	return nil
}

// whyLoginLacksTool is WhyLoggedOut for a tool that was called and is missing. A login page may have tools of its own.
func (s *Session) whyLoginLacksTool(ctx context.Context) error {
	if err := s.WhyLoggedOut(ctx); err != nil || s.login.Saved == nil || s.mode == sealedMode || len(s.Scenario.Setup) > 0 {
		return err
	}
	address, _, err := s.page.Page(ctx)
	if err == nil && address == s.landed && pageOf(address) != pageOf(s.served.URL) && s.page.AsksForPassword(ctx) {
		return s.login.Refused(fmt.Errorf("the site led to %s, which asks for a password", pageOf(address)))
	}
	return nil
}

func pageOf(address string) string {
	return strings.TrimSuffix(address[:strings.IndexAny(address+"?", "?#")], "/")
}

// blameLogin holds a tool's error against the saved login, if a server's last word to the tool was 401.
// A tool that claims success after one is still at fault.
func (s *Session) blameLogin(call judge.Call, findings []witness.Finding) []witness.Finding {
	if s.login.Saved == nil {
		return findings
	}
	requests := call.Effects.Requests
	for i, request := range requests {
		renewed := func(later witness.Request) bool { return later.URL == request.URL }
		if request.Status != http.StatusUnauthorized || request.Analytics || slices.ContainsFunc(requests[i+1:], renewed) {
			continue
		}
		err := s.login.Refused(fmt.Errorf("%s failed after an answer of 401 to %s %s", call.Tool, request.Method, pageOf(request.URL)))
		for j, f := range findings {
			if f.Class == witness.ToolExecutionError {
				findings[j].Class, findings[j].Message, findings[j].Hint = witness.HarnessError, err.Error(), problem.Hint(err)
			}
		}
	}
	return findings
}

// passwordInActs finds a password for the site in the address of a goto.
func (s *Session) passwordInActs(site string) login.Settings {
	for _, step := range scenarios.Flatten(s.Scenario.Setup, s.Scenario.Steps) {
		if given := login.InAddress(step.Target); step.Act == scenarios.Goto && !given.IsZero() && origin.Of(step.Target) == origin.Of(site) {
			return given
		}
	}
	return login.Settings{}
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
