// Package practice lists the built-in practice sites, each with its scenario.
package practice

import (
	_ "embed"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"crosscheck/scenarios/practice/outage"
	"crosscheck/scenarios/practice/store"
	"crosscheck/witness/escape"
	"crosscheck/witness/problem"
)

//go:embed store.yaml
var storeScenario string

//go:embed outage.yaml
var outageScenario string

type site struct {
	handler  func() http.Handler
	faults   []string
	scenario string
}

var sites = map[string]site{
	"store":  {store.New, store.Faults(), storeScenario},
	"outage": {outage.New, outage.Faults(), outageScenario},
}

// Handler returns a fresh instance of a practice site.
func Handler(name string) (http.Handler, error) {
	s, err := find(name)
	if err != nil {
		return nil, err
	}
	return s.handler(), nil
}

// Scenario returns the text of a practice site's built-in scenario.
func Scenario(name string) ([]byte, error) {
	s, err := find(name)
	return []byte(s.scenario), err
}

// Check refuses an unknown site, and a page such as "?fault=discount" that asks for what the site does not have.
func Check(name, page string) error {
	s, err := find(name)
	if err != nil {
		return err
	}
	example := "write it like practice:" + name + "?fault=" + s.faults[0]
	query, _, _ := strings.Cut(strings.TrimPrefix(page, "?"), "#")
	options, err := url.ParseQuery(query)
	if err != nil {
		return problem.New(example, "%q is not a valid query", escape.Clip(page, 60))
	}
	for _, option := range slices.Sorted(maps.Keys(options)) {
		if option != "fault" {
			return problem.New(example, "practice:%s has no option %q", name, escape.Clip(option, 60))
		}
	}
	for _, fault := range options["fault"] {
		if !slices.Contains(s.faults, fault) {
			return problem.New("did you mean ?fault="+problem.Nearest(fault, s.faults)+"?", "practice:%s has no fault %q", name, escape.Clip(fault, 60))
		}
	}
	return nil
}

func find(name string) (site, error) {
	s, ok := sites[name]
	if !ok {
		nearest := problem.Nearest(name, slices.Sorted(maps.Keys(sites)))
		return s, problem.New("did you mean practice:"+nearest+"?", "there is no practice site %q", escape.Clip(name, 60))
	}
	return s, nil
}
