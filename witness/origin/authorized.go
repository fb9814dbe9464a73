package origin

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"crosscheck/witness/problem"
)

// Authorized are the origins that the operator has named. Loopback needs no naming, so the zero value allows only that.
type Authorized struct{ named []string }

// Authorize reads origins such as https://staging.example.com. A path is ignored, and no scheme means https.
func Authorize(origins []string) (Authorized, error) {
	var a Authorized
	for _, text := range origins {
		address := strings.TrimSpace(text)
		if !strings.Contains(address, "://") {
			address = "https://" + address
		}
		origin := Of(address)
		if origin == "" || strings.Contains(origin, "*") {
			return Authorized{}, problem.New(fmt.Errorf("%q is not a web origin", text),
				"name each origin in full, as in --authorized https://staging.example.com")
		}
		if err := CheckPort(address, "--authorized "+strconv.Quote(text)); err != nil {
			return Authorized{}, err
		}
		a.named = append(a.named, origin)
	}
	return a, nil
}

// Check says why a URL must not be written to, or returns nil.
func (a Authorized) Check(address string) error {
	switch origin := Of(address); {
	case origin == "":
		return problem.New(fmt.Errorf("%q is not a web address", address),
			"give a site whose address starts with http:// or https://")
	case OnLoopback(address) || a.Names(address):
		return nil
	default:
		return problem.New(fmt.Errorf("this would write to %s, which is not authorized", origin),
			"if it is yours to test, pass --authorized "+origin)
	}
}

// Names reports whether a URL's very origin was named. Loopback is no exception.
func (a Authorized) Names(address string) bool { return slices.Contains(a.named, Of(address)) }
