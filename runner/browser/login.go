package browser

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"

	"crosscheck/runner/network"
	"crosscheck/scenarios/login"
	"crosscheck/witness/origin"
	"crosscheck/witness/problem"
)

// This file gives requests the Login's headers, password and trust in certificates.

const maxChallenges = 1_000

// loginState is what the Context's lock guards of logging in.
type loginState struct {
	// answered are the requests that have been given the password.
	answered map[fetch.RequestID]bool
	// distrust is why a certificate was last refused.
	distrust error
}

func (c *Context) loginIntercepts() bool {
	return len(c.opts.Login.Headers) > 0 || c.opts.Login.BasicAuth != ""
}

func (c *Context) interception() fetch.EnableParams {
	return fetch.EnableParams{HandleAuthRequests: new(c.opts.Login.BasicAuth != "")}
}

// onward lets a request go on, with the headers if it is for the site. The browser drops them again at a redirect.
func (p paused) onward() fetch.ContinueRequestParams {
	params := fetch.ContinueRequestParams{RequestID: p.ID}
	l := p.session.owner.opts.Login
	if len(l.Headers) == 0 || !l.Covers(p.Request.URL) || p.Status != 0 || p.Failure != "" {
		return params
	}
	header := p.header()
	l.AddHeaders(p.Request.URL, header)
	for name := range header {
		params.Headers = append(params.Headers, &fetch.HeaderEntry{Name: name, Value: header.Get(name)})
	}
	return params
}

type challenge struct {
	ID        fetch.RequestID `json:"requestId"`
	Challenge struct {
		Source string `json:"source"`
		Origin string `json:"origin"`
	} `json:"authChallenge"`
}

// onChallenge gives the password once for a request. A second challenge means that it is wrong.
func (c *Context) onChallenge(s *session, event challenge) {
	answer := fetch.AuthChallengeResponse{Response: "CancelAuth"}
	user, password, ok := c.opts.Login.PasswordFor(event.Challenge.Origin)
	switch {
	case event.Challenge.Source == "Proxy":
		answer.Response = "Default"
	case ok && !c.login.answered[event.ID]:
		if c.login.answered == nil || len(c.login.answered) > maxChallenges {
			c.login.answered = map[fetch.RequestID]bool{}
		}
		c.login.answered[event.ID] = true
		answer = fetch.AuthChallengeResponse{Response: "ProvideCredentials", Username: user, Password: password}
	}
	post(s, fetch.ContinueWithAuth, fetch.ContinueWithAuthParams{RequestID: event.ID, AuthChallengeResponse: &answer})
}

type (
	certOverride struct {
		Override bool `json:"override"`
	}
	certError struct {
		ID  int    `json:"eventId"`
		URL string `json:"requestURL"`
	}
	certAnswer struct {
		ID     int    `json:"eventId"`
		Action string `json:"action"`
	}
)

// cdproto leaves these out as deprecated. Their successor can only switch all checks off.
var (
	enableSecurity     = bare[cdp.Empty]("Security.enable")
	overrideCertErrors = cdp.Command[certOverride, cdp.Empty]{Method: "Security.setOverrideCertificateErrors"}
	answerCertError    = cdp.Command[certAnswer, cdp.Empty]{Method: "Security.handleCertificateError"}
)

// askAboutCerts has the browser ask before it refuses a certificate.
func (c *Context) askAboutCerts(s *session) {
	if c.opts.Login.TrustCert != "" {
		post(s, enableSecurity, cdp.Empty{})
		post(s, overrideCertErrors, certOverride{Override: true})
	}
}

// onCertError checks the server's certificate on a connection of its own, since the event does not hold it.
func (c *Context) onCertError(s *session, event certError) {
	go func() {
		answer := certAnswer{ID: event.ID, Action: "continue"}
		if err := network.CheckCert(context.Background(), c.opts.Login, event.URL); err != nil {
			answer.Action = "cancel"
			c.update(func() { c.login.distrust = fmt.Errorf("%s: %w", origin.Of(event.URL), err) })
		}
		post(s, answerCertError, answer)
	}()
}

// whyNotIn explains a page that failed to load for want of a login or of trust, and else returns nil.
func (c *Context) whyNotIn(url, failure string) error {
	var distrust error
	c.update(func() { distrust, c.login.distrust = c.login.distrust, nil })
	switch {
	case failure == "":
		return nil
	case distrust != nil:
		return problem.New(fmt.Errorf("cannot open %s, as a certificate is not trusted: %w", url, distrust),
			login.CertHint)
	case strings.HasPrefix(failure, "net::ERR_CERT_"):
		return problem.New(fmt.Errorf("cannot open %s, as its certificate is not trusted (%s)", url, failure),
			login.CertHint)
	case failure == "net::ERR_INVALID_AUTH_CREDENTIALS":
		return problem.New(fmt.Errorf("%s asks for a user and a password", url),
			"pass --basic-auth USER:PASSWORD, which goes to the site's own origin only")
	}
	return nil
}

// statusError reports a page that was answered with an error status.
func (c *Context) statusError(url string, status int) error {
	err := problem.New(fmt.Errorf("%s answered %d %s", url, status, http.StatusText(status)), addressHint)
	if status == http.StatusUnauthorized || status == http.StatusForbidden {
		return c.opts.Login.Denied(err)
	}
	return err
}

const asksPasswordScript = `() => [...document.querySelectorAll('input[type=password]')].some((field) => field.checkVisibility())`

// AsksForPassword reports whether the main tab shows a password field.
func (c *Context) AsksForPassword(ctx context.Context) bool {
	shown, _ := c.readSite(ctx, asksPasswordScript) // a page that cannot be read shows none
	return shown.IsTrue()
}
