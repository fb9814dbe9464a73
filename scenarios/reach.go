package scenarios

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// A variable is escaped, but an empty one could still turn /${x}/host into //host.
var fixedStart = regexp.MustCompile(`^(/[\w.~-]|[\w.~-]+[/?])`)

// Overreach says how an observer could do more than read its site, or is "".
// Full addresses on origin count as the site's. With no origin, none does.
func (o Observer) Overreach(origin string) string {
	switch o.Kind {
	case ObserveDOM, ObserveDOMAll, ObserveStorage, ObserveSessionStorage, ObserveCookie:
		return ""
	case ObserveHTTP:
	default:
		return "is a " + string(o.Kind) + " observer"
	}
	target := o.Target
	if strings.HasPrefix(target, origin+"/") {
		target = target[len(origin):]
	}
	fixed, _, hasVariable := strings.Cut(target, "${")
	address, err := url.Parse(fixed)
	switch {
	case err != nil, address.Scheme != "", strings.HasPrefix(fixed, "//"), hasVariable && !fixedStart.MatchString(fixed):
		return "may read another origin"
	case !o.Body.IsZero():
		return "posts"
	}
	for _, header := range o.Headers.Keys() {
		if !slices.Contains([]string{"authorization", "accept", "accept-language"}, strings.ToLower(header)) {
			return "sets the header " + header
		}
	}
	return ""
}
