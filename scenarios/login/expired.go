package login

import (
	"fmt"
	"regexp"
	"time"

	"crosscheck/witness/problem"
)

var loginPath = regexp.MustCompile(`(?i)(^|[/_.-])(log[_-]?[io]n|sign[_-]?in|o?auth2?|authorize|sso|password)($|[/_.-])`)

// IsPage reports whether a URL's path is like that of a page to log in on.
func IsPage(path string) bool { return loginPath.MatchString(path) }

// Refused explains a sign that the site has turned the saved login away. It needs a Saved.
func (l Login) Refused(sign error) error {
	hint := RenewHint(l.Origin, l.State)
	if !l.Saved.HasAnyFor(l.Origin) {
		return problem.New(fmt.Errorf("the saved login %s holds nothing for %s: %w", l.State, l.Origin, sign), hint)
	}
	return problem.New(fmt.Errorf("the saved login %s has expired, or is not accepted: %w", l.State, sign), hint)
}

// CheckDates fails if nothing is left of the saved login.
func (l Login) CheckDates(now time.Time) error {
	if l.Saved == nil || !l.Saved.Spent(now) {
		return nil
	}
	var last float64
	for _, c := range l.Saved.Cookies {
		last = max(last, c.Expires)
	}
	return problem.New(fmt.Errorf("the saved login %s has expired: its last cookie ran out on %s",
		l.State, time.Unix(int64(last), 0).UTC().Format("2006-01-02 at 15:04 UTC")),
		RenewHint(l.Origin, l.State))
}

// Denied explains an answer of 401 or 403 from the site.
func (l Login) Denied(answer error) error {
	switch {
	case l.Saved != nil && l.BasicAuth == "":
		return l.Refused(answer)
	case l.Saved != nil:
		return l.Refused(fmt.Errorf("%w (or else the password for basic auth is wrong)", answer))
	case l.BasicAuth != "":
		return problem.New(answer, "check the user and password for basic auth")
	case len(l.Headers) > 0:
		return problem.New(answer,
			"check the headers' names and values; the site may also need --basic-auth or --state")
	}
	return problem.New(answer,
		"if the site needs a login, pass --basic-auth USER:PASSWORD, --header 'Name: value', "+
			"or --state with a file from `crosscheck login URL`")
}
