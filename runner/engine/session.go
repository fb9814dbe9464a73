package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"crosscheck/runner/browser"
	"crosscheck/runner/engine/wake"
	"crosscheck/runner/gate"
	"crosscheck/runner/network"
	"crosscheck/runner/observe"
	"crosscheck/runner/site"
	"crosscheck/scenarios"
	"crosscheck/scenarios/login"
	"crosscheck/witness"
	"crosscheck/witness/origin"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

const openTimeout = 30 * time.Second

// mode is what drives a session and what it can reach. It is decided when the session is made.
type mode uint8

const (
	// stepsMode is one run of a scenario, by its steps or by an agent on trial.
	stepsMode mode = iota
	// liveMode stays open for agents and operators to work in.
	liveMode
	// twinMode is a fork on a copy of the site, and sealedMode one that reaches no server.
	twinMode
	sealedMode
)

func (m mode) isFork() bool { return m == twinMode || m == sealedMode }

// Session is one isolated browser context open on a site, for one run.
type Session struct {
	Scope    record.Scope
	Scenario *scenarios.Scenario

	engine *Engine
	policy *gate.Policy
	gate   *gate.Gate
	mode   mode
	// attended says that an operator can be asked.
	attended bool
	// fork is nil but in a fork, whose live session is parent.
	fork   *Fork
	parent string
	// landed is where the site's address led.
	landed          string
	served          *site.Served
	login           login.Login
	page            *browser.Context
	observers       *observe.Set
	created, opened time.Time
	// setUp says that the setup has begun, so the teardown is owed.
	setUp      bool
	hooks      Hooks
	screenshot func(png []byte)
	shoot      sync.Once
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
	active atomic.Pointer[Call]
	// writes counts dispatched calls that may change state, seen or unseen.
	writes atomic.Int64
	// inUse wakes the watch for a script that spins, and scriptsStopped counts those that it has stopped.
	inUse          chan struct{}
	scriptsStopped atomic.Int64
	// reopened says why this session took a failed one's place. toldOfReopening is guarded by the turn.
	reopened        atomic.Pointer[witness.Finding]
	toldOfReopening []witness.Actor
	// mayChange says that the state may soon change by itself.
	mayChange chan struct{}
	// missedPageCall says that a call of the page's own has gone unrecorded.
	missedPageCall atomic.Bool
	// The turn guards these. followed are the calls that may do more after their results, and overdue the findings that
	// came so late that each agent has yet to hear of them.
	written   []Write
	followed  []*Call
	overdue   map[witness.Actor][]witness.Finding
	shownPage []string

	// filled has the selectors of the fields that steps have filled in.
	filled sync.Map
	// stepAt has the location of the step that made a call, by the call's id.
	stepAt sync.Map

	pageCalls    chan struct{}
	surface      surface
	stateChanged wake.Signal
	history      history
	ending       sync.Once
	handover     handover

	mu      sync.Mutex
	closing bool
	// saved is an object of the variables that steps have set.
	saved value.Value
}

// Open opens a session on a scenario's site and checks what is given.
// If the site cannot be opened, the run is recorded as inconclusive, and the session comes with the error.
func (e *Engine) Open(ctx context.Context, actor witness.Actor, scenario *scenarios.Scenario) (*Session, error) {
	return e.OpenWith(ctx, actor, scenario, Hooks{})
}

// OpenLive opens a session for agents to work in. What is not as given is a finding, and the session is still of use.
func (e *Engine) OpenLive(ctx context.Context, actor witness.Actor, scenario *scenarios.Scenario) (*Session, error) {
	return e.OpenLiveAs(ctx, actor, scenario, "")
}

// WhenLive has prepare called on each live session before anyone can use it. Call it before the first opens.
func (e *Engine) WhenLive(prepare func(context.Context, *Session) error) {
	e.prepare = append(e.prepare, prepare)
}

// OpenLiveAs is OpenLive under an id of the caller's choice, such as one that outlives a restart.
func (e *Engine) OpenLiveAs(ctx context.Context, actor witness.Actor, scenario *scenarios.Scenario, id string) (*Session, error) {
	s := e.newSession(scenario, cmp.Or(id, newID()), liveMode)
	if _, err := s.open(ctx, actor); err != nil {
		return nil, err
	}
	_, err := s.Begin(ctx)
	for _, prepare := range e.prepare {
		if err == nil {
			err = prepare(ctx, s)
		}
	}
	if err != nil {
		return nil, cmp.Or(s.Abort(err), err)
	}
	return s, nil
}

func (s *Session) open(ctx context.Context, actor witness.Actor) (*Session, error) {
	e, scenario := s.engine, s.Scenario
	for _, secret := range scenario.Secrets {
		e.masker.AddSecret(secret)
	}
	served, siteErr := site.Open(scenario.Site)
	started := record.RunStarted{Name: scenario.Name, Site: scenario.Site.Label, Source: scenario.Source,
		Attended: s.attended, Parent: s.parent, Checks: CountChecks(scenario)}
	if siteErr == nil {
		siteErr = s.openLogin(served.URL)
		served.URL = login.WithoutUser(served.URL)
		s.served, started.URL = served, served.URL
	}
	if _, err := s.Record(actor, started); err != nil {
		s.release()
		return nil, err
	}
	if !s.mode.isFork() {
		e.mu.Lock()
		e.sessions[s.Scope.Session] = s
		e.mu.Unlock()
	}

	if s.openErr = siteErr; siteErr == nil {
		s.openErr = s.load(ctx)
	}
	if s.openErr == nil {
		s.page.LearnSecrets(ctx)
	}
	if s.mode == liveMode {
		s.recordContract(false)
	}
	close(s.ready)
	defer e.sessionsChanged.Fire()
	if s.openErr != nil {
		return s, cmp.Or(s.Abort(s.openErr), s.openErr)
	}
	s.spawn(s.watchTools)
	s.spawn(s.watchForSpin)
	s.spawn(s.followUp)
	return s, nil
}

func (e *Engine) newSession(scenario *scenarios.Scenario, id string, mode mode, allow ...string) *Session {
	const witnessedPageCalls = 16
	declared := map[string]witness.Access{}
	for name, tool := range scenario.Tools {
		declared[name] = tool.Access
	}
	s := &Session{
		Scope: record.Scope{Session: id, Run: newID()}, Scenario: scenario, engine: e, mode: mode, created: time.Now(),
		overdue: map[witness.Actor][]witness.Finding{},
		policy:  gate.NewPolicy(declared, slices.Concat(e.options.Allow, allow)), gate: e.gate, attended: e.options.Attended,
		inUse: make(chan struct{}, 1),
		ready: make(chan struct{}), mayChange: make(chan struct{}, 1), turn: make(chan struct{}, 1), pageCalls: make(chan struct{}, witnessedPageCalls),
	}
	s.life, s.stop = context.WithCancel(context.Background())
	return s
}

// CountChecks counts the checks of a scenario, as a run's start records them.
func CountChecks(scenario *scenarios.Scenario) int {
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
	if programs := s.Scenario.Programs(); len(programs) > 0 && !options.AllowCommands {
		return problem.New(fmt.Errorf("the scenario runs programs (%s), and %w", strings.Join(programs, ", "), errNoCommands),
			"read the commands, then pass --allow-commands")
	}
	if err := s.recallDistrust(); err != nil {
		return err
	}
	if err := s.startServer(ctx); err != nil {
		return err
	}
	s.setUp = true
	beforeLoad, afterLoad := splitSetup(s.Scenario.Setup)
	if err := s.actAll(ctx, "setup", beforeLoad); err != nil {
		return err
	}
	base, err := url.Parse(s.served.URL)
	if err != nil {
		return err
	}
	observers := &observe.Set{Observers: s.Scenario.Observe, Sources: s.Scenario.Sources, Base: base, Dir: s.Scenario.Dir,
		CallTool: s.readTool, Variables: s.variable, PastTools: s.pastTools, Masker: s.engine.masker,
		Login: s.login, Transport: network.Transport(s.login)}
	tab := browser.ContextOptions{UseProfile: s.usesProfile(), OnEvent: s.onEvent, Forkable: s.mode == liveMode,
		Bounds: s.hooks.Bounds, Site: origin.Of(s.served.URL), Login: s.login,
		Timezone: s.Scenario.Browser.Timezone, Locale: s.Scenario.Browser.Locale, Masker: s.engine.masker}
	if isolation := tab.Bounds.Isolation(); isolation != nil {
		tab.UseProfile, observers.Permits = false, isolation.Owns
	}
	if s.page, err = s.engine.newContext(ctx, tab); err != nil {
		return err
	}
	s.noteConnection(tab.UseProfile)
	observers.Page, observers.Refuse = s.page, func(address *url.URL) error { return s.Reach(address.String()) }
	s.observers, s.opened = observers, time.Now()
	if err := s.hook(ctx, s.hooks.Blank); err != nil {
		return err
	}
	loading, cancel := context.WithTimeout(ctx, max(openTimeout, s.Scenario.Timeout))
	defer cancel()
	if err := s.page.LoadState(loading, s.login.Saved); err != nil {
		return err
	}
	if s.mode == sealedMode {
		if err := s.page.Restore(loading, *s.fork.Sealed); err != nil {
			return err
		}
	}
	err = s.page.Navigate(loading, s.served.URL)
	if err != nil && s.Scenario.Incident != nil && s.mode != stepsMode && ctx.Err() == nil {
		// A site that is down is what an incident is about: its signals and commands still work.
		s.Note(witness.Warning, problem.Sentence(err))
		return nil
	}
	if err == nil {
		err = s.hook(ctx, s.hooks.Loaded)
	}
	if err == nil {
		err = s.setUpPage(ctx, afterLoad)
	}
	if err == nil && (s.Scenario.Twin != nil || s.login.Saved != nil) {
		s.landed, _, err = s.page.Page(ctx)
	}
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
			s.expectWork()
			return nil
		}
		s.yieldTurn()
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (s *Session) yieldTurn() { <-s.turn }
