package evals

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"crosscheck/runner/engine"
	"crosscheck/runner/engine/drafted"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

// digest stands for what a scenario says. An agent may be able to edit files, so a path proves nothing.
type digest [sha256.Size]byte

func digestOf(s *scenarios.Scenario) digest {
	return sha256.Sum256(fmt.Appendf(nil, "%q %q %s %q", s.Dir, backendOf(s.Site), s.Document, s.Login))
}

// openedAtStart lists the target and, if a folder was the target, the scenarios that it holds now.
func openedAtStart(options Options) map[digest]bool {
	opened := map[digest]bool{digestOf(options.Target): true}
	if !options.FolderIsTarget {
		return opened
	}
	for _, path := range Files(options.Folder) {
		if found, err := scenarios.LoadAll(path, options.Load); err == nil {
			for _, scenario := range found {
				opened[digestOf(scenario)] = true
			}
		}
	}
	return opened
}

// isOpened reports whether a scenario is still as the operator opened it, or armed it in the session.
func (s *Service) isOpened(session string, scenario *scenarios.Scenario) bool {
	sum := digestOf(scenario)
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.opened[sum] || s.armed[session].file == sum
}

// isUntrustedFile reports whether the entry is a file that an agent may have written.
func (e entry) isUntrustedFile() bool { return !e.opened && !e.builtin && e.DraftedBy == "" }

// screen keeps what an agent may have written in an entry from reading masked values, in the scenario made of it.
func screen(e entry, scenario, declared *scenarios.Scenario) error {
	if e.opened || e.builtin {
		return nil
	}
	if err := drafted.Mark(scenario, declared); err != nil {
		return problem.New(engine.Refuse(witness.CodeConflict, "%s: %v", e.ID, err), problem.Hint(err))
	}
	return nil
}

// overreach names what such a file has, beyond the declared scenario, that no gate sees and that could carry a secret off.
func overreach(file, declared *scenarios.Scenario) []string {
	var found []string
	own, known := file.Document, declared.Document
	sameOrigin := backendOf(file.Site) == backendOf(declared.Site)
	same := func(a, b value.Value) bool { return sameOrigin && value.Equal(a, b) }
	sameObserver := func(name string) bool { return same(own.Get("observe").Get(name), known.Get("observe").Get(name)) }
	added := own.With("observe", value.Value{})
	for _, key := range own.Keys() {
		if same(own.Get(key), known.Get(key)) {
			added = added.With(key, value.Value{})
		}
	}
	for _, o := range file.Observe {
		written := own.Get("observe").Get(o.Name)
		uses := scenarios.References(written)
		isObserver := func(name string) bool { return !own.Get("observe").Get(name).IsZero() }
		// The operator's own observer goes elsewhere once its variables are filled in otherwise.
		refilled := func(name string) bool {
			return !sameObserver(name) || !isObserver(name) && saves(file, name) && !same(own.Get("steps"), known.Get("steps"))
		}
		if sameObserver(o.Name) && !slices.ContainsFunc(uses, refilled) {
			continue
		}
		added = added.With("observe", added.Get("observe").With(o.Name, written))
		// Even a GET of the site's own can write or be redirected, and a selector can spell a secret out.
		why := cmp.Or(o.Overreach(backendOf(scenarios.Site{URL: file.Site.URL})), "is not the session's")
		found = append(found, fmt.Sprintf("the observer %s, which %s", o.Name, why))
	}
	if !file.Login.IsZero() && (!sameOrigin || !file.Login.Equal(declared.Login)) {
		found = append(found, "a login of its own")
	}
	for _, key := range []string{"incident", "fork"} {
		if !added.Get(key).IsZero() {
			found = append(found, "its own "+key)
		}
	}
	if file.Sources.Conflict(declared.Sources) {
		found = append(found, "sources of its own")
	}
	if names := scenarios.EnvNames(added); len(names) > 0 {
		found = append(found, "the environment ("+strings.Join(names, ", ")+")")
	}
	return found
}

func saves(s *scenarios.Scenario, name string) bool {
	return slices.ContainsFunc(s.Steps, func(step scenarios.Step) bool {
		return slices.ContainsFunc(step.Save, func(saved scenarios.Saved) bool { return saved.Name == name })
	})
}
