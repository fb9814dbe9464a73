package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"crosscheck/runner/engine"
	"crosscheck/runner/network"
	"crosscheck/scenarios"
	"crosscheck/witness/audit"
	"crosscheck/witness/escape"
	"crosscheck/witness/origin"
	"crosscheck/witness/problem"
)

var (
	errElsewhere = errors.New("which is not the authorized origin")
	errCheckout  = errors.New("an audit never opens a checkout")
)

// bounds keep an audit on one origin and away from checkout. The page may read from other origins, as it must for its
// scripts and pictures.
var bounds = network.Limit(refuseCheckout).And(network.StayOnSite(refuseElsewhere)).And(network.Limit(refuseForeignWrite))

func refuseCheckout(o network.Outgoing) error {
	if address, err := url.Parse(o.URL); err != nil || !audit.IsCheckout(address) {
		return err
	}
	return problem.New(errCheckout, "give the address of the store's home page")
}

func refuseElsewhere(o network.Outgoing) error {
	scheme, _, _ := strings.Cut(o.URL, ":")
	elsewhere := cmp.Or(origin.Of(o.URL), scheme+":")
	return problem.New(fmt.Errorf("the store leads to %s, %w", elsewhere, errElsewhere),
		"if that is your store, audit its address there, with --authorized "+elsewhere)
}

func refuseForeignWrite(o network.Outgoing) error {
	if o.Writes && o.Foreign() {
		return errElsewhere
	}
	return nil
}

func originOf(site scenarios.Site) string { return cmp.Or(origin.Of(site.URL), site.Label) }

// checkRedirects asks for the store before the browser has sent anything, and fails if that leads out of bounds.
func (a *auditor) checkRedirects(ctx context.Context, s *engine.Session) error {
	a.origin = origin.Of(s.URL())
	// Any other failure is the browser's to report.
	_, _ = s.Sources().Status(ctx, http.MethodGet, scenarios.Observer{Target: s.URL()})
	return network.FirstStop(s.Tab().Stops(), func(stop network.Stop) bool { return stop.Own }).Why
}

// pageInBounds returns the page's address, or an error if the page has left the authorized origin.
func (a *auditor) pageInBounds(ctx context.Context, s *engine.Session) (*url.URL, error) {
	text, err := s.Tab().InBounds(ctx)
	if err = cmp.Or(a.takeBlockedMove(s), err); err != nil {
		return nil, err
	}
	return url.Parse(text)
}

// takeBlockedMove returns, once, why a move to another origin was blocked.
func (a *auditor) takeBlockedMove(s *engine.Session) error {
	return take(s, &a.movesSeen, func(stop network.Stop) bool { return stop.Navigates && errors.Is(stop.Why, errElsewhere) }).Why
}

// takeCheckout returns, once, the path of a checkout that the page went for. A payment widget or a tracker with such an
// address on another origin takes the shopper nowhere, so nobody is accused of it.
func (a *auditor) takeCheckout(s *engine.Session) string {
	stop := take(s, &a.checkoutsSeen, func(stop network.Stop) bool {
		return !stop.Own && errors.Is(stop.Why, errCheckout) && (stop.Navigates || !stop.Foreign())
	})
	address, err := url.Parse(stop.URL)
	if err != nil {
		return ""
	}
	return escape.Clip(address.Path, 60)
}

// take returns the first stop that matches among those after seen, and counts them all as seen.
func take(s *engine.Session, seen *int, matches func(network.Stop) bool) network.Stop {
	stops := s.Tab().Stops()[*seen:]
	*seen += len(stops)
	return network.FirstStop(stops, matches)
}
