package steps

import (
	"cmp"
	"context"

	"crosscheck/runner/engine"
	"crosscheck/runner/network"
)

// InBounds fails once the page has been led outside the session's bounds. As Options.Started, or as the Loaded hook,
// it stops such a run.
func InBounds(ctx context.Context, s *engine.Session) error {
	_, err := s.Tab().InBounds(ctx)
	return cmp.Or(WhyPageBlocked(s.Tab().Stops()), err)
}

// WhyPageBlocked returns the reason for the first of the stops that kept a page from opening, or nil.
func WhyPageBlocked(stops []network.Stop) error {
	return network.FirstStop(stops, func(stop network.Stop) bool { return stop.OpensPage }).Why
}
