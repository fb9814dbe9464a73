package suite

import (
	"crosscheck/scenarios"
	"crosscheck/witness/origin"
)

// turn names something that one run has to itself while it lasts.
type turn string

const (
	serialTurn   turn = "serial"
	programsTurn turn = "programs"
)

// turnsOf lists what a scenario waits for. Unless the number of jobs was given, runs that can reach one
// backend take turns: one's write would show in the other's readings, and an honest tool would be blamed.
// That goes for readings of the page too, which shows the backend's data. Practice sites and folders are served anew
// for each run.
func turnsOf(scenario *scenarios.Scenario, jobsGiven bool) []turn {
	var turns []turn
	if scenario == nil {
		return nil
	}
	if scenario.Serial {
		turns = append(turns, serialTurn)
	}
	if jobsGiven {
		return turns
	}
	if len(scenario.Programs()) > 0 {
		turns = append(turns, programsTurn)
	}
	addresses := []string{scenario.Site.URL, scenario.Sources.Prometheus.URL}
	for _, observer := range scenario.Observe {
		if observer.Kind == scenarios.ObserveHTTP {
			addresses = append(addresses, observer.Target)
		}
	}
	for _, address := range addresses {
		if server, ok := origin.ServerOf(address); ok {
			if origin.OnLoopback(address) {
				server.Host = "localhost"
			}
			turns = append(turns, turn(server.String()))
		}
	}
	return turns
}
