package observe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/value"
	"crosscheck/witness/vars"
)

// LookupIn returns a lookup of the observers' readings in state, and of the run's variables besides.
func (s *Set) LookupIn(state witness.Observation) vars.Lookup {
	return func(name string) (value.Value, error) {
		if !s.Observes(name) {
			if s.Variables == nil {
				return value.Value{}, vars.ErrUnknown
			}
			return s.Variables(name)
		}
		root, _, _ := strings.Cut(name, ".")
		reading := state.Reading(root)
		path, err := value.ParsePath(name)
		if err != nil {
			return value.Value{}, err
		}
		if read := path.Select(value.ObjectOf(value.Field(root, reading.Value))); !read.IsZero() {
			return read, nil
		}
		return value.Value{}, fmt.Errorf("${%s} has no value: %s", name, cmp.Or(reading.Unavailable, "it is absent"))
	}
}

// Observes reports whether a variable is an observer's reading, or part of one.
func (s *Set) Observes(variable string) bool {
	root, _, _ := strings.Cut(variable, ".")
	return slices.ContainsFunc(s.Observers, func(o scenarios.Observer) bool { return o.Name == root })
}

// awaits reports whether an observer uses a reading that state lacks, as a request uses a token.
func (s *Set) awaits(o scenarios.Observer, state witness.Observation) bool {
	if o.Kind == scenarios.ObserveJS {
		return false
	}
	texts := slices.Concat([]string{o.Target, o.Headers.String(), o.Body.String(), o.Args.String()}, o.Argv)
	return slices.ContainsFunc(vars.Names(strings.Join(texts, " ")), func(name string) bool {
		root, _, _ := strings.Cut(name, ".")
		return s.Observes(root) && !slices.ContainsFunc(state, func(r witness.Reading) bool { return r.Name == root })
	})
}

// filled returns o with its variables filled in. In a script, ${…} is JavaScript's.
func (s *Set) filled(o scenarios.Observer, lookup vars.Lookup) (scenarios.Observer, error) {
	if o.Kind == scenarios.ObserveJS {
		return o, nil
	}
	errs := make([]error, 4+len(o.Argv))
	switch o.Kind {
	case scenarios.ObserveHTTP:
		address, err := vars.URL(s.Base, o.Target, lookup)
		if err != nil {
			return o, err
		}
		o.Target = address.String()
	case scenarios.ObserveDOM, scenarios.ObserveDOMAll:
		o.Target, errs[0] = vars.Text(o.Target, lookup, vars.InSelector)
	default:
		o.Target, errs[0] = vars.Text(o.Target, lookup, vars.AsIs)
	}
	o.Headers, errs[1] = vars.Value(o.Headers, lookup)
	o.Body, errs[2] = vars.Value(o.Body, lookup)
	o.Args, errs[3] = vars.Value(o.Args, lookup)
	o.Argv = slices.Clone(o.Argv)
	for i, argument := range o.Argv {
		o.Argv[i], errs[4+i] = vars.Text(argument, lookup, vars.AsIs)
	}
	return o, cmp.Or(errs...)
}
