package engine

import (
	"context"
	"net/http"

	"crosscheck/runner/network"
)

// Stops lists what the session's bounds have kept from leaving, oldest first. It only grows, and outlasts the session.
func (s *Session) Stops() []network.Stop {
	if s.page == nil {
		return nil
	}
	return s.page.Stops()
}

// Reach says why the bounds keep Crosscheck itself from an address.
func (s *Session) Reach(address string) error {
	return s.page.Admit(network.Outgoing{Method: http.MethodGet, URL: address, Own: true})
}

// PageInBounds returns the main tab's address, or says why the tab must not be there. A service worker can open a page
// with no request for the bounds to stop.
func (s *Session) PageInBounds(ctx context.Context) (string, error) {
	address, _, err := s.page.Page(ctx)
	if err != nil {
		return "", err
	}
	return address, s.page.Admit(network.Outgoing{Method: http.MethodGet, URL: address, Navigates: true, OpensPage: true})
}
