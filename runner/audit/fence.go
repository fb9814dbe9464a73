package audit

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"sync"

	"crosscheck/runner/browser"
	"crosscheck/runner/engine"
	"crosscheck/scenarios"
	"crosscheck/witness/audit"
	"crosscheck/witness/authorized"
	"crosscheck/witness/escape"
	"crosscheck/witness/problem"
)

var (
	errElsewhere = errors.New("which is not the authorized origin")
	errCheckout  = errors.New("an audit never opens a checkout")
)

// fence keeps an audit on one origin and away from checkout.
type fence struct {
	origin string

	mu       sync.Mutex
	checkout string
	// strayed says where else the page tried to go.
	strayed error
}

func originOf(site scenarios.Site) string { return cmp.Or(authorized.Origin(site.URL), site.Label) }

// guard raises the fence before the browser has sent anything.
func (a *auditor) guard(ctx context.Context, s *engine.Session) error {
	a.fence.origin = authorized.Origin(s.URL())
	observers := s.Observers()
	observers.Pace, observers.Refuse = a.pace, a.fence.refuse
	if _, err := s.Page().Block(ctx, a.fence.stops); err != nil {
		return err
	}
	// The browser would have followed a redirect before it could be refused. Any other failure is its to report.
	_, err := observers.Status(ctx, http.MethodGet, scenarios.Observer{Target: s.URL()})
	if errors.Is(err, errElsewhere) || errors.Is(err, errCheckout) {
		if redirected := errors.Unwrap(err); problem.Hint(redirected) != "" {
			return redirected // without the path that a failed request is named by
		}
		return err
	}
	return nil
}

// refuse says why the audit itself must not ask for an address.
func (f *fence) refuse(address *url.URL) error {
	if origin := authorized.Origin(address.String()); origin != f.origin {
		origin = cmp.Or(origin, address.Scheme+":")
		return problem.New("if that is your store, audit its address there, with --authorized "+origin, "the store leads to %s, %w", origin, errElsewhere)
	}
	if audit.IsCheckout(address) {
		return problem.New("give the address of the store's home page", "%w", errCheckout)
	}
	return nil
}

// holds says why the page is no longer one to call tools on.
func (f *fence) holds(ctx context.Context, s *engine.Session) (*url.URL, error) {
	text, _, err := s.Page().Page(ctx)
	if err = cmp.Or(f.takeStray(), err); err != nil {
		return nil, err
	}
	address, err := url.Parse(text)
	if err != nil {
		return nil, err
	}
	return address, f.refuse(address)
}

// stops lets the page read from other origins, as it must for its scripts and pictures, but not go or write there.
func (f *fence) stops(r browser.Outgoing) bool {
	address, err := url.Parse(r.URL)
	if err != nil {
		return true
	}
	foreign, checkout := authorized.Origin(r.URL) != f.origin, audit.IsCheckout(address)
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case foreign && !r.Navigates:
		// A payment widget or a tracker with such an address takes the shopper nowhere, so nobody is accused.
		return r.Writes || checkout
	case checkout:
		f.checkout = cmp.Or(f.checkout, escape.Clip(address.Path, 60))
	case foreign:
		f.strayed = cmp.Or(f.strayed, f.refuse(address))
	}
	return foreign || checkout
}

// takeStray returns, once, why a move to another origin was blocked.
func (f *fence) takeStray() (err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	err, f.strayed = f.strayed, nil
	return err
}

// takeCheckout returns, once, the path of a checkout that was blocked.
func (f *fence) takeCheckout() (path string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	path, f.checkout = f.checkout, ""
	return path
}
