// Package authorized decides which origins a command that writes to a site may write to.
package authorized

import (
	"cmp"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"crosscheck/witness/problem"
)

// Origins are those that the operator has named. Loopback needs no naming, so the zero value allows only that.
type Origins struct{ named []string }

// Parse reads origins such as https://staging.example.com. A path is ignored, and no scheme means https.
func Parse(origins []string) (Origins, error) {
	var o Origins
	for _, text := range origins {
		address := strings.TrimSpace(text)
		if !strings.Contains(address, "://") {
			address = "https://" + address
		}
		origin, host := split(address)
		if origin == "" || strings.Contains(host, "*") {
			return Origins{}, problem.New("name each origin in full, as in --authorized https://staging.example.com", "%q is not a web origin", text)
		}
		if err := CheckPort(address, "--authorized "+strconv.Quote(text)); err != nil {
			return Origins{}, err
		}
		o.named = append(o.named, origin)
	}
	return o, nil
}

// CheckPort refuses a URL whose port is empty, as an unset $PORT leaves it: that would reach whatever is on port 80 or 443.
// The error calls the URL what, since it may hold a secret.
func CheckPort(address, what string) error {
	if parsed, err := url.Parse(address); err == nil && strings.HasSuffix(parsed.Host, ":") {
		return problem.New("put a port after the colon, or leave the colon out; if a variable holds the port, set it", "%s has an empty port", what)
	}
	return nil
}

// Check says why a URL must not be written to, or returns nil. It looks no name up, since an answer can change.
func (o Origins) Check(address string) error {
	origin, host := split(address)
	switch {
	case origin == "":
		return problem.New("give a site whose address starts with http:// or https://", "%q is not a web address", address)
	case isLoopback(host) || slices.Contains(o.named, origin):
		return nil
	default:
		return problem.New("if it is yours to test, pass --authorized "+origin, "this would write to %s, which is not authorized", origin)
	}
}

// Names reports whether a URL's very origin was named. Loopback is no exception.
func (o Origins) Names(address string) bool { return slices.Contains(o.named, Origin(address)) }

// Origin returns a web address's scheme, host and port as a browser writes them, or "".
func Origin(address string) string {
	origin, _ := split(address)
	return origin
}

func split(address string) (origin, host string) {
	parsed, err := url.Parse(address)
	if err != nil {
		return "", ""
	}
	usual := map[string]string{"http": "80", "https": "443"}[parsed.Scheme]
	if host = strings.ToLower(parsed.Hostname()); usual == "" || host == "" {
		return "", ""
	}
	return parsed.Scheme + "://" + strings.TrimSuffix(net.JoinHostPort(host, cmp.Or(parsed.Port(), usual)), ":"+usual), host
}

func isLoopback(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback()
	}
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}
