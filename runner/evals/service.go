// Package evals finds, arms, runs and records scenarios. Start with New, which returns a Service. A console uses that
// through Controls. An agent uses it through Tools, which keep it to the operator's sites and access rules.
// Record and SaveRecording turn a session's calls into a scenario file.
//
// Each subpackage is one way to test a site or an agent: steps runs one scenario and suite many, and probe, lint,
// explore, regress, audit and trials stand behind the commands of like names.
package evals

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"crosscheck/data/history"
	"crosscheck/data/ledger"
	"crosscheck/runner/engine"
	"crosscheck/runner/evals/steps"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/compare"
)

// Options configure a service.
type Options struct {
	Engine *engine.Engine
	Ledger *ledger.Ledger
	// Home is where cases and exported reports go.
	Home string
	// Target is the scenario that the operator opened.
	Target *scenarios.Scenario
	// Folder holds further scenarios. It is the target's folder if empty.
	Folder string
	// FolderIsTarget says that the operator opened the folder itself, and so stands behind all that it holds at the start.
	FolderIsTarget bool
	// Load is how the folder's files are read.
	Load scenarios.LoadOptions
	// Authorized names the origins besides loopback that may be explored.
	Authorized []string
}

// Service operates evals on one engine.
type Service struct {
	options Options
	life    context.Context
	stop    context.CancelFunc
	work    sync.WaitGroup
	// serial is held by the run of a scenario that shares its backend.
	serial chan struct{}
	// arming keeps a session's contract and its entry in armed in step.
	arming sync.Mutex
	// opened holds what the operator gave as the target. It never changes.
	opened map[digest]bool

	mu     sync.Mutex
	drafts []entry
	// armed is the operator's own contract for each session where that is not the target.
	armed map[string]armedContract
}

type armedContract struct {
	scenario *scenarios.Scenario
	// file is the scenario as it was read, before the target's restrictions.
	file digest
}

// New returns a service. Close it before its engine.
func New(options Options) *Service {
	options.Folder = cmp.Or(options.Folder, options.Target.Dir)
	s := &Service{options: options, serial: make(chan struct{}, 1), opened: openedAtStart(options),
		armed: map[string]armedContract{}}
	s.life, s.stop = context.WithCancel(context.Background())
	return s
}

// Close interrupts the runs that are under way, and waits until they are recorded as interrupted.
func (s *Service) Close() {
	s.mu.Lock()
	s.stop()
	s.mu.Unlock()
	s.work.Wait()
}

// Engine returns the service's engine.
func (s *Service) Engine() *engine.Engine { return s.options.Engine }

// declared is the contract that the operator holds a session to, without what agents have added.
func (s *Service) declared(session string) *scenarios.Scenario {
	s.mu.Lock()
	defer s.mu.Unlock()
	return cmp.Or(s.armed[session].scenario, s.options.Target)
}

// attempt calls run, after any other serial scenario if this is one. Closing the service interrupts it.
func (s *Service) attempt(ctx context.Context, starter witness.Actor, scenario *scenarios.Scenario,
	run func(context.Context) error) error {
	s.mu.Lock()
	if s.life.Err() != nil {
		s.mu.Unlock()
		return errors.New("Crosscheck is closing") //nolint:staticcheck // a name
	}
	s.work.Add(1)
	s.mu.Unlock()
	defer s.work.Done()
	ctx, cancel := s.options.Engine.UntilWithdrawn(ctx, starter)
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()
	if scenario.Serial {
		select {
		case s.serial <- struct{}{}:
			defer func() { <-s.serial }()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return run(ctx)
}

func (s *Service) run(ctx context.Context, scenario *scenarios.Scenario, starter, caller witness.Actor) (id string, err error) {
	err = s.attempt(ctx, starter, scenario, func(ctx context.Context) error {
		id, err = steps.Run(ctx, s.options.Engine, scenario, steps.Options{Actor: starter, Caller: caller})
		return err
	})
	return id, err
}

// past reads a run by its id, the start of its id, or "last".
func (s *Service) past(id string) (*board.Run, error) {
	id, err := s.options.Ledger.FindRun(id)
	if err != nil {
		return nil, err
	}
	return history.Run(s.options.Ledger, id)
}

func (s *Service) diff(a, b string) (compare.Diff, error) {
	earlier, err := s.past(a)
	if err != nil {
		return compare.Diff{}, err
	}
	later, err := s.past(b)
	if err != nil {
		return compare.Diff{}, err
	}
	return compare.Runs(earlier, later), nil
}
