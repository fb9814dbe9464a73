// Package network keeps a session from reaching what it must not. Bounds say what that is.
//
// Make Bounds with Limit, Isolate, StayOnSite or WriteOnlyTo, and add them up with And. The browser then calls Start
// for a Guard.
//
// An isolated context's only way out is a Guard's proxy, which connects to the context's own origins and to nothing else.
// A proxy cannot see an HTTPS request's method, so reads of other origins do not use it: the browser hands them
// over, and the Guard makes them. Whatever the browser does not hand over ends at the proxy.
package network

import (
	"fmt"
	"net/url"
	"slices"

	"crosscheck/witness/origin"
	"crosscheck/witness/problem"
)

// Policy says what a context may reach. An origin in neither list gets only reads (GET and HEAD, with no
// upgrade), and only until the context is sealed. Entries are URLs, of which the host and the port count.
type Policy struct {
	// Own origins get everything.
	Own []string
	// Never origins get nothing, even if they are Own too. Here all of this machine's names and addresses are
	// one host, and the ports 80 and 443 are one port.
	Never []string
}

// Check reports an entry that is no origin, or an Own origin that is also Never.
func (p Policy) Check() error {
	_, err := p.checked()
	return err
}

// Owns reports whether u is on an origin that is Own and not Never. A policy that cannot be read owns nothing.
func (p Policy) Owns(u *url.URL) bool {
	r, err := p.parse()
	to, ok := origin.ServerOf(u.String())
	return err == nil && ok && slices.Contains(r.own, to) && !r.forbids(to, resolvesHere)
}

// and returns the policy that allows only what both allow.
func (p Policy) and(other Policy) Policy {
	own := slices.DeleteFunc(slices.Clone(p.Own), func(address string) bool {
		return !slices.ContainsFunc(other.Own, func(theirs string) bool { return origin.Of(theirs) == origin.Of(address) })
	})
	return Policy{Own: own, Never: slices.Concat(p.Never, other.Never)}
}

// rules is a Policy that has been read.
type rules struct{ own, never []origin.Server }

func (p Policy) parse() (r rules, err error) {
	if r.own, err = parseOrigins(p.Own); err != nil {
		return r, err
	}
	r.never, err = parseOrigins(p.Never)
	return r, err
}

func (p Policy) checked() (rules, error) {
	r, err := p.parse()
	if err != nil {
		return r, err
	}
	for _, own := range r.own {
		if r.forbids(own, resolvesHere) {
			return r, problem.New(fmt.Errorf("the twin's address %s is the live site's", own),
				"give the twin a host or a port of its own")
		}
	}
	return r, nil
}

// forbids reports whether to is Never. here says whether a host is this machine.
func (r rules) forbids(to origin.Server, here func(host string) bool) bool {
	return slices.ContainsFunc(r.never, func(never origin.Server) bool {
		samePort := never.Port == to.Port || onWebPort(never) && onWebPort(to)
		return samePort && (never.Host == to.Host || here(to.Host) && here(never.Host))
	})
}

func onWebPort(s origin.Server) bool { return s.Port == 80 || s.Port == 443 }

func parseOrigins(origins []string) (parsed []origin.Server, err error) {
	for _, address := range origins {
		one, ok := origin.ServerOf(address)
		if !ok {
			return nil, problem.New(fmt.Errorf("%q is not a web origin", address),
				"give a full address, such as http://127.0.0.1:8080")
		}
		parsed = append(parsed, one)
	}
	return parsed, nil
}
