package engine

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // a scenario's timezone must not depend on the machine

	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/judge"
	"crosscheck/witness/value"
	"crosscheck/witness/vars"
)

// Today is the date in the session's browser, fixed when it opened.
func (s *Session) Today() time.Time {
	if zone, err := time.LoadLocation(s.Scenario.Browser.Timezone); err == nil && s.Scenario.Browser.Timezone != "" {
		return s.created.In(zone)
	}
	return s.created
}

// Lookup returns the session's variables: the run's own, those that steps have saved, and the latest readings.
func (s *Session) Lookup() vars.Lookup {
	if s.observers == nil {
		return s.variable
	}
	return s.observers.LookupIn(s.history.lastSeen())
}

func (s *Session) variable(name string) (value.Value, error) {
	if name == scenarios.RunVariable {
		return value.Text(s.Scope.Run), nil
	}
	if offset, isDate := strings.CutPrefix(name, scenarios.TodayVariable); isDate {
		if days, err := strconv.Atoi(offset); err == nil || offset == "" {
			return value.Text(s.Today().AddDate(0, 0, days).Format(time.DateOnly)), nil
		}
	}
	root, _, _ := strings.Cut(name, ".")
	for _, step := range s.Scenario.Steps {
		i := slices.IndexFunc(step.Save, func(saved scenarios.Saved) bool { return saved.Name == root })
		path, err := value.ParsePath(name)
		if i < 0 || err != nil {
			continue
		}
		s.mu.Lock()
		saved := path.Select(s.saved)
		s.mu.Unlock()
		if saved.IsZero() {
			return saved, fmt.Errorf("${%s} has no value: no step has found anything at %s", name, step.Save[i].Path)
		}
		return saved, nil
	}
	return value.Value{}, vars.ErrUnknown
}

// save sets the variables that a step takes from what is known of its call so far.
func (s *Session) save(step scenarios.Step, call judge.Call) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, saved := range step.Save {
		found := check.Check{Path: saved.Path, Operator: check.Exists}.Evaluate(check.Evidence{After: call.After, Reply: call.Reply})
		if !saved.Path.Singular() && found.Seen.Len() == 1 {
			found.Seen = found.Seen.Items()[0]
		}
		if found.Outcome == witness.Held {
			s.saved = s.saved.With(saved.Name, found.Seen)
		}
	}
}

func (s *Session) resolve(checks ...[]check.Check) []check.Check {
	resolved := slices.Concat(checks...)
	for i, c := range resolved {
		resolved[i] = c.Resolve(s.Lookup())
	}
	return resolved
}
