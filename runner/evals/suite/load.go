package suite

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"crosscheck/runner/engine"
	"crosscheck/runner/evals/regress"
	"crosscheck/scenarios"
	"crosscheck/witness/problem"
)

// Item is one run to make: a scenario, a regression case, or the reason why its file gave none.
type Item struct {
	// Source is the file or practice site that it came from.
	Source   string
	Scenario *scenarios.Scenario
	Case     *regress.Case
	Err      error
	// Label is added to the run's name, and Work is done in its session before any step. Both may be empty.
	Label string
	Work  func(context.Context, *engine.Session) error
}

// Load reads files, folders and practice sites, in order. A file that cannot be read is an item with an Err.
// In a folder, files that are only there to be included, or are no scenarios at all, are skipped.
func Load(paths []string, options scenarios.LoadOptions) ([]Item, error) {
	return load(paths, options, false)
}

// LoadWithCases is Load that also takes regression cases.
func LoadWithCases(paths []string, options scenarios.LoadOptions) ([]Item, error) {
	return load(paths, options, true)
}

func load(paths []string, options scenarios.LoadOptions, withCases bool) ([]Item, error) {
	var items []Item
	for _, path := range paths {
		files, err := scenarios.Collect([]string{path})
		if err != nil {
			return nil, err
		}
		before := len(items)
		for _, file := range files {
			if withCases {
				if item, isCase := caseItem(file); isCase {
					items = append(items, item)
					continue
				}
			}
			loaded, err := scenarios.LoadAll(file, options)
			if err != nil {
				if named := file == path; named || !isNotForRunning(file, err) {
					items = append(items, Item{Source: file, Err: err})
				}
				continue
			}
			for _, scenario := range loaded {
				items = append(items, Item{Source: file, Scenario: scenario, Err: scenario.Unreadable})
			}
		}
		if len(items) == before {
			return nil, problem.New(fmt.Errorf("there are no scenarios in %s", path),
				"a scenario has a site, steps or expect")
		}
	}
	return items, nil
}

// isNotForRunning reports whether a file that gave err was never meant to be run. An empty JSON file is
// one, because the shell makes it for this very run's output.
func isNotForRunning(file string, err error) bool {
	if info, err := os.Stat(file); err == nil && info.Size() == 0 && filepath.Ext(file) == ".json" {
		return true
	}
	return errors.Is(err, scenarios.ErrFragment) || errors.Is(err, scenarios.ErrNotScenario)
}

func (i Item) name() string {
	if i.Scenario != nil {
		return i.Scenario.Name
	}
	if i.Case != nil {
		return i.Case.Name
	}
	return filepath.Base(i.Source)
}
