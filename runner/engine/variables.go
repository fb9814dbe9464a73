package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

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
	state := s.history.lastSeen()
	return func(name string) (value.Value, error) {
		if state == nil && s.observers.Observes(name) { // setup and given come before the first reading
			state = s.observers.Read(s.life)
		}
		return s.observers.LookupIn(state)(name)
	}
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
			return saved, fmt.Errorf("${%s} has no value: no step has found anything at %s", name, cmp.Or(step.Save[i].Template, step.Save[i].Path.String()))
		}
		return saved, nil
	}
	return value.Value{}, vars.ErrUnknown
}

// save sets the variables that a step takes from what is known of its call so far, and reports whether state lacks any.
func (s *Session) save(step scenarios.Step, call judge.Call) (lacking bool) {
	for _, saved := range step.Save {
		wanted := check.Check{Path: saved.Path, Template: saved.Template, Operator: check.Exists}.Resolve(s.StepLookup())
		evidence := check.Evidence{After: call.After, Reply: call.Said()}
		if s.hasDraftedSteps() && s.exposes(wanted.Path, false, evidence) {
			wanted = wanted.Unobservable(errMasked.Error())
		}
		found := wanted.Evaluate(evidence)
		if found.Outcome != witness.Held {
			found.Seen, lacking = value.Value{}, lacking || wanted.Path.Root() != check.ReplyRoot
		} else if !wanted.Path.Singular() && found.Seen.Len() == 1 {
			found.Seen = found.Seen.Items()[0]
		}
		s.mu.Lock()
		s.saved = s.saved.With(saved.Name, found.Seen)
		s.mu.Unlock()
	}
	return lacking
}

// awaitSaves sets a step's variables before its checks use them. What it takes from state may land late.
func (s *Session) awaitSaves(ctx context.Context, step scenarios.Step, call judge.Call) {
	next, began := rereads{}, time.Now()
	for s.save(step, call) && time.Since(began) < check.DefaultWithin && next.wait(ctx) {
		call.After = s.observers.Read(ctx)
	}
}

func (s *Session) resolve(checks ...[]check.Check) []check.Check {
	resolved := slices.Concat(checks...)
	for i, c := range resolved {
		if c.Drafted {
			resolved[i] = s.resolveDrafted(c)
		} else {
			resolved[i] = c.Resolve(s.Lookup())
		}
	}
	return resolved
}
