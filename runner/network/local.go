package network

import (
	"context"
	"net"
	"net/netip"
	"slices"

	"crosscheck/witness/origin"
)

// The browser keeps a public page from local addresses, but takes all that comes through a proxy, or that the
// Guard has read for it, to be public. So the Guard has to keep that rule for the connections that it makes.

// otherLocalRanges are not routed on the internet, though netip does not call them private.
var otherLocalRanges = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"), netip.MustParsePrefix("100.64.0.0/10"),
	netip.MustParsePrefix("198.18.0.0/15"), netip.MustParsePrefix("fec0::/10"),
}

// isLocal reports whether address is on loopback or a private network.
func isLocal(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	return !address.IsGlobalUnicast() || address.IsPrivate() ||
		slices.ContainsFunc(otherLocalRanges, func(r netip.Prefix) bool { return r.Contains(address) })
}

// IsPublic reports whether site has an address that is not local. A name that cannot be looked up counts as public.
func IsPublic(site string) bool {
	addresses, err := lookUp(site)
	return err != nil || slices.ContainsFunc(addresses, func(a netip.Addr) bool { return !isLocal(a) })
}

// IsOwnMachine reports whether site has an address on loopback or on the link, where a cloud keeps a machine's credentials.
func IsOwnMachine(site string) bool {
	addresses, _ := lookUp(site) // a name with no address leads nowhere
	return slices.ContainsFunc(addresses, func(a netip.Addr) bool { return !a.Unmap().IsGlobalUnicast() })
}

func lookUp(site string) ([]netip.Addr, error) {
	server, ok := origin.ServerOf(site)
	if !ok {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), lookupLimit)
	defer cancel()
	return net.DefaultResolver.LookupNetIP(ctx, "ip", origin.Resolved(server.Host))
}

// mayBeLocal reports whether a connection to a server may lead to a local address: if the site is local itself, or
// the server is one that the user named.
func (g *Guard) mayBeLocal(address string) bool {
	to, ok := origin.ServerOf("http://" + address)
	return ok && slices.Contains(g.named, to) || !g.siteIsPublic()
}
