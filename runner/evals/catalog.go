package evals

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"crosscheck/runner/engine"
	"crosscheck/scenarios"
	"crosscheck/scenarios/practice"
	"crosscheck/witness"
	"crosscheck/witness/problem"
)

// TargetID names the scenario that the operator opened.
const TargetID = "target"

// The working folder may be a whole home folder, so little of it is looked at.
const (
	mostFiles   = 200
	mostFolders = 100
	sniffBytes  = 64 << 10
)

// Listed is a scenario that can be armed or run.
type Listed struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Site   string `json:"site,omitempty"`
	Source string `json:"source,omitempty"`
	Steps  int    `json:"steps"`
	Checks int    `json:"checks"`
	// DraftedBy is the agent that wrote it, if one did.
	DraftedBy witness.Actor `json:"drafted_by,omitempty"`
	// Problem says why it cannot be used.
	Problem string `json:"problem,omitempty"`
}

type entry struct {
	Listed
	// scenario is nil where err says why.
	scenario *scenarios.Scenario
	err      error
	// opened marks, for an agent, what is still as the operator opened or armed it, and builtin a practice site's own scenario.
	opened, builtin bool
}

func (s *Service) entryOf(id, source string, scenario *scenarios.Scenario, err error) entry {
	masker := s.options.Engine.Masker()
	if err != nil {
		return entry{Listed: Listed{ID: id, Name: filepath.Base(source), Source: source,
			Problem: masker.Text(problem.Sentence(err))}, err: err}
	}
	for _, secret := range scenario.Secrets {
		masker.AddSecret(secret)
	}
	return entry{scenario: scenario,
		Listed: Listed{ID: id, Name: masker.Text(scenario.Name), Site: masker.Text(scenario.Site.Label),
			Source: masker.Text(source), Steps: len(scenario.Steps), Checks: engine.CountChecks(scenario)}}
}

// catalog reads the folder anew, so that a file that was just saved or edited is as it is now.
func (s *Service) catalog() []entry {
	target := s.options.Target
	all := []entry{s.entryOf(TargetID, target.Source, target, nil)}
	add := func(e entry) {
		id := e.ID
		for n := 2; slices.ContainsFunc(all, func(other entry) bool { return other.ID == e.ID }); n++ {
			e.ID = id + "-" + strconv.Itoa(n)
		}
		all = append(all, e)
	}
	for _, builtin := range practice.Builtins() {
		if name, _, _ := strings.Cut(builtin.Target, "?"); name == backendOf(target.Site) && builtin.Target != target.Source {
			scenario, err := scenarios.Resolve(builtin.Target, scenarios.LoadOptions{})
			e := s.entryOf(slug(builtin.Target), builtin.Target, scenario, err)
			e.builtin = true
			add(e)
		}
	}
	for _, path := range Files(s.options.Folder) {
		name, _ := filepath.Rel(s.options.Folder, strings.TrimSuffix(path, filepath.Ext(path))) // it was found below that folder
		found, err := scenarios.LoadAll(path, s.options.Load)
		if errors.Is(err, scenarios.ErrNotScenario) || errors.Is(err, scenarios.ErrFragment) {
			continue
		}
		if err != nil {
			add(s.entryOf(slug(name), path, nil, err))
			continue
		}
		for _, scenario := range found {
			if sameFile(path, target.Source) && scenario.Name == target.Name {
				all[0] = s.entryOf(TargetID, target.Source, scenario, nil)
			} else {
				add(s.entryOf(slug(name), path, scenario, nil))
			}
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return append(all, s.drafts...)
}

func find(all []entry, id string) (entry, error) {
	var ids []string
	for _, e := range all {
		if e.ID == id {
			return e, e.err
		}
		ids = append(ids, e.ID)
	}
	return entry{}, engine.Refuse(witness.CodeNotFound, "there is no scenario %q; the nearest is %s",
		id, problem.Nearest(id, ids))
}

func listed(all []entry) []Listed {
	list := make([]Listed, len(all))
	for i, e := range all {
		list[i] = e.Listed
	}
	return list
}

var notSlug = regexp.MustCompile(`[^a-z0-9_]+`)

func slug(text string) string {
	return cmp.Or(strings.Trim(notSlug.ReplaceAllString(strings.ToLower(text), "-"), "-"), "scenario")
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, otherErr := os.Stat(b)
	return err == nil && otherErr == nil && os.SameFile(first, second)
}

// Files lists what looks like a scenario file in a folder and in the folders directly below it.
func Files(folder string) (files []string) {
	folders, looked := []string{folder}, 0
	for i := 0; i < min(len(folders), mostFolders); i++ {
		entries, _ := os.ReadDir(folders[i]) // what cannot be read holds no scenario
		for _, e := range entries {
			path := filepath.Join(folders[i], e.Name())
			switch {
			case strings.HasPrefix(e.Name(), ".") || e.Name() == "node_modules":
			case e.IsDir() && i == 0:
				folders = append(folders, path)
			case slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))) && looked < mostFiles:
				if looked++; looksLikeScenario(path) {
					files = append(files, path)
				}
			}
		}
	}
	return files
}

var scenarioKey = regexp.MustCompile(`(?m)^\W{0,3}(site|observe|expect)\s*:|"(expectedCall|site)"\s*:|\bcall"?\s*:`)

func looksLikeScenario(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, sniffBytes)) // what was read is enough to go by
	// Without its zero bytes, UTF-16 reads as ASCII.
	return scenarioKey.MatchString(strings.ReplaceAll(string(start), "\x00", ""))
}
