package network

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/net/http/httpproxy"

	"crosscheck/scenarios/login"
	"crosscheck/witness/origin"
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

// Guard holds one browser context to its Bounds, where the browser cannot be asked to. It is safe for concurrent use.
type Guard struct {
	bounds Bounds
	site   string
	rules  rules
	// localNames are the Never hosts that resolve to this machine.
	localNames []string
	// named are the servers that the user chose: the site, the Own origins and the user's proxies.
	named        []origin.Server
	siteIsPublic func() bool
	listener     net.Listener
	transport    http.RoundTripper
	// tunnels are the proxy's connections, and reads those that Read has made.
	tunnels, reads *connections
	// markers has, for each host that Marker made up, whether a proxy was asked for it.
	markers sync.Map
}

// Start checks the bounds of a session on the origin site, and starts their proxy.
func Start(b Bounds, site string) (*Guard, error) {
	r, err := cmp.Or(b.isolation, &Policy{}).checked()
	if err != nil {
		return nil, err
	}
	g := &Guard{bounds: b, site: site, rules: r, tunnels: newConnections(), reads: newConnections()}
	user := httpproxy.FromEnvironment()
	g.named = slices.Clone(r.own)
	for _, address := range []string{site, proxyURL(user.HTTPProxy), proxyURL(user.HTTPSProxy)} {
		if server, ok := origin.ServerOf(address); ok {
			g.named = append(g.named, server)
		}
	}
	// It is looked up now, before the page has run, and without holding up the start.
	g.siteIsPublic = sync.OnceValue(func() bool { return IsPublic(site) })
	go g.siteIsPublic()
	for _, never := range r.never {
		if resolvesHere(never.Host) {
			g.localNames = append(g.localNames, never.Host)
		}
	}
	if g.listener, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
		return nil, problem.New(fmt.Errorf("cannot isolate the browser context: %w", err),
			"allow this program to listen on 127.0.0.1")
	}
	g.transport = g.newTransport()
	go g.serve(g.listener, lane{carries: g.carries})
	return g, nil
}

// UseLogin gives a login to the reads that are made for the browser. Call it before the first.
func (g *Guard) UseLogin(l login.Login) { g.transport = withLogin(g.newTransport(), l) }

// Proxy returns the browser's proxy rules and their exceptions. All of an isolated context's traffic must use the
// proxy. Of any other, only WebSockets do: the browser lets every other request be judged before it leaves.
func (g *Guard) Proxy() (rules, bypass string) {
	// Without this exception loopback and link-local addresses go around a proxy.
	rules, bypass = "socks5://"+g.listener.Addr().String(), "<-loopback>"
	if g.bounds.isolation != nil {
		return rules, bypass
	}
	// These rules replace the browser's own, so the user's proxy is named again.
	user := httpproxy.FromEnvironment()
	rules = "http=" + cmp.Or(proxyServer(user.HTTPProxy), "direct://") + ";https=" + cmp.Or(proxyServer(user.HTTPSProxy),
		"direct://") + ";socks=" + rules
	for host := range strings.SplitSeq("localhost,*.localhost,127.*,[::1],"+user.NoProxy, ",") {
		if host = strings.TrimSpace(host); host != "" {
			bypass += ";http://" + host + ";https://" + host
		}
	}
	return rules, bypass
}

// proxyServer writes a proxy's address as the browser takes it: with no login and no path.
func proxyServer(address string) string {
	if parsed, err := url.Parse(address); err == nil && parsed.Host != "" {
		return parsed.Scheme + "://" + parsed.Host
	}
	return address
}

// proxyURL writes a proxy's host and port as a web address, whatever its scheme.
func proxyURL(address string) string {
	if server := proxyServer(address); strings.HasPrefix(server, "https://") {
		return server
	} else if _, rest, found := strings.Cut(server, "://"); found {
		return "http://" + rest
	}
	return "http://" + address
}

// Route says what becomes of a request now. It never waits.
func (g *Guard) Route(method, address string) Route {
	to, ok := origin.ServerOf(address)
	switch {
	case g.bounds.isolation == nil:
		return Direct
	case !ok || g.forbids(to):
		return Blocked
	case slices.Contains(g.rules.own, to):
		return Direct
	case (method == http.MethodGet || method == http.MethodHead) && strings.HasPrefix(address, "http") &&
		g.reads.ctx.Err() == nil:
		return Relayed
	}
	return Blocked
}

// Forbids reports whether address is on a Never origin.
func (g *Guard) Forbids(address string) bool {
	to, ok := origin.ServerOf(address)
	return ok && g.forbids(to)
}

func (g *Guard) forbids(to origin.Server) bool {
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

// dial connects, unless the name turns out to stand for a Never origin, or for a local address that the site must not reach.
func (g *Guard) dial(ctx context.Context, address string) (net.Conn, error) {
	dialer := net.Dialer{Timeout: dialLimit, Control: func(_, found string, _ syscall.RawConn) error {
		to, err := netip.ParseAddrPort(found)
		if err != nil || g.forbids(origin.NewServer(to.Addr().String(), to.Port())) ||
			isLocal(to.Addr()) && !g.mayBeLocal(address) {
			return ErrBlocked
		}
		return nil
	}}
	return dialer.DialContext(ctx, "tcp", resolved(address))
}
