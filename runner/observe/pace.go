package observe

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"sync"
	"time"

	"crosscheck/runner/engine/wake"
)

// shortestBackOff applies where a 429 names no longer wait.
const shortestBackOff = time.Minute

var errBackingOff = errors.New("the site answered 429 Too Many Requests, so it is not being asked again")

// Pace keeps the rate of requests to a site low. A nil Pace sets no limit.
type Pace struct {
	// Gap is the time that each request must be followed by, on average.
	Gap time.Duration

	mu               sync.Mutex
	next, quietUntil time.Time
}

// Wait returns once the requests so far have had their gaps, or ctx has ended.
func (p *Pace) Wait(ctx context.Context) {
	if p == nil {
		return
	}
	p.mu.Lock()
	wait := time.Until(p.next)
	p.mu.Unlock()
	wake.Sleep(ctx, wait)
}

// Count notes a request that is leaving now.
func (p *Pace) Count() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.next = time.Now().Add(max(0, time.Until(p.next)) + p.Gap)
}

// paced is a transport that keeps to a Pace.
type paced struct {
	pace *Pace
	next http.RoundTripper
}

// RoundTrip makes a request, unless the site has asked to be left alone.
func (t paced) RoundTrip(request *http.Request) (*http.Response, error) {
	p := t.pace
	if p == nil {
		return t.next.RoundTrip(request)
	}
	p.mu.Lock()
	quiet := time.Now().Before(p.quietUntil)
	p.mu.Unlock()
	if quiet {
		return nil, errBackingOff
	}
	p.Count()
	response, err := t.next.RoundTrip(request)
	if err == nil && response.StatusCode == http.StatusTooManyRequests {
		seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16) // anything else gets the shortest
		p.mu.Lock()
		p.quietUntil = time.Now().Add(max(shortestBackOff, time.Duration(seconds)*time.Second))
		p.mu.Unlock()
	}
	return response, err
}
