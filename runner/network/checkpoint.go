package network

import (
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"strings"

	"crosscheck/witness/origin"
	"crosscheck/witness/problem"
)

// Checkpoint is Proxy for a context that is bounded but not isolated, in a browser that may let a request leave
// unjudged. Requests take a second proxy, which asks mayPass before it sends any bytes on.
func (g *Guard) Checkpoint(mayPass func() bool) (rules, bypass string, err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", "", problem.New(fmt.Errorf("cannot bound the browser context: %w", err),
			"allow this program to listen on 127.0.0.1")
	}
	go func() {
		<-g.tunnels.ctx.Done()
		_ = listener.Close()
	}()
	go g.serve(listener, lane{carries: func(string, origin.Server) bool { return true }, mayPass: mayPass})
	requests := "socks5://" + listener.Addr().String()
	return "http=" + requests + ";https=" + requests + ";socks=socks5://" + g.listener.Addr().String(), "<-loopback>", nil
}

// lane is what one of the proxies lets through.
type lane struct {
	carries func(scheme string, to origin.Server) bool
	mayPass func() bool
}

// checked is a Writer that stops when mayPass says so.
type checked struct {
	to      io.Writer
	mayPass func() bool
}

func (w checked) Write(data []byte) (int, error) {
	if w.mayPass != nil && !w.mayPass() {
		return 0, ErrBlocked
	}
	return w.to.Write(data)
}

// Marker returns a loopback host and port that nobody else knows, and a function that reports whether a proxy has been
// asked for it. That shows whether a browser uses the proxies, which never connect to it.
func (g *Guard) Marker() (address string, asked func() bool) {
	host := strings.ToLower(rand.Text()) + ".localhost"
	_, port, _ := net.SplitHostPort(g.listener.Addr().String())
	g.markers.Store(host, false)
	return net.JoinHostPort(host, port), func() bool {
		seen, _ := g.markers.Load(host)
		return seen == true
	}
}

// isMarker notes that a proxy was asked for a server, if Marker made it up.
func (g *Guard) isMarker(to origin.Server) bool {
	g.markers.CompareAndSwap(to.Host, false, true)
	_, known := g.markers.Load(to.Host)
	return known
}
