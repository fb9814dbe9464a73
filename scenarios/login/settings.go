// Package login holds what lets a session in to its site: a saved login, headers, a password and a trusted certificate.
// Settings are what flags and scenario keys say. Opening them for a site gives the Login that the browser and observers
// use. Start with Settings.Open.
package login

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"crosscheck/witness/problem"
)

// TrustSite stands in place of a certificate's file, and accepts any certificate on the site's own origin.
const TrustSite = "site"

// Settings say how to get in. The zero value is an ordinary visitor.
type Settings struct {
	// State is the path of a saved login, and TrustCert that of a PEM file, or TrustSite.
	State, TrustCert string
	// Headers are by their canonical names.
	Headers map[string]string
	// BasicAuth is USER:PASSWORD.
	BasicAuth string
}

// The browser fails or drops these when they are set for it.
var browsersOwn = []string{"Connection", "Content-Length", "Cookie2", "Host", "Keep-Alive", "Set-Cookie", "Te", "Trailer",
	"Transfer-Encoding", "Upgrade"}

// AddHeader checks a header and adds it. An error never quotes the value, nor a name that may be one.
func (s *Settings) AddHeader(name, text string) error {
	name, text = http.CanonicalHeaderKey(strings.TrimSpace(name)), strings.TrimSpace(text)
	switch {
	case !httpguts.ValidHeaderFieldName(name):
		return problem.New(errors.New("a header's name is not valid"),
			"a name has letters, digits and dashes, as in X-Preview-Bypass")
	case name == "Cookie":
		return problem.New(errors.New("the browser sets the header Cookie itself"),
			"save the cookies with `crosscheck login URL`, and load them with --state")
	case slices.Contains(browsersOwn, name), strings.HasPrefix(name, "Proxy-"):
		return problem.New(fmt.Errorf("the browser sets the header %s itself", name), "leave it out")
	case text == "":
		return problem.New(fmt.Errorf("the header %s has no value", name), "if a variable holds the value, set it")
	case !httpguts.ValidHeaderFieldValue(text):
		return problem.New(fmt.Errorf("the header %s holds a line break or control character", name),
			"put the value on one line")
	case s.Headers[name] != "":
		return problem.New(fmt.Errorf("the header %s is given twice", name),
			"give it once, with commas between its values")
	}
	if s.Headers == nil {
		s.Headers = map[string]string{}
	}
	s.Headers[name] = text
	return nil
}

// SetBasicAuth checks USER:PASSWORD and sets it.
func (s *Settings) SetBasicAuth(text string) error {
	if text = strings.TrimRight(text, "\r\n"); !strings.Contains(text, ":") || text == ":" {
		return problem.New(errors.New("basic auth needs a user and a password"),
			"write it as USER:PASSWORD; if a variable holds it, set that")
	}
	s.BasicAuth = text
	return nil
}

// Over returns base with all that s sets in its place. Headers are replaced by name.
func (s Settings) Over(base Settings) Settings {
	headers := map[string]string{}
	maps.Copy(headers, base.Headers)
	maps.Copy(headers, s.Headers)
	return Settings{State: cmp.Or(s.State, base.State), TrustCert: cmp.Or(s.TrustCert, base.TrustCert),
		Headers: headers, BasicAuth: cmp.Or(s.BasicAuth, base.BasicAuth)}
}

// Equal reports whether both say the same.
func (s Settings) Equal(other Settings) bool {
	return s.State == other.State && s.TrustCert == other.TrustCert && s.BasicAuth == other.BasicAuth &&
		maps.Equal(s.Headers, other.Headers)
}

// IsZero reports whether nothing is set.
func (s Settings) IsZero() bool { return s.Equal(Settings{}) }

// Masking a header that only switches something on would blot that word out of every reply.
var switches = []string{"true", "false", "yes", "no", "on", "off", "0", "1"}

// Secrets lists the headers' values and the password, in each form in which a site may repeat them.
func (s Settings) Secrets() (secrets []string) {
	for name, text := range s.Headers {
		if !slices.Contains(switches, strings.ToLower(text)) {
			secrets = append(secrets, text)
		}
		if scheme, token, ok := strings.Cut(text, " "); ok && (name == "Authorization" || strings.EqualFold(scheme, "Bearer")) {
			secrets = append(secrets, token)
		}
	}
	if _, password, ok := strings.Cut(s.BasicAuth, ":"); ok {
		secrets = append(secrets, password, base64.StdEncoding.EncodeToString([]byte(s.BasicAuth)))
	}
	return secrets
}
