package probe

import (
	"cmp"
	"context"
	"sync"

	"crosscheck/runner/browser"
	"crosscheck/runner/engine"
	"crosscheck/witness/authorized"
)

// fence holds one run, from its first request on, to the origins that are authorized.
type fence struct {
	authorize func(address string) error

	mu sync.Mutex
	// refused says why a page was not opened, and stoppedWrite is the origin of the first write that did not leave.
	refused      error
	stoppedWrite string
}

func (f *fence) raise(ctx context.Context, s *engine.Session) error {
	_, err := s.Page().Block(ctx, f.stops)
	return err
}

// stops keeps a page from opening too, since it would be typed into and can write in ways that cannot be held back.
func (f *fence) stops(r browser.Outgoing) bool {
	if !r.Writes && !r.OpensPage {
		return false
	}
	err := f.authorize(r.URL)
	if err == nil {
		return false
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if r.OpensPage {
		f.refused = cmp.Or(f.refused, err)
	} else {
		f.stoppedWrite = cmp.Or(f.stoppedWrite, authorized.Origin(r.URL))
	}
	return true
}

// holds says why the run must not go on. The page is asked as well, since a service worker can open one with no request.
func (f *fence) holds(ctx context.Context, s *engine.Session) error {
	address, _, err := s.Page().Page(ctx)
	f.mu.Lock()
	defer f.mu.Unlock()
	if err == nil {
		f.refused = cmp.Or(f.refused, f.authorize(address))
	}
	return cmp.Or(f.refused, err)
}

func (f *fence) stopped() (write string, refused error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.stoppedWrite, f.refused
}
