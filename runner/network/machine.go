package network

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"crosscheck/witness/origin"
)

const lookupLimit = 3 * time.Second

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
		return origin.IsLoopback(origin.Resolved(host))
	}
	address = address.Unmap().WithZone("")
	return address.IsLoopback() || address.IsUnspecified() || slices.Contains(interfaceAddresses(), address)
}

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
