// Package origin says what a web address's origin is, whether it is loopback, and which origins the operator has
// authorized. It looks no name up, since an answer can change.
package origin

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/idna"

	"crosscheck/witness/problem"
)

var (
	webSchemes = map[string]string{"http": "http", "ws": "http", "https": "https", "wss": "https"}
	usualPorts = map[string]string{"http": "80", "https": "443"}
)

// Of returns an address's scheme, host and port as a browser writes them, or "" if it is no web address.
// A WebSocket has the origin of its handshake: wss://a.example is on https://a.example.
func Of(address string) string {
	scheme, server, ok := split(address)
	if !ok {
		return ""
	}
	return scheme + "://" + strings.TrimSuffix(server.String(), ":"+usualPorts[scheme])
}

// Backend is Of with one spelling for all the usual names of this machine. It tells whether two addresses reach the
// same program, and must not decide what is allowed.
func Backend(address string) string {
	scheme, server, ok := split(address)
	if !ok {
		return ""
	}
	if server = NewServer(server.Host, server.Port); slices.Contains([]string{"127.0.0.1", "::1", "0.0.0.0"}, server.Host) {
		server.Host = "localhost"
	}
	return scheme + "://" + server.String()
}

// Server is what a connection is made to: a host, in one spelling, and a port.
type Server struct {
	Host string
	Port uint16
}

// NewServer spells a host in its one way.
func NewServer(host string, port uint16) Server {
	return Server{spell(strings.TrimSuffix(host, ".")), port}
}

// ServerOf returns the server of a web address.
func ServerOf(address string) (Server, bool) {
	_, server, ok := split(address)
	return NewServer(server.Host, server.Port), ok
}

func (s Server) String() string { return net.JoinHostPort(s.Host, strconv.Itoa(int(s.Port))) }

func split(address string) (scheme string, server Server, ok bool) {
	// Browsers allow paths, such as /100%, that Go does not.
	scheme, rest, _ := strings.Cut(address, "://")
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		rest = rest[:end]
	}
	parsed, err := url.Parse(scheme + "://" + rest)
	if err != nil || webSchemes[parsed.Scheme] == "" || parsed.Hostname() == "" {
		return "", server, false
	}
	scheme = webSchemes[parsed.Scheme]
	port, err := strconv.ParseUint(cmp.Or(parsed.Port(), usualPorts[scheme]), 10, 16)
	return scheme, Server{spell(parsed.Hostname()), uint16(port)}, err == nil
}

func spell(host string) string {
	host = strings.ToLower(host)
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.Unmap().String()
	}
	if ascii, err := idna.Lookup.ToASCII(host); err == nil {
		return ascii
	}
	return host
}

// OnLoopback reports whether a browser takes a web address to this machine's loopback.
func OnLoopback(address string) bool {
	server, ok := ServerOf(address)
	return ok && IsLoopback(Resolved(server.Host))
}

// IsLoopback reports whether a host is loopback to every program: localhost, 127.0.0.0/8 or ::1.
func IsLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return err == nil && ip.IsLoopback() || strings.EqualFold(host, "localhost")
}

// Resolved returns the host that a browser connects to. It takes every name below localhost for localhost, where
// other programs ask a name server.
func Resolved(host string) string {
	if strings.HasSuffix(host, ".localhost") {
		return "localhost"
	}
	return host
}

// CheckPort refuses a URL whose port is empty, as an unset $PORT leaves it: that would reach whatever is on port 80 or 443.
// The error calls the URL what, since it may hold a secret.
func CheckPort(address, what string) error {
	if parsed, err := url.Parse(address); err == nil && strings.HasSuffix(parsed.Host, ":") {
		return problem.New(fmt.Errorf("%s has an empty port", what),
			"put a port after the colon, or leave the colon out; if a variable holds the port, set it")
	}
	return nil
}
