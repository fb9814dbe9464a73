package engine

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"crosscheck/runner/browser"
	"crosscheck/runner/gate"
	"crosscheck/runner/observe"
	"crosscheck/runner/site"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/judge"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

const openTimeout = 30 * time.Second

// Session is one isolated browser context open on a site, for one run.
type Session struct {
	Scope    record.Scope
	Scenario *scenarios.Scenario

	engine    *Engine
	policy    *gate.Policy
	served    *site.Served
	page      *browser.Context
	observers *observe.Set
	opened    time.Time
	// ready closes once opening has ended, well or badly. Only then may the fields above be read.
	ready   chan struct{}
	openErr error

	// life ends when the session closes; work counts what must be recorded before the run's end.
	life context.Context
	stop context.CancelFunc
	work sync.WaitGroup
	// turn is held from a call's first observation to its last, so that changes have one author.
	turn chan struct{}
	// active is the call that holds the turn.
	active atomic.Pointer[Ticket]
	// writes counts dispatched calls that may change state, seen or unseen.
	writes    atomic.Int64
	pageCalls chan struct{}
	surface   surface
	history   history
	finish    sync.Once

	mu      sync.Mutex
	closing bool
}

// Open opens a session on a scenario's site and checks what is given.
// If the site cannot be opened, the run is recorded as inconclusive, and the session comes with the error.
func (e *Engine) Open(ctx context.Context, actor witness.Actor, scenario *scenarios.Scenario) (*Session, error) {
	return e.open(ctx, actor, scenario, newID())
}

func (e *Engine) open(ctx context.Context, actor witness.Actor, scenario *scenarios.Scenario, id string) (*Session, error) {
	for _, secret := range scenario.Secrets {
		e.masker.AddSecret(secret)
	}
	s := e.newSession(scenario, id)
	served, siteErr := site.Open(scenario.Site)
	started := record.RunStarted{Name: scenario.Name, Site: scenario.Site.Label, Source: scenario.Source,
		Attended: e.options.Attended, Checks: countChecks(scenario)}
	if siteErr == nil {
		s.served, started.URL = served, served.URL
	}
	if _, err := s.record(actor, started); err != nil {
		s.release()
		return nil, err
	}
	e.mu.Lock()
	e.sessions[id] = s
	e.mu.Unlock()

	if s.openErr = siteErr; siteErr == nil {
		s.openErr = s.load(ctx)
	}
	close(s.ready)
	if s.openErr != nil {
		return s, cmp.Or(s.Abort(s.openErr), s.openErr)
	}
	s.spawn(s.watchTools)
	return s, nil
}

func (e *Engine) newSession(scenario *scenarios.Scenario, id string) *Session {
	const witnessedPageCalls = 16
	declared := map[string]witness.Access{}
	for name, tool := range scenario.Tools {
		declared[name] = tool.Access
	}
	s := &Session{
		Scope: record.Scope{Session: id, Run: newID()}, Scenario: scenario, engine: e,
		policy: gate.NewPolicy(declared, e.options.Allow),
		ready:  make(chan struct{}), turn: make(chan struct{}, 1), pageCalls: make(chan struct{}, witnessedPageCalls),
	}
	s.life, s.stop = context.WithCancel(context.Background())
	return s
}

func countChecks(scenario *scenarios.Scenario) int {
	count := len(scenario.Given) + len(scenario.Expect)
	for _, step := range scenario.Steps {
		count += len(step.Expect)
	}
	for _, tool := range scenario.Tools {
		count += len(tool.Expect)
	}
	return count
}

var errNoCommands = errors.New("commands are not allowed")

func (s *Session) load(ctx context.Context) error {
	options := s.engine.options
	for _, observer := range s.Scenario.Observe {
		if observer.Kind == scenarios.ObserveCommand && !options.AllowCommands {
			return problem.New("read the command, then pass --allow-commands", "observer %s runs a program, and %w", observer.Name, errNoCommands)
		}
	}
	base, err := url.Parse(s.served.URL)
	if err != nil {
		return err
	}
	s.page, err = s.engine.newContext(ctx, browser.ContextOptions{UseProfile: options.Browser.Profile != "", OnEvent: s.onEvent})
	if err != nil {
		return err
	}
	loading, cancel := context.WithTimeout(ctx, max(openTimeout, s.Scenario.Timeout))
	defer cancel()
	s.observers = &observe.Set{Observers: s.Scenario.Observe, Page: s.page, Base: base, Dir: s.Scenario.Dir,
		CallTool: s.readTool, Masker: s.engine.masker}
	s.opened = time.Now()
	return s.page.Navigate(loading, s.served.URL)
}

// URL is where the site was opened.
func (s *Session) URL() string {
	if s.served == nil {
		return ""
	}
	return s.served.URL
}

// Page returns the session's browser context, for what an operator's own steps do besides calls.
func (s *Session) Page() *browser.Context { return s.page }

// Finish makes the contract's final checks, ends the run and closes the session. Only the first ending counts.
func (s *Session) Finish(ctx context.Context) error {
	return s.end(func() record.Checked { return s.finalChecks(ctx, record.PhaseEnd) })
}

// Stop ends the run without its remaining checks, which are recorded as not run.
func (s *Session) Stop(stepsLeft []scenarios.Step) error {
	return s.end(func() record.Checked { return s.skippedChecks(stepsLeft) })
}

// Abort ends the run as inconclusive, for a reason that is not the site's tools.
func (s *Session) Abort(reason error) error {
	return s.end(func() record.Checked {
		class := witness.HarnessError
		if errors.Is(reason, errNoCommands) {
			class = witness.ObservationUnavailable
		}
		checked := s.skippedChecks(s.Scenario.Steps[min(s.history.stepsMade(), len(s.Scenario.Steps)):])
		checked.Findings = append(checked.Findings,
			witness.Finding{Class: class, Severity: witness.Critical, Message: reason.Error(), Hint: problem.Hint(reason)})
		return checked
	})
}

func (s *Session) end(lastChecks func() record.Checked) (err error) {
	s.finish.Do(func() {
		<-s.ready
		s.mu.Lock()
		s.closing = true
		s.mu.Unlock()
		s.stop()
		s.work.Wait()
		defer s.release()

		checked := lastChecks()
		s.reviewLastCall()
		s.listTools()
		s.history.add(checked.Checks, checked.Findings)
		if _, err = s.record(witness.System, checked); err != nil {
			return
		}
		verdict, results := s.history.conclusion()
		_, err = s.record(witness.System, record.RunEnded{Verdict: verdict, Grade: judge.Grade(results)})
	})
	return err
}

func (s *Session) release() {
	s.stop()
	// Closing fails only where the browser has gone already.
	if s.page != nil {
		_ = s.page.Close()
	}
	if s.served != nil {
		s.served.Close()
	}
	if !s.engine.options.Attended {
		s.engine.mu.Lock()
		defer s.engine.mu.Unlock()
		delete(s.engine.sessions, s.Scope.Session)
	}
}

// Reset finishes the session and opens a fresh one on the same scenario, under the same id.
func (s *Session) Reset(ctx context.Context, actor witness.Actor) error {
	if err := s.Finish(ctx); err != nil {
		return err
	}
	fresh, err := s.engine.open(ctx, actor, s.Scenario, s.Scope.Session)
	if err != nil {
		return err
	}
	_, err = fresh.Begin(ctx)
	return err
}

// spawn runs work that the run's end waits for. It reports false once the session is closing.
func (s *Session) spawn(work func()) bool {
	if !s.enter() {
		return false
	}
	go func() {
		defer s.work.Done()
		work()
	}()
	return true
}

func (s *Session) enter() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closing {
		s.work.Add(1)
	}
	return !s.closing
}

func (s *Session) takeTurn(ctx context.Context) error {
	select {
	case s.turn <- struct{}{}:
		if ctx.Err() == nil {
			return nil
		}
		s.yieldTurn()
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (s *Session) yieldTurn() { <-s.turn }

func (s *Session) record(actor witness.Actor, payload record.Payload) (record.Entry, error) {
	return s.engine.Record(s.Scope, actor, payload)
}

// tell records what informs but decides nothing. If the ledger has failed, the next call is refused for it.
func (s *Session) tell(actor witness.Actor, payload record.Payload) { _, _ = s.record(actor, payload) }

func (s *Session) note(severity witness.Severity, text string) {
	s.tell(witness.System, record.Noted{Severity: severity, Text: text})
}
