package network

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"syscall"
	"time"

	"crosscheck/witness/problem"
)

const dialLimit = 30 * time.Second

// ErrBlocked is the failure of a request that the policy does not allow.
var ErrBlocked = errors.New("the network policy does not allow it")

// Route is the way that a request takes.
type Route int

// The routes of a request.
const (
	Blocked Route = iota // it does not leave
	Direct               // the browser sends it, through the proxy
	Relayed              // Guard.Read makes it for the browser
)

// Guard holds one browser context to a Policy. It is safe for concurrent use.
type Guard struct {
	rules rules
	// localNames are the Never hosts that resolve to this machine.
	localNames []string
	listener   net.Listener
	transport  *http.Transport
	// tunnels are the proxy's connections, and reads those that Read has made.
	tunnels, reads *connections
}

// Start checks the policy and starts its proxy.
func Start(p Policy) (*Guard, error) {
	r, err := p.checked()
	if err != nil {
		return nil, err
	}
	g := &Guard{rules: r, tunnels: newConnections(), reads: newConnections()}
	for _, never := range r.never {
		if resolvesHere(never.host) {
			g.localNames = append(g.localNames, never.host)
		}
	}
	if g.listener, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
		return nil, problem.New("allow this program to listen on 127.0.0.1", "cannot isolate the browser context: %w", err)
	}
	g.transport = g.newTransport()
	go g.serve()
	return g, nil
}

// Proxy returns the URL of the proxy that all of the context's traffic must use, loopback's included.
func (g *Guard) Proxy() string { return "socks5://" + g.listener.Addr().String() }

// Route says what becomes of a request now. It never waits.
func (g *Guard) Route(method, address string) Route {
	to, ok := parseEndpoint(address)
	switch {
	case !ok || g.forbids(to):
		return Blocked
	case slices.Contains(g.rules.own, to):
		return Direct
	case (method == http.MethodGet || method == http.MethodHead) && strings.HasPrefix(address, "http") && g.reads.ctx.Err() == nil:
		return Relayed
	}
	return Blocked
}

// Forbids reports whether address is on a Never origin.
func (g *Guard) Forbids(address string) bool {
	to, ok := parseEndpoint(address)
	return ok && g.forbids(to)
}

func (g *Guard) forbids(to endpoint) bool {
	return g.rules.forbids(to, func(host string) bool { return plainlyHere(host) || slices.Contains(g.localNames, host) })
}

// Seal cuts the reads under way and allows no more. Own origins are not affected.
func (g *Guard) Seal() { g.reads.cut() }

// Close cuts everything, and stops the proxy.
func (g *Guard) Close() {
	_ = g.listener.Close()
	g.reads.cut()
	g.tunnels.cut()
}

// dial connects, unless the name turns out to stand for a Never origin.
func (g *Guard) dial(ctx context.Context, address string) (net.Conn, error) {
	if host, port, _ := net.SplitHostPort(address); isLocalhost(host) {
		address = net.JoinHostPort("localhost", port)
	}
	dialer := net.Dialer{Timeout: dialLimit, Control: func(_, resolved string, _ syscall.RawConn) error {
		to, err := netip.ParseAddrPort(resolved)
		if err != nil || g.forbids(newEndpoint(to.Addr().String(), to.Port())) {
			return ErrBlocked
		}
		return nil
	}}
	return dialer.DialContext(ctx, "tcp", address)
}
