package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"crosscheck/runner/engine/drafted"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/judge"
	"crosscheck/witness/mask"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
	"crosscheck/witness/vars"
)

// Variables fill in a scenario's ${...}.
type Variables struct {
	scenario *scenarios.Scenario
	scope    record.Scope
	created  time.Time
	masker   *mask.Masker
	life     *lifetime
	history  *history
	tab      *Tab

	mu sync.Mutex
	// saved is an object of the variables that steps have set.
	saved value.Value
}

// Today is the date in the session's browser, fixed when it opened.
func (v *Variables) Today() time.Time {
	if zone, err := time.LoadLocation(v.scenario.Browser.Timezone); err == nil && v.scenario.Browser.Timezone != "" {
		return v.created.In(zone)
	}
	return v.created
}

// Lookup returns the session's variables: the run's own, those that steps have saved, and the latest readings.
func (v *Variables) Lookup() vars.Lookup {
	if v.tab.observers == nil {
		return v.own
	}
	state := v.history.lastSeen()
	return func(name string) (value.Value, error) {
		if state == nil && v.tab.observers.Observes(name) { // setup and given come before the first reading
			state = v.tab.observers.Read(v.life)
		}
		return v.tab.observers.LookupIn(state)(name)
	}
}

// StepLookup is Lookup for the arguments of the scenario's steps.
func (v *Variables) StepLookup() vars.Lookup {
	if v.hasDraftedSteps() {
		return v.screenedLookup()
	}
	return v.Lookup()
}

func (v *Variables) hasDraftedSteps() bool {
	return len(v.scenario.Steps) > 0 && v.scenario.Steps[0].Drafted
}

func (v *Variables) screenedLookup() vars.Lookup {
	state := v.history.lastSeen()
	return func(name string) (value.Value, error) {
		if v.tab.observers == nil || !v.tab.observers.Observes(name) {
			return v.own(name)
		}
		if state == nil {
			state = v.tab.observers.Read(v.life)
		}
		if path, err := value.ParsePath(name); err == nil && drafted.Exposes(v.masker, path, check.Evidence{After: state}) {
			return value.Value{}, fmt.Errorf("${%s} is not filled in: %w", name, drafted.ErrMasked)
		}
		return v.tab.observers.LookupIn(state)(name)
	}
}

func (v *Variables) own(name string) (value.Value, error) {
	if name == scenarios.RunVariable {
		return value.Text(v.scope.Run), nil
	}
	if offset, isDate := strings.CutPrefix(name, scenarios.TodayVariable); isDate {
		if days, err := strconv.Atoi(offset); err == nil || offset == "" {
			return value.Text(v.Today().AddDate(0, 0, days).Format(time.DateOnly)), nil
		}
	}
	root, _, _ := strings.Cut(name, ".")
	for _, step := range v.scenario.Steps {
		i := slices.IndexFunc(step.Save, func(saved scenarios.Saved) bool { return saved.Name == root })
		path, err := value.ParsePath(name)
		if i < 0 || err != nil {
			continue
		}
		v.mu.Lock()
		saved := path.Select(v.saved)
		v.mu.Unlock()
		if saved.IsZero() {
			return saved, fmt.Errorf("${%s} has no value: no step has found anything at %s", name,
				cmp.Or(step.Save[i].Template, step.Save[i].Path.String()))
		}
		return saved, nil
	}
	return value.Value{}, vars.ErrUnknown
}

// save sets the variables that a step takes from what is known of its call so far, and reports whether state lacks any.
func (v *Variables) save(step scenarios.Step, call judge.Call) (lacking bool) {
	for _, saved := range step.Save {
		wanted := check.Check{Path: saved.Path, Template: saved.Template, Operator: check.Exists}.Resolve(v.StepLookup())
		evidence := check.Evidence{After: call.After, Reply: call.Said()}
		if v.hasDraftedSteps() && drafted.Exposes(v.masker, wanted.Path, evidence) {
			wanted = wanted.Unobservable(drafted.ErrMasked.Error())
		}
		found := wanted.Evaluate(evidence)
		if found.Outcome != witness.Held {
			found.Seen, lacking = value.Value{}, lacking || wanted.Path.Root() != check.ReplyRoot
		} else if !wanted.Path.Singular() && found.Seen.Len() == 1 {
			found.Seen = found.Seen.Items()[0]
		}
		v.mu.Lock()
		v.saved = v.saved.With(saved.Name, found.Seen)
		v.mu.Unlock()
	}
	return lacking
}

// awaitSaves sets a step's variables before its checks use them. What it takes from state may arrive late.
func (v *Variables) awaitSaves(ctx context.Context, step scenarios.Step, call judge.Call) {
	next, began := rereads{}, time.Now()
	for v.save(step, call) && time.Since(began) < check.DefaultWithin && next.wait(ctx) {
		call.After = v.tab.observers.Read(ctx)
	}
}

// resolve fills in the variables of checks.
func (v *Variables) resolve(checks ...[]check.Check) []check.Check {
	resolved := slices.Concat(checks...)
	for i, c := range resolved {
		if c.Drafted {
			resolved[i] = v.resolveDrafted(c)
		} else {
			resolved[i] = c.Resolve(v.Lookup())
		}
	}
	return resolved
}

// resolveDrafted resolves an agent's check, and screens it against what has been read so far.
func (v *Variables) resolveDrafted(c check.Check) check.Check {
	start, _ := v.history.soFar()
	c = c.Resolve(v.screenedLookup())
	drafted.Screen(v.masker, &c, check.Evidence{Before: start, After: v.history.lastSeen()})
	return c
}
