package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/value"
	"crosscheck/witness/vars"
)

// A check's result is an answer about what it reads, so an agent's is not made where it would read what is masked.

var errMasked = errors.New("it covers a masked value, which only the operator's own scenario may read")

func (s *Session) hasDraftedSteps() bool {
	return len(s.Scenario.Steps) > 0 && s.Scenario.Steps[0].Drafted
}

// StepLookup is Lookup for the arguments of the scenario's steps.
func (s *Session) StepLookup() vars.Lookup {
	if s.hasDraftedSteps() {
		return s.screenedLookup()
	}
	return s.Lookup()
}

func (s *Session) screenedLookup() vars.Lookup {
	state := s.history.lastSeen()
	return func(name string) (value.Value, error) {
		if s.observers == nil || !s.observers.Observes(name) {
			return s.variable(name)
		}
		if state == nil {
			state = s.observers.Read(s.life)
		}
		if path, err := value.ParsePath(name); err == nil && s.exposes(path, false, check.Evidence{After: state}) {
			return value.Value{}, fmt.Errorf("${%s} is not filled in: %w", name, errMasked)
		}
		return s.observers.LookupIn(state)(name)
	}
}

// screen makes a resolved check unobservable if it is an agent's and e has something masked in its reach. It reports whether it did.
func (s *Session) screen(c *check.Check, e check.Evidence) bool {
	if !c.Drafted || !s.reveals(*c, e) {
		return false
	}
	// Even an unobservable check shows what its path selects, so it gets one that selects nothing.
	nowhere, _ := value.ParsePath(value.KeyPath(value.KeyPath("", c.Path.Root()), "(masked)")) // both names are quoted
	*c = check.Check{Path: nowhere, Operator: check.Exists, Severity: c.Severity, Drafted: true}.Unobservable(fmt.Sprintf("%s %s: %v", c.Path, c.Operator, errMasked))
	return true
}

func (s *Session) reveals(c check.Check, e check.Evidence) bool {
	if other, err := value.ParsePath(c.Operand.Str()); err == nil && c.Operator == check.SameAs && s.exposes(other, false, e) {
		return true
	}
	return s.exposes(c.Path, slices.Contains([]check.Operator{check.Count, check.Exists, check.Absent}, c.Operator), e)
}

// exposes reports whether a path could read a masked value. With sizeOnly, it may count what holds one.
func (s *Session) exposes(path value.Path, sizeOnly bool, e check.Evidence) bool {
	masker, root := s.engine.masker, path.Root()
	if root == check.ReplyRoot {
		return slices.ContainsFunc(e.Reply.Layers(), func(layer value.Value) bool {
			return differs(path, sizeOnly, value.ObjectOf(value.Field(root, layer)), value.ObjectOf(value.Field(root, masker.Reply(layer))))
		})
	}
	return slices.ContainsFunc(slices.Concat(e.Before, e.After, slices.Concat(e.Earlier...)), func(r witness.Reading) bool {
		raw := value.ObjectOf(value.Field(root, r.Value))
		return r.Name == root && (r.Secret || differs(path, sizeOnly, raw, masker.Value(raw)))
	})
}

// differs compares all that a path could reach, not what its filters pick, or the answer would depend on the secret.
func differs(path value.Path, sizeOnly bool, raw, masked value.Value) bool {
	if shown := path.Select(masked); path.Singular() && !shown.IsZero() {
		seen := path.Select(raw)
		return !value.Equal(seen, shown) && (!sizeOnly || shown.Len() == 0 || shown.Len() != seen.Len())
	}
	names := path.Names()
	if strings.Contains(path.String(), "$") { // a filter reaches the whole reading through it
		names = nil
	}
	for _, name := range names {
		if masked.Kind() != value.Object {
			break
		}
		if masked.Get(name).IsZero() {
			return !slices.Equal(raw.Keys(), masked.Keys())
		}
		raw, masked = raw.Get(name), masked.Get(name)
	}
	return !value.Equal(raw, masked)
}

// resolveDrafted resolves an agent's check, and screens it against what has been read so far.
func (s *Session) resolveDrafted(c check.Check) check.Check {
	start, _ := s.history.soFar()
	c = c.Resolve(s.screenedLookup())
	s.screen(&c, check.Evidence{Before: start, After: s.history.lastSeen()})
	return c
}
