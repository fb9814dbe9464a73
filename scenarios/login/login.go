package login

import (
	"crypto/x509"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"crosscheck/witness/filetext"
	"crosscheck/witness/mask"
	"crosscheck/witness/origin"
	"crosscheck/witness/problem"
)

// CertHint names the ways to trust a certificate.
const CertHint = "pass --trust-cert FILE with the server's certificate or its CA's, " +
	"or --trust-cert site to accept any on the site's own origin"

// Login is Settings with their files read, and bound to one origin. The zero value adds nothing to any request.
type Login struct {
	Settings
	// Origin is the only one that gets the headers and the password.
	Origin string
	// Saved is nil with no State, and Roots with no certificate's file. Roots include the system's.
	Saved *State
	Roots *x509.CertPool
}

// Open reads the files, for a session on the site at address. A password in the address stands in for a missing BasicAuth.
func (s Settings) Open(address string) (l Login, err error) {
	l = Login{Settings: s.Over(InAddress(address)), Origin: origin.Of(address)}
	if s.State != "" {
		if l.Saved, err = ReadState(s.State); err != nil {
			return l, err
		}
	}
	if s.TrustCert != "" && s.TrustCert != TrustSite {
		l.Roots, err = readRoots(s.TrustCert)
	}
	return l, err
}

// InAddress returns the user and password that an address holds.
func InAddress(address string) Settings {
	parsed, err := url.Parse(address)
	if err != nil || parsed.User.String() == "" {
		return Settings{}
	}
	password, _ := parsed.User.Password()
	return Settings{BasicAuth: parsed.User.Username() + ":" + password}
}

// WithoutUser takes the user and password out of an address. A page that has them in its own cannot fetch a relative URL.
func WithoutUser(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	if at := strings.LastIndex(rest[:strings.IndexAny(rest+"/", "/?#")], "@"); at >= 0 {
		return scheme + "://" + rest[at+1:]
	}
	return address
}

func readRoots(path string) (*x509.CertPool, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, problem.New(fmt.Errorf("cannot read the certificate to trust: %w", err), CertHint)
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	if single, err := x509.ParseCertificate(data); err == nil {
		roots.AddCert(single)
		return roots, nil
	}
	// PEM is ASCII, so the text around a certificate may be in any code page.
	if text, err := filetext.Decode(data); err == nil {
		data = text
	}
	if !roots.AppendCertsFromPEM(data) {
		return nil, problem.New(fmt.Errorf("%s holds no certificate", path),
			"give the certificate, which has a line BEGIN CERTIFICATE, and not its key")
	}
	return roots, nil
}

// Covers reports whether address is on the site's own origin.
func (l Login) Covers(address string) bool { return l.Origin != "" && origin.Of(address) == l.Origin }

// TrustsAnyCertAt reports whether no certificate is checked at address.
func (l Login) TrustsAnyCertAt(address string) bool {
	return l.TrustCert == TrustSite && l.Covers(address)
}

// Requests have these without anyone's asking.
var sentByDefault = []string{"Accept", "Accept-Language", "Cache-Control", "Origin", "Referer", "User-Agent"}

// AddHeaders adds the headers to a request for address, if that is the site's. One that the page or observer set itself stays.
func (l Login) AddHeaders(address string, header http.Header) {
	if !l.Covers(address) {
		return
	}
	for name, text := range l.Headers {
		if header.Get(name) == "" || slices.Contains(sentByDefault, name) {
			header.Set(name, text)
		}
	}
}

// PasswordFor returns the user and password, if there are any and address is the site's.
func (l Login) PasswordFor(address string) (user, password string, ok bool) {
	if !l.Covers(address) {
		return "", "", false
	}
	return strings.Cut(l.BasicAuth, ":")
}

// Teach tells a masker of the secrets.
func (l Login) Teach(masker *mask.Masker) {
	for _, secret := range l.Secrets() {
		masker.AddSecret(secret)
	}
	if l.Saved != nil {
		l.Saved.teach(masker)
	}
}
