package scenarios

import (
	"time"

	"crosscheck/witness/check"
	"crosscheck/witness/record"
)

// Twin is a separate backend for forks. Its strings may hold ${fork.id} and ${fork.port}.
type Twin struct {
	Site Site
	// Start may stay running or return. Stop runs when the fork closes.
	Start, Stop []string
	// Sources stand in for the scenario's, where set.
	Sources Sources
	// Origins are further origins that belong to the twin, such as its API.
	Origins []string
	// SkipReplay is for a twin that starts as a copy of the live site.
	SkipReplay bool
	// SameLogin gives the twin the live site's headers, password and saved login.
	SameLogin bool
}

// Incident is what a scenario knows about a site's outages.
type Incident struct {
	Title string
	// Window is how far back the charts go, Step the distance between points, and Horizon how long a fix is watched.
	Window, Step, Horizon time.Duration
	Clock                 Clock
	Metrics               []Metric
	// Logs, Alerts and Deploys are nil where not declared.
	Logs, Alerts, Deploys *Observer
	// Recovered must all hold for RecoveredFor. Their paths are a metric's name, or start with an observer's.
	Recovered    []check.Check
	RecoveredFor time.Duration
	// Loss names the metric that counts what is lost in each LossPer. It may be empty.
	Loss    string
	LossPer time.Duration
	Actions []Action
}

// Clock is the site's own time. Its zero value is wall time.
type Clock struct {
	Read *Observer
	// AdvanceURL is posted to, or AdvanceArgv run, with ${seconds} filled in.
	AdvanceURL  string
	AdvanceArgv []string
	// ForkAdvanceURL or ForkAdvanceArgv, if set, advances a twin in their place.
	ForkAdvanceURL  string
	ForkAdvanceArgv []string
	// Unavailable says why time cannot be made to pass.
	Unavailable string
}

// Metric is one series. A prometheus observer gives its past; any other is sampled.
type Metric struct {
	Observer
	Unit string
	// LowerIsWorse is for a metric such as throughput.
	LowerIsWorse bool
}

// Action is a candidate fix: the page's tool of that name, or a command.
type Action struct {
	record.Action
	// Argv runs on the live site. ForkArgv, if set, runs in a twin in its place.
	Argv, ForkArgv []string
}
