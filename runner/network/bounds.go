package network

import (
	"cmp"
	"slices"

	"crosscheck/witness/origin"
)

// Outgoing is a request that is about to leave a session.
type Outgoing struct {
	Method, URL string
	// Site is the origin that the session was opened on.
	Site string
	// Writes is set for a socket, and for every method but GET, HEAD and OPTIONS unless the body is a GraphQL query.
	Writes bool
	// Navigates is set for the page of a tab or popup, and not for that of a frame. OpensPage is set for the main tab's.
	Navigates, OpensPage bool
	// Own is set for a request of Crosscheck's own, such as an observer's.
	Own bool
}

// Foreign reports whether the request is for another origin than the site's.
func (o Outgoing) Foreign() bool { return origin.Of(o.URL) != o.Site }

// Stop is a request that the bounds kept from leaving.
type Stop struct {
	Outgoing
	Why error
}

// FirstStop returns the first of stops that matches, or the zero Stop, whose Why is nil.
func FirstStop(stops []Stop, matches func(Stop) bool) Stop {
	if i := slices.IndexFunc(stops, matches); i >= 0 {
		return stops[i]
	}
	return Stop{}
}

// Rule says why a request must not leave, or returns nil. It must not wait or keep state: it may be asked twice.
type Rule func(Outgoing) error

// Bounds say where a session may go. The zero value allows everything, and And only ever narrows.
type Bounds struct {
	rules []Rule
	// isolation is nil unless the session is cut off from the live site.
	isolation *Policy
}

// Limit returns the bounds of one rule. Each hop of a redirect is held to it, and so is the opening of a WebSocket.
func Limit(rule Rule) Bounds { return Bounds{rules: []Rule{rule}} }

// Isolate returns bounds in which nothing leaves but what the policy allows.
func Isolate(p Policy) Bounds { return Bounds{isolation: &p} }

// WriteOnlyTo lets the page read from anywhere, and write or open sockets only where authorize allows. The main tab
// stays there too, since its page would be typed into and have its tools called.
func WriteOnlyTo(authorize func(address string) error) Bounds {
	return Limit(func(o Outgoing) error {
		if o.Own || !o.Writes && !o.OpensPage {
			return nil
		}
		return authorize(o.URL)
	})
}

// StayOnSite keeps tabs, popups and Crosscheck's own requests on the site's origin. why words the refusal.
func StayOnSite(why Rule) Bounds {
	return Limit(func(o Outgoing) error {
		if (o.Navigates || o.Own) && o.Foreign() {
			return why(o)
		}
		return nil
	})
}

// And returns the bounds that allow only what both allow. Where both refuse, b says why.
func (b Bounds) And(other Bounds) Bounds {
	sum := Bounds{rules: slices.Concat(b.rules, other.rules), isolation: cmp.Or(b.isolation, other.isolation)}
	if b.isolation != nil && other.isolation != nil {
		sum.isolation = new(b.isolation.and(*other.isolation))
	}
	return sum
}

// Open reports whether the bounds allow everything.
func (b Bounds) Open() bool { return len(b.rules) == 0 && b.isolation == nil }

// Isolation returns the policy that cuts the session off, or nil.
func (b Bounds) Isolation() *Policy { return b.isolation }

// Check says why a rule keeps a request from leaving, or returns nil. Isolation is a Guard's to keep.
func (b Bounds) Check(o Outgoing) error {
	for _, rule := range b.rules {
		if err := rule(o); err != nil {
			return err
		}
	}
	return nil
}
