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

// failedInSetup says so if the setup has filled in a form, and the page that lacks a tool still asks for a password.
func (l *Login) failedInSetup(ctx context.Context) error {
	fills := slices.ContainsFunc(l.scenario.Setup, func(step scenarios.Step) bool { return step.Act == scenarios.Fill })
	if !fills || l.mode == sealedMode || !l.tab.page.AsksForPassword(ctx) {
		return nil
	}
	address, _, _ := l.tab.page.Page(ctx) // a page that cannot be read is no login page
	shown, err := url.Parse(address)
	if atLogin := err == nil && isLoginPage(shown); !atLogin && len(l.tab.page.Tools()) > 0 {
		return nil
	}
	return problem.New(fmt.Errorf("the setup did not log in: %s still asks for a password", pageOf(address)),
		"check the name and password that the setup fills in")
}

// expired says so if the session has a saved login, and yet its page asks for one.
func (l *Login) expired(ctx context.Context) error {
	if l.credentials.Saved == nil || l.mode == sealedMode {
		return nil
	}
	address, _, pageErr := l.tab.page.Page(ctx)
	shown, shownErr := url.Parse(address)
	asked, askedErr := url.Parse(l.tab.served.URL)
	readable := errors.Join(pageErr, shownErr, askedErr) == nil
	if readable && !isLoginPage(asked) && isLoginPage(shown) && !isCallback(shown) {
		return l.credentials.Refused(fmt.Errorf("the site led to a login at %s%s", origin.Of(address), shown.Path))
	}
	return nil
}

// WhyLoggedOut says so if a page lacks a tool because its login failed or has expired. If it has no tools at all, a password
// field is sign enough, and so is an expired cookie of the site's.
func (l *Login) WhyLoggedOut(ctx context.Context) error {
	if err := l.failedInSetup(ctx); err != nil {
		return err
	}
	if err := l.expired(ctx); err != nil || l.credentials.Saved == nil || l.mode == sealedMode || len(l.tab.page.Tools()) > 0 {
		return err
	}
	if l.tab.page.AsksForPassword(ctx) {
		return l.credentials.Refused(errors.New("the page asks for a password"))
	}
	if name := l.credentials.Saved.ExpiredFor(l.credentials.Origin, time.Now()); name != "" {
		return l.credentials.Refused(fmt.Errorf("its cookie %q has run out, and the page has no tools", name))
	}
	return nil
}

// whyLacksTool is WhyLoggedOut for a tool that was called and is missing. A login page may have tools of its own.
func (l *Login) whyLacksTool(ctx context.Context) error {
	if err := l.WhyLoggedOut(ctx); err != nil || l.credentials.Saved == nil || l.mode == sealedMode ||
		len(l.scenario.Setup) > 0 {
		return err
	}
	address, _, err := l.tab.page.Page(ctx)
	if err == nil && address == l.tab.finalURL && pageOf(address) != pageOf(l.tab.served.URL) &&
		l.tab.page.AsksForPassword(ctx) {
		return l.credentials.Refused(fmt.Errorf("the site led to %s, which asks for a password", pageOf(address)))
	}
	return nil
}

func pageOf(address string) string {
	return strings.TrimSuffix(address[:strings.IndexAny(address+"?", "?#")], "/")
}

// blame holds a tool's error against the saved login, if a server's last word to the tool was 401.
// A tool that claims success after one is still at fault.
func (l *Login) blame(call judge.Call, findings []witness.Finding) []witness.Finding {
	if l.credentials.Saved == nil {
		return findings
	}
	requests := call.Effects.Requests
	for i, request := range requests {
		renewed := func(later witness.Request) bool { return later.URL == request.URL }
		if request.Status != http.StatusUnauthorized || request.Analytics || slices.ContainsFunc(requests[i+1:], renewed) {
			continue
		}
		err := l.credentials.Refused(fmt.Errorf("%s failed after an answer of 401 to %s %s", call.Tool,
			request.Method, pageOf(request.URL)))
		for j, f := range findings {
			if f.Class == witness.ToolExecutionError {
				findings[j].Class, findings[j].Message, findings[j].Hint = witness.HarnessError, err.Error(), problem.Hint(err)
			}
		}
	}
	return findings
}

func isLoginPage(address *url.URL) bool {
	route, _, _ := strings.Cut(address.Fragment, "?")
	return login.IsPage(address.Path) || strings.HasPrefix(route, "/") && login.IsPage(route)
}

// isCallback reports whether a login is just being renewed, which a site may do by itself.
func isCallback(address *url.URL) bool {
	return strings.Contains(strings.ToLower(address.Path), "callback") || address.Query().Has("code")
}
