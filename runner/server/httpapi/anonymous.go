package httpapi

import (
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"

	"golang.org/x/time/rate"
)

// Limits of the requests that one address makes with no valid credential.
const (
	anonymousRate        = 20
	anonymousBurst       = 2 * anonymousRate
	mostAnonymousClients = 4096
)

// anonymousLimits limits requests with no valid credential. Those with one never come here, so no flood can lock an agent
// out, even from the agent's own address.
type anonymousLimits struct {
	mu       sync.Mutex
	limiters map[anonymousClient]*rate.Limiter
}

// anonymousClient has an allowance for each kind of route, so that a flood of one does not fail a health check.
type anonymousClient struct {
	network netip.Prefix
	route   string
}

// limitAnonymous reports whether a request may go on, or else answers with the refusal. It reads no ledger.
func (s *Server) limitAnonymous(w http.ResponseWriter, r *http.Request) bool {
	route, key, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	if s.options.Credentials.Knows(secretOf(r)) && route != "healthz" ||
		route == "download" && s.downloads.find(key, false) != nil {
		return true
	}
	if route != "healthz" && (route != "page" || key == "ledger") {
		route = ""
	}
	if s.anonymousLimits.allow(anonymousClient{s.networkOf(r), route}) {
		return true
	}
	w.Header().Set("Retry-After", "1")
	refuse(w, http.StatusTooManyRequests, fmt.Sprintf("more than %d requests a second with no valid credential", anonymousRate),
		"slow down; a request with a valid credential does not count")
	return false
}

// networkOf is the client's IPv4 address, or its IPv6 network, since one machine has a whole /64.
func (s *Server) networkOf(r *http.Request) netip.Prefix {
	host, _, _ := net.SplitHostPort(r.RemoteAddr)
	if forwarded := strings.Join(r.Header.Values("X-Forwarded-For"), ","); s.options.BehindProxy && forwarded != "" {
		// Only the last is the proxy's own word.
		host = strings.TrimSpace(forwarded[strings.LastIndexByte(forwarded, ',')+1:])
	}
	address, _ := netip.ParseAddr(host) // all that is no address shares one allowance
	address = address.Unmap()
	network, _ := address.Prefix(min(address.BitLen(), 64))
	return network
}

func (s *anonymousLimits) allow(who anonymousClient) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.limiters[who] == nil {
		if len(s.limiters) >= mostAnonymousClients {
			maps.DeleteFunc(s.limiters, func(_ anonymousClient, l *rate.Limiter) bool { return l.Tokens() >= 1 })
		}
		if s.limiters == nil || len(s.limiters) >= mostAnonymousClients {
			s.limiters = map[anonymousClient]*rate.Limiter{}
		}
		s.limiters[who] = rate.NewLimiter(anonymousRate, anonymousBurst)
	}
	return s.limiters[who].Allow()
}
