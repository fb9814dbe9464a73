// Package fork opens copies of a session in which fixes are rehearsed, and which cannot reach the live site. Make a Set
// for the live session and call Set.Open. A fork runs against a twin, a backend of its own, if the scenario declares
// one. Otherwise it is sealed: it has no network at all.
package fork

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"crosscheck/runner/engine"
	"crosscheck/witness"
	"crosscheck/witness/incident/recovery"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

// maxOpen is how many forks a session may have open.
const maxOpen = 8

// Idle names the twin in which nothing is done, and dryRun the sealed fork of an approval prompt.
const (
	Idle   = "do-nothing"
	dryRun = "dry-run"
)

// A name goes into URLs and command lines, so it can be neither a path nor a flag.
var validName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,39}$`)

// Set is one live session's forks.
type Set struct {
	Live *engine.Session
	// Align, if set, brings a twin's clock to the live site's. It returns how the two then differ.
	Align func(context.Context, *engine.Session) []string
	// AwaitFault, if set, waits until a twin has data and shows the live site's fault. It says why it does not, or "".
	AwaitFault func(context.Context, *Fork) string

	leftovers sync.Once

	mu sync.Mutex
	// forks holds those that are open or opening, the oldest first.
	forks  []*Fork
	focus  string
	closed bool
}

// Spec describes a fork to open.
type Spec struct {
	Name, Hypothesis string
	// From is the parent fork, or empty for the live session.
	From string
}

// Mode is how this session's forks are kept from the live site.
func (s *Set) Mode() record.ForkMode {
	if s.Live.Scenario.Twin != nil {
		return record.Twin
	}
	return record.Sealed
}

// IsLive reports whether a name means the live session.
func (s *Set) IsLive(name string) bool {
	return name == "" || strings.EqualFold(name, recovery.Live) || name == s.Live.Scope.Session
}

// Open opens a fork. It comes locked, for the caller to Unlock.
func (s *Set) Open(ctx context.Context, actor witness.Actor, spec Spec) (*Fork, error) {
	if !WellNamed(spec.Name) || Reserved(spec.Name) || s.IsLive(spec.Name) {
		return nil, engine.Refuse(witness.CodeInvalidArguments,
			"a fork's name is up to 40 letters, digits, - and _, starts with a letter or digit, and is not %s, %s or %s",
			recovery.Live, Idle, dryRun)
	}
	var parent *Fork
	if s.IsLive(spec.From) {
		spec.From = ""
	} else {
		var err error
		if parent, err = s.Lock(spec.From); err != nil {
			return nil, err
		}
		defer parent.Unlock()
	}
	f := &Fork{Spec: spec, set: s, mode: s.Mode()}
	f.busy.Lock()
	if err := s.reserve(f); err != nil {
		return nil, err
	}
	err := f.build(ctx, actor, parent)
	if err == nil {
		err = f.recordOpened(actor)
	}
	if err != nil {
		s.forget(f)
		f.discard()
		f.Unlock()
		return nil, err
	}
	return f, nil
}

func (s *Set) reserve(f *Fork) error {
	const closeOne = "close one with scenario_close"
	s.mu.Lock()
	defer s.mu.Unlock()
	switch twin := s.Live.Scenario.Twin; {
	case s.closed:
		return errors.New("the session has ended")
	case slices.ContainsFunc(s.forks, func(open *Fork) bool { return strings.EqualFold(open.Name, f.Name) }):
		return engine.Refuse(witness.CodeConflict, "a fork named %s is open already", f.Name)
	case len(s.forks) >= maxOpen:
		return problem.New(engine.Refuse(witness.CodeBusy, "%d forks are open already", maxOpen), closeOne)
	case twin != nil && twin.Fixed() && len(s.forks) > 0:
		return problem.New(engine.Refuse(witness.CodeBusy, "the twin has a fixed URL, which fork %s is using", s.forks[0].Name),
			closeOne)
	}
	s.forks = append(s.forks, f)
	return nil
}

func (s *Set) forget(f *Fork) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.forks = slices.DeleteFunc(s.forks, func(open *Fork) bool { return open == f })
	if s.focus == f.Name {
		s.focus = ""
	}
}

// Names lists the open forks, the oldest first.
func (s *Set) Names() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	names := make([]string, len(s.forks))
	for i, f := range s.forks {
		names[i] = f.Name
	}
	return names
}

// Lock returns an open fork for one user at a time, who must Unlock it.
func (s *Set) Lock(name string) (*Fork, error) {
	if s.IsLive(name) {
		return nil, problem.New(engine.Refuse(witness.CodeLiveSession, "that is the live session; rehearsals run only in forks"),
			"open a fork with scenario_fork, and name it")
	}
	s.mu.Lock()
	var f *Fork
	if i := slices.IndexFunc(s.forks, func(open *Fork) bool { return open.Name == name }); i >= 0 {
		f = s.forks[i]
	}
	s.mu.Unlock()
	if f != nil {
		if f.busy.Lock(); f.Session != nil {
			return f, nil
		}
		f.Unlock()
	}
	return nil, engine.Refuse(witness.CodeNotFound, "no fork %s is open (open: %s)", name,
		cmp.Or(strings.Join(s.Names(), ", "), "none"))
}

// Close closes a fork, and stops its twin.
func (s *Set) Close(actor witness.Actor, name string) error {
	f, err := s.Lock(name)
	if err != nil {
		return err
	}
	defer f.Unlock()
	return f.close(actor)
}

// CloseAll closes every fork, and takes no more.
func (s *Set) CloseAll() {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	var closing sync.WaitGroup
	for _, name := range s.Names() {
		closing.Go(func() { _ = s.Close(witness.System, name) }) // one that is closed already needs nothing
	}
	closing.Wait()
}

// Focus is the operator choosing a fork, or with "" none.
func (s *Set) Focus(operator witness.Actor, name string) error {
	if name != "" && !slices.Contains(s.Names(), name) {
		return engine.Refuse(witness.CodeNotFound, "no fork %s is open", name)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.focus = name
	_, err := s.Live.RecordAbout(name, operator, record.ForkFocused{Name: name})
	return err
}

// Focused returns the name of the fork that the operator has chosen, or "".
func (s *Set) Focused() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.focus
}

// WithIdleTwin runs use on a twin of the live site in which nothing is done.
func (s *Set) WithIdleTwin(ctx context.Context, use func(*Fork)) error {
	f := &Fork{Spec: Spec{Name: Idle}, set: s, mode: record.Twin}
	defer f.discard()
	if err := f.build(ctx, witness.System, nil); err != nil {
		return err
	}
	if err := f.AwaitFault(ctx); err != nil {
		return err
	}
	use(f)
	return nil
}

// DryRun makes calls in a sealed fork that is then thrown away, even where there is a twin.
func (s *Set) DryRun(ctx context.Context, actor witness.Actor, calls []witness.ToolCall) ([]record.CallEnded, error) {
	f := &Fork{Spec: Spec{Name: dryRun}, set: s, mode: record.Sealed}
	defer f.discard()
	if err := f.build(ctx, actor, nil); err != nil {
		return nil, err
	}
	var results []record.CallEnded
	for _, call := range calls {
		result, err := f.Session.Make(ctx, engine.Intent{Actor: actor, ToolCall: call})
		if err != nil {
			return nil, err
		}
		results = append(results, result.CallEnded)
	}
	if len(f.Diverged) > 0 && len(results) > 0 {
		results[0].Message = strings.TrimPrefix(results[0].Message+"; the rehearsal started from other state: "+
			strings.Join(f.Diverged, ", "), "; ")
	}
	return results, nil
}
