package suite

import (
	"cmp"
	"net"
	"net/url"
	"strings"

	"crosscheck/scenarios"
)

// turn names something that one run has to itself while it lasts.
type turn string

const (
	serialTurn   turn = "serial"
	programsTurn turn = "programs"
)

// turnsOf lists what a scenario waits for. Unless the caller has vouched for them, runs that can reach one
// backend take turns: one's write would land in the other's readings, and an honest tool would be blamed.
// That goes for readings of the page too, which shows the backend's data. Practice sites and folders are served anew for each run.
func turnsOf(scenario *scenarios.Scenario, vouched bool) []turn {
	var turns []turn
	if scenario == nil {
		return nil
	}
	if scenario.Serial {
		turns = append(turns, serialTurn)
	}
	if vouched {
		return turns
	}
	if len(scenario.Programs()) > 0 {
		turns = append(turns, programsTurn)
	}
	addresses := []string{scenario.Site.URL, scenario.Sources.Prometheus}
	for _, observer := range scenario.Observe {
		if observer.Kind == scenarios.ObserveHTTP {
			addresses = append(addresses, observer.Target)
		}
	}
	for _, address := range addresses {
		if u, err := url.Parse(address); err == nil && u.Host != "" {
			turns = append(turns, serverOf(u))
		}
	}
	return turns
}

func serverOf(u *url.URL) turn {
	host := strings.ToLower(u.Hostname())
	if net.ParseIP(host).IsLoopback() {
		host = "localhost"
	}
	return turn(net.JoinHostPort(host, cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])))
}
