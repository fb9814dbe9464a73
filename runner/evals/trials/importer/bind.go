package importer

import (
	"fmt"
	"slices"
	"strings"

	"crosscheck/scenarios"
	"crosscheck/witness/escape"
	"crosscheck/witness/problem"
	"crosscheck/witness/trials/evalsreport"
)

const nameCharacters = 200

// binding is the scenario that a test is about, or why none is known to be.
type binding struct {
	// label is what the test's trials are grouped under.
	label    string
	scenario *scenarios.Scenario
	why      string
}

// Loader reads the one scenario that --bind names.
type Loader func(file string) (*scenarios.Scenario, error)

// Plan is a report whose tests have each been bound, or found to be unbound.
type Plan struct {
	report   evalsreport.Report
	bindings map[int]binding // by the test's number
}

// Bind ties each test to the scenario that a NAME=FILE pair gives it. Failing that, it takes the candidate of
// exactly the test's name, if no other candidate or test has that name.
func Bind(report evalsreport.Report, candidates []*scenarios.Scenario, pairs []string, load Loader) (Plan, error) {
	plan := Plan{report, map[int]binding{}}
	for _, pair := range pairs {
		test, file, err := split(report.Tests, pair)
		if err != nil {
			return plan, err
		}
		if _, twice := plan.bindings[test.Number]; twice {
			return plan, problem.New(fmt.Errorf("test %s is bound twice", test.Tag()), "give each test one --bind")
		}
		scenario, err := load(file)
		if err != nil {
			return plan, err
		}
		plan.bindings[test.Number] = binding{scenario: scenario}
	}
	namesakes := map[string]int{}
	for _, test := range report.Tests {
		namesakes[test.Name]++
	}
	for _, test := range report.Tests {
		if _, explicit := plan.bindings[test.Number]; !explicit {
			plan.bindings[test.Number] = byName(test, namesakes[test.Name], candidates)
		}
	}
	plan.label()
	return plan, nil
}

// split finds the longest name that pair starts with, since a name and a site may both hold an equals sign.
func split(tests []evalsreport.Test, pair string) (evalsreport.Test, string, error) {
	for at := strings.LastIndex(pair, "="); at > 0; at = strings.LastIndex(pair[:at], "=") {
		name := pair[:at]
		// A number wins over a name that looks like one, so that a report cannot redirect a binding.
		if i := slices.IndexFunc(tests, func(t evalsreport.Test) bool { return t.Tag() == name }); i >= 0 {
			return tests[i], pair[at+1:], nil
		}
		switch named := slices.DeleteFunc(slices.Clone(tests), func(t evalsreport.Test) bool {
			return t.Name != name
		}); len(named) {
		case 0:
		case 1:
			return named[0], pair[at+1:], nil
		default:
			return named[0], "", problem.New(fmt.Errorf("%d of the report's tests are named %q", len(named), name),
				fmt.Sprintf("bind each by its number, as in --bind '%s=FILE' --bind '%s=FILE'", named[0].Tag(), named[1].Tag()))
		}
	}
	name, _, paired := strings.Cut(pair, "=")
	if !paired {
		return evalsreport.Test{}, "", problem.New(fmt.Errorf("--bind takes NAME=FILE, and not %q", pair),
			"write it like --bind 'two steps=pizza.yaml'")
	}
	return evalsreport.Test{}, "", problem.New(fmt.Errorf("the report has no test %q", name),
		"import the report alone to see its tests, with their numbers")
}

func byName(test evalsreport.Test, namesakes int, candidates []*scenarios.Scenario) binding {
	named := slices.DeleteFunc(slices.Clone(candidates), func(s *scenarios.Scenario) bool { return s.Name != test.Name })
	var why string
	switch {
	case test.Name == "":
		why = "the test has no name"
	case namesakes > 1:
		why = fmt.Sprintf("%d of the report's tests have this name", namesakes)
	case len(named) == 0:
		why = "no scenario has this name"
	case len(named) > 1:
		why = fmt.Sprintf("%d scenarios have this name", len(named))
	default:
		return binding{scenario: named[0]}
	}
	return binding{why: fmt.Sprintf("%s; --bind '%s=FILE' binds it", why, test.Tag())}
}

// label keeps apart the trials of two files whose scenarios have one name.
func (p Plan) label() {
	sources := map[string][]string{}
	for _, b := range p.bindings {
		if s := b.scenario; s != nil && !slices.Contains(sources[s.Name], s.Source) {
			sources[s.Name] = append(sources[s.Name], s.Source)
		}
	}
	for _, test := range p.report.Tests {
		b := p.bindings[test.Number]
		switch {
		case b.scenario == nil && test.Name == "":
			b.label = fmt.Sprintf("%s %q", test.Tag(), escape.Clip(test.Task, nameCharacters))
		case b.scenario == nil:
			b.label = test.Tag() + " " + escape.Clip(test.Name, nameCharacters)
		case len(sources[b.scenario.Name]) > 1:
			b.label = b.scenario.Name + " (" + b.scenario.Source + ")"
		default:
			b.label = b.scenario.Name
		}
		p.bindings[test.Number] = b
	}
}
