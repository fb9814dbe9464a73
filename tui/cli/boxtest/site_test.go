//go:build linux

package boxtest

import (
	"maps"
	"net/http"
	"sync"
	"testing"
	"time"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/engine/wake"
	"crosscheck/tui/cli/clitest"
)

// Each tool posts its order to the site. pay needs approval, and slow gets no answer until the test releases it.
var page = browsertest.Tool("add", posting("/order")) + browsertest.Tool("slow", posting("/slow")) +
	browsertest.Tool("pay", posting("/order"), enginetest.Consequential)

func posting(path string) string {
	return `async ({order}) => { await fetch('` + path + `?order=' + order, {method: 'POST'}); return {success: true} }`
}

// site counts how often each order has arrived.
type site struct {
	*enginetest.Site
	release chan struct{}
	arrived wake.Signal

	mu     sync.Mutex
	orders map[string]int
}

func newSite(t *testing.T) *site {
	s := &site{release: make(chan struct{}), orders: map[string]int{}}
	s.Site = enginetest.NewSite(t, enginetest.Pages{"/": page}, enginetest.Routes{
		"/order": s.take,
		"/slow": func(w http.ResponseWriter, r *http.Request) {
			s.take(w, r)
			select {
			case <-s.release:
			case <-r.Context().Done():
			}
		},
	})
	return s
}

func (s *site) take(_ http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.orders[r.URL.Query().Get("order")]++
	s.mu.Unlock()
	s.Counter.Add(1)
	s.arrived.Fire()
}

func (s *site) counts() map[string]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.orders)
}

func (s *site) await(t *testing.T, order string) {
	t.Helper()
	until(t, "order "+order+" arrives", s.arrived.Next, func() bool { return s.counts()[order] > 0 })
}

func (s *site) wantOnly(t *testing.T, orders ...string) {
	t.Helper()
	want := map[string]int{}
	for _, order := range orders {
		want[order] = 1
	}
	if got := s.counts(); !maps.Equal(got, want) {
		t.Fatalf("the site has %v, want %v", got, want)
	}
}

// until looks again at each event.
func until(t *testing.T, what string, next func() <-chan struct{}, happened func() bool) {
	t.Helper()
	for deadline := time.After(clitest.Patience); ; {
		event := next()
		if happened() {
			return
		}
		select {
		case <-event:
		case <-deadline:
			t.Fatalf("waited in vain until %s", what)
		}
	}
}
