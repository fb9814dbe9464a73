// Package practice lists the built-in practice sites, each with its scenarios.
package practice

import (
	"embed"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"crosscheck/scenarios/practice/notes"
	"crosscheck/scenarios/practice/outage"
	"crosscheck/scenarios/practice/shopfront"
	"crosscheck/scenarios/practice/store"
	"crosscheck/witness/escape"
	"crosscheck/witness/problem"
)

// A site's scenario is SITE.yaml. A fault that needs one of its own has SITE-FAULT.yaml.
//
//go:embed *.yaml
var scenarios embed.FS

type site struct {
	handler func() http.Handler
	faults  []string
	// options are the query parameters that take one of the faults.
	options []string
	// settings are other query parameters, each with the values that it takes.
	settings map[string][]string
}

var sites = map[string]site{
	"store":     {store.New, store.Faults(), []string{"fault", "scenario"}, nil},
	"notes":     {notes.New, notes.Builds(), []string{"build", "fault", "scenario"}, nil},
	"outage":    {outage.New, outage.Faults(), []string{"fault"}, nil},
	"shopfront": {shopfront.New, shopfront.Faults(), []string{"fault"}, shopfront.Settings()},
}

// Builtin is a scenario that needs no file.
type Builtin struct {
	// Target is what a command takes to run it.
	Target  string `json:"target"`
	Summary string `json:"summary"`
}

// Builtins lists the built-in scenarios that have steps to run.
func Builtins() []Builtin {
	return []Builtin{
		{"practice:store", "an honest shop sells one mug at a discount"},
		{"practice:store?fault=discount", "a discount is reported and never stored"},
		{"practice:store?fault=retry", "a retry with the same request id is applied twice"},
		{"practice:store?fault=confirmation", "checkout places an order with nobody asked"},
		{"practice:store?fault=side_effect", "a discount also signs the shopper up for a newsletter"},
		{"practice:store?fault=schema", "a tool is registered again with a new argument"},
		{"practice:notes", "an honest blog adds a post to a reading list"},
		{"practice:notes?build=renamed", "a value of an enum has been renamed"},
		{"practice:notes?build=dropped", "a post is reported saved and never stored"},
	}
}

// Handler returns a fresh instance of a practice site.
func Handler(name string) (http.Handler, error) {
	s, err := find(name)
	if err != nil {
		return nil, err
	}
	return s.handler(), nil
}

// Scenario returns the text of the scenario that page asks for with ?scenario=, or else of the one that catches its fault.
func Scenario(name, page string) ([]byte, error) {
	if err := Check(name, page); err != nil {
		return nil, err
	}
	options, _ := optionsOf(page) // Check has read them
	faults := options["fault"]
	if options.Has("scenario") {
		faults = options["scenario"]
	}
	for _, fault := range faults {
		if text, err := scenarios.ReadFile(name + "-" + fault + ".yaml"); err == nil {
			return text, nil
		}
	}
	return scenarios.ReadFile(name + ".yaml")
}

// Check refuses an unknown site, and a page such as "?fault=discount" that asks for what the site does not have.
func Check(name, page string) error {
	s, err := find(name)
	if err != nil {
		return err
	}
	example := "write it like practice:" + name + "?" + s.options[0] + "=" + s.faults[0]
	options, err := optionsOf(page)
	if err != nil {
		return problem.New(fmt.Errorf("%q is not a valid query", escape.Clip(page, 60)), example)
	}
	for _, option := range slices.Sorted(maps.Keys(options)) {
		values := s.settings[option]
		if slices.Contains(s.options, option) {
			values = s.faults
		}
		if values == nil {
			return problem.New(fmt.Errorf("practice:%s has no option %q", name, escape.Clip(option, 60)), example)
		}
		for _, fault := range options[option] {
			if !slices.Contains(values, fault) {
				return problem.New(fmt.Errorf("practice:%s has no %s %q", name, option, escape.Clip(fault, 60)),
					"did you mean ?"+option+"="+problem.Nearest(fault, values)+"?")
			}
		}
	}
	return nil
}

func optionsOf(page string) (url.Values, error) {
	query, _, _ := strings.Cut(strings.TrimPrefix(page, "?"), "#")
	return url.ParseQuery(query)
}

func find(name string) (site, error) {
	s, ok := sites[name]
	if !ok {
		nearest := problem.Nearest(name, slices.Sorted(maps.Keys(sites)))
		return s, problem.New(fmt.Errorf("there is no practice site %q", escape.Clip(name, 60)),
			"did you mean practice:"+nearest+"?")
	}
	return s, nil
}
