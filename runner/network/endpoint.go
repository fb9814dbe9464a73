package network

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/idna"
)

const lookupLimit = 3 * time.Second

var defaultPorts = map[string]string{"http": "80", "ws": "80", "https": "443", "wss": "443"}

// endpoint is a host, in one spelling, and a port.
type endpoint struct {
	host string
	port uint16
}

func newEndpoint(host string, port uint16) endpoint {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	if address, err := netip.ParseAddr(host); err == nil {
		host = address.Unmap().String()
	} else if ascii, err := idna.Lookup.ToASCII(host); err == nil {
		host = ascii
	}
	return endpoint{host, port}
}

func endpointOf(u *url.URL) (endpoint, bool) {
	if u == nil || defaultPorts[u.Scheme] == "" || u.Hostname() == "" {
		return endpoint{}, false
	}
	port, err := strconv.ParseUint(cmp.Or(u.Port(), defaultPorts[u.Scheme]), 10, 16)
	return newEndpoint(u.Hostname(), uint16(port)), err == nil
}

func parseEndpoint(address string) (endpoint, bool) {
	// Browsers allow paths, such as /100%, that Go does not.
	scheme, rest, _ := strings.Cut(address, "://")
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		rest = rest[:end]
	}
	u, err := url.Parse(scheme + "://" + rest)
	if err != nil {
		return endpoint{}, false
	}
	return endpointOf(u)
}

func (e endpoint) String() string { return net.JoinHostPort(e.host, strconv.Itoa(int(e.port))) }

func (e endpoint) onWebPort() bool { return e.port == 80 || e.port == 443 }

// A server that listens on every interface answers on these as it does on loopback.
var interfaceAddresses = sync.OnceValue(func() (addresses []netip.Addr) {
	found, _ := net.InterfaceAddrs()
	for _, one := range found {
		if prefix, err := netip.ParsePrefix(one.String()); err == nil {
			addresses = append(addresses, prefix.Addr())
		}
	}
	return addresses
})

// plainlyHere reports whether host is this machine, as far as can be told without a lookup.
func plainlyHere(host string) bool {
	address, err := netip.ParseAddr(host)
	if err != nil {
		return isLocalhost(host)
	}
	address = address.Unmap().WithZone("")
	return address.IsLoopback() || address.IsUnspecified() || slices.Contains(interfaceAddresses(), address)
}

// isLocalhost reports whether browsers take the name for loopback, whatever the resolver says.
func isLocalhost(host string) bool { return strings.HasSuffix("."+host, ".localhost") }

// resolvesHere reports whether host is this machine.
func resolvesHere(host string) bool {
	if plainlyHere(host) {
		return true
	}
	ctx, cancel := context.WithTimeout(context.Background(), lookupLimit)
	defer cancel()
	addresses, _ := net.DefaultResolver.LookupHost(ctx, host)
	return slices.ContainsFunc(addresses, plainlyHere)
}
