package network

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"

	"crosscheck/scenarios/login"
	"crosscheck/witness/origin"
	"crosscheck/witness/problem"
)

// likeBrowser takes every name below localhost to loopback, and to no proxy.
func likeBrowser() *http.Transport {
	transport := &http.Transport{}
	if usual, ok := http.DefaultTransport.(*http.Transport); ok {
		transport = usual.Clone()
	}
	transport.Proxy = func(request *http.Request) (*url.URL, error) {
		if origin.OnLoopback(request.URL.String()) {
			return nil, nil
		}
		return http.ProxyFromEnvironment(request)
	}
	transport.DialContext = func(ctx context.Context, kind, address string) (net.Conn, error) {
		return (&net.Dialer{Timeout: dialLimit}).DialContext(ctx, kind, resolved(address))
	}
	return transport
}

var sharedTransport = likeBrowser()

func resolved(address string) string {
	if server, ok := origin.ServerOf("http://" + address); ok {
		server.Host = origin.Resolved(server.Host)
		return server.String()
	}
	return address
}

// loggedIn adds a login to each request by its own address, so that no redirect can carry it off.
type loggedIn struct {
	login login.Login
	// unchecked is only for the site's origin, and nil unless any certificate is trusted there.
	checked, unchecked *http.Transport
}

// Transport makes requests that reach a site as its page's do: with the login's headers, password and certificates.
func Transport(l login.Login) http.RoundTripper { return withLogin(sharedTransport, l) }

func withLogin(base *http.Transport, l login.Login) loggedIn {
	t := loggedIn{login: l, checked: base}
	if l.Roots != nil {
		t.checked = base.Clone()
		t.checked.TLSClientConfig = &tls.Config{RootCAs: l.Roots}
	}
	if l.TrustCert == login.TrustSite {
		t.unchecked = base.Clone()
		t.unchecked.TLSClientConfig = &tls.Config{InsecureSkipVerify: true} //nolint:gosec // the operator asked for it
	}
	return t
}

func (t loggedIn) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	address := request.URL.String()
	t.login.AddHeaders(address, request.Header)
	if user, password, ok := t.login.PasswordFor(address); ok && request.Header.Get("Authorization") == "" {
		request.SetBasicAuth(user, password)
	}
	if t.login.TrustsAnyCertAt(address) {
		return t.unchecked.RoundTrip(request)
	}
	response, err := t.checked.RoundTrip(request)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		err = problem.New(fmt.Errorf("%w (see --trust-cert)", err), login.CertHint)
	}
	return response, err
}

// CheckCert says why a login does not trust the certificate of the server at address, or returns nil. It sends no request.
func CheckCert(ctx context.Context, l login.Login, address string) error {
	if l.TrustsAnyCertAt(address) {
		return nil
	}
	server, ok := origin.ServerOf(address)
	if !ok || l.Roots == nil {
		return fmt.Errorf("only the certificate of %s is trusted", l.Origin)
	}
	dialer := tls.Dialer{NetDialer: &net.Dialer{Timeout: dialLimit},
		Config: &tls.Config{RootCAs: l.Roots, ServerName: server.Host}}
	conn, err := dialer.DialContext(ctx, "tcp", resolved(server.String()))
	if err == nil {
		_ = conn.Close() // the handshake was all that mattered
	}
	return err
}
