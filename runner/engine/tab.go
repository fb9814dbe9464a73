package engine

import (
	"context"
	"errors"
	"net/http"
	"time"

	"crosscheck/runner/browser"
	"crosscheck/runner/engine/wake"
	"crosscheck/runner/network"
	"crosscheck/runner/observe"
	"crosscheck/runner/site"
	"crosscheck/witness/check"
	"crosscheck/witness/mask"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

// Tab is a session's page, and the site that is open in it.
type Tab struct {
	attended bool
	masker   *mask.Masker
	life     *lifetime

	served    *site.Served
	page      *browser.Context
	observers *observe.Set
	opened    time.Time
	// finalURL is where the site's address led.
	finalURL string
	// ready closes once opening has ended, well or badly. Only then may the fields above be read.
	ready   chan struct{}
	openErr error
}

var errEnded = errors.New("the session has ended")

// usable says why the session takes no calls, if it takes none.
func (t *Tab) usable() error {
	<-t.ready
	switch {
	case t.openErr != nil:
		return t.openErr
	case t.life.Err() != nil:
		return errEnded
	case t.page.Err() != nil && t.attended:
		return problem.New(t.page.Err(), "the operator can press R to reset the session")
	default:
		return t.page.Err()
	}
}

// failure says why the session could not be opened, or why its page has died.
func (t *Tab) failure() error {
	switch {
	case !wake.Closed(t.ready):
		return nil
	case t.openErr != nil:
		return t.openErr
	case t.page.Crashed():
		return t.page.Err()
	}
	return nil
}

// URL is where the site was opened.
func (t *Tab) URL() string {
	if t.served == nil {
		return ""
	}
	return t.served.URL
}

// Address is where the page is now.
func (t *Tab) Address(ctx context.Context) (string, error) {
	address, _, err := t.page.Page(ctx)
	return address, err
}

// Outline is the page's visible text, and how many lines of it are left out.
func (t *Tab) Outline(ctx context.Context) (lines []string, more int) { return t.page.Outline(ctx) }

// Err says why the page has gone, if it has.
func (t *Tab) Err() error { return t.page.Err() }

// Storage reads a key of the page's local storage, or of its session storage.
func (t *Tab) Storage(ctx context.Context, key string, session bool) (text string, found bool, err error) {
	return t.page.Storage(ctx, key, session)
}

// Stops lists what the session's bounds have kept from leaving, oldest first. It only grows, and outlasts the session.
func (t *Tab) Stops() []network.Stop {
	if t.page == nil {
		return nil
	}
	return t.page.Stops()
}

// Reach says why the bounds keep Crosscheck itself from an address.
func (t *Tab) Reach(address string) error {
	return t.page.Admit(network.Outgoing{Method: http.MethodGet, URL: address, Own: true})
}

// InBounds returns the main tab's address, or says why the tab must not be there. A service worker can open a page
// with no request for the bounds to stop.
func (t *Tab) InBounds(ctx context.Context) (string, error) {
	address, err := t.Address(ctx)
	if err != nil {
		return "", err
	}
	return address, t.page.Admit(network.Outgoing{Method: http.MethodGet, URL: address, Navigates: true, OpensPage: true})
}

// look reads what the calls have done to the page, and learns the cookies that come with that as secrets.
func (t *Tab) look(ctx context.Context) check.Pending {
	pending := t.page.Look(ctx)
	for _, cookie := range t.page.SeenCookies() {
		t.masker.AddCookie(cookie.Value)
	}
	return pending
}

const footprintScript = `({
	requests: performance.getEntriesByType('resource').filter((r) => ['fetch', 'xmlhttprequest'].includes(r.initiatorType)).map((r) => r.name),
	local: Object.keys(localStorage).sort(),
	session: Object.keys(sessionStorage).sort(),
})`

// Footprint is what the page says that it has used. The requests are URLs, of any method and once for each request.
type Footprint struct{ Requests, LocalKeys, SessionKeys []string }

// Footprint asks the page what it has fetched since it loaded, and which keys it has stored.
func (t *Tab) Footprint(ctx context.Context) (Footprint, error) {
	said, err := t.page.Eval(ctx, footprintScript)
	texts := func(list value.Value) (all []string) {
		for _, item := range list.Items() {
			all = append(all, item.Str())
		}
		return all
	}
	return Footprint{texts(said.Get("requests")), texts(said.Get("local")), texts(said.Get("session"))}, err
}
