package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"crosscheck/runner/browser"
	"crosscheck/runner/network"
	"crosscheck/runner/observe"
	"crosscheck/runner/site"
	"crosscheck/scenarios"
	"crosscheck/scenarios/login"
	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/judge"
	"crosscheck/witness/origin"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

const openTimeout = 30 * time.Second

// Open opens a session on a scenario's site. Begin then checks what is given.
// If the site cannot be opened, the run is recorded as inconclusive, and the session comes with the error.
func (e *Engine) Open(ctx context.Context, actor witness.Actor, scenario *scenarios.Scenario, hooks Hooks) (*Session, error) {
	s := e.newSession(scenario, newID(), stepsMode, hooks.Allow...)
	s.hooks = hooks
	return s.open(ctx, actor)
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
func (e *Engine) OpenLiveAs(ctx context.Context, actor witness.Actor, scenario *scenarios.Scenario,
	id string) (*Session, error) {
	s := e.newSession(scenario, cmp.Or(id, newID()), liveMode)
	if _, err := s.open(ctx, actor); err != nil {
		return nil, err
	}
	_, err := s.Begin(ctx)
	return e.prepareLive(ctx, s, err)
}

// prepareLive hands a live session to those who asked with WhenLive. If it failed to begin, or they fail, it is aborted.
func (e *Engine) prepareLive(ctx context.Context, s *Session, err error) (*Session, error) {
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

// open records the run's start and loads the site. A session that comes with an error has been aborted.
func (s *Session) open(ctx context.Context, actor witness.Actor) (*Session, error) {
	e, scenario := s.engine, s.Scenario
	served, siteErr := site.Open(scenario.Site)
	started := record.RunStarted{Name: scenario.Name, Site: scenario.Site.Label, Source: scenario.Source,
		Attended: s.attended, Parent: s.parent, Checks: CountChecks(scenario)}
	if siteErr == nil {
		siteErr = s.login.open(served.URL)
		served.URL = login.WithoutUser(served.URL)
		s.tab.served, started.URL = served, served.URL
	}
	if _, err := s.log.Record(actor, started); err != nil {
		s.release()
		return nil, err
	}
	if !s.mode.isFork() {
		e.register(s)
	}

	if s.tab.openErr = siteErr; siteErr == nil {
		s.tab.openErr = s.load(ctx)
	}
	if s.tab.openErr == nil {
		s.tab.page.LearnSecrets(ctx)
	}
	if s.mode == liveMode {
		s.stored.record(false)
	}
	close(s.tab.ready)
	defer e.sessionsChanged.Fire()
	if s.tab.openErr != nil {
		return s, cmp.Or(s.Abort(s.tab.openErr), s.tab.openErr)
	}
	s.startWatching()
	return s, nil
}

var errNoCommands = errors.New("commands are not allowed")

// load starts the site's server, opens its page and runs the setup.
func (s *Session) load(ctx context.Context) error {
	options := s.engine.options
	if programs := s.Scenario.Programs(); len(programs) > 0 && !options.AllowCommands {
		return problem.New(fmt.Errorf("the scenario runs programs (%s), and %w", strings.Join(programs, ", "), errNoCommands),
			"read the commands, then pass --allow-commands")
	}
	if err := s.access.recallDistrust(); err != nil {
		return err
	}
	if err := s.startServer(ctx); err != nil {
		return err
	}
	s.acts.owesTeardown = true
	beforeLoad, afterLoad := splitSetup(s.Scenario.Setup)
	if err := s.acts.makeAll(ctx, "setup", beforeLoad); err != nil {
		return err
	}
	if err := s.openTab(ctx); err != nil {
		return err
	}
	if err := s.hook(ctx, s.hooks.Blank); err != nil {
		return err
	}
	loading, cancel := context.WithTimeout(ctx, max(openTimeout, s.Scenario.Timeout))
	defer cancel()
	if err := s.tab.page.LoadState(loading, s.login.credentials.Saved); err != nil {
		return err
	}
	if s.mode == sealedMode {
		if err := s.tab.page.Restore(loading, *s.fork.Sealed); err != nil {
			return err
		}
	}
	err := s.tab.page.Navigate(loading, s.tab.served.URL)
	if err != nil && s.Scenario.Incident != nil && s.mode != stepsMode && ctx.Err() == nil {
		// A site that is down is what an incident is about: its signals and commands still work.
		s.log.Note(witness.Warning, problem.Sentence(err))
		return nil
	}
	if err == nil {
		err = s.hook(ctx, s.hooks.Loaded)
	}
	if err == nil {
		err = s.acts.setUpPage(ctx, afterLoad)
	}
	if err == nil && (s.Scenario.Twin != nil || s.login.credentials.Saved != nil) {
		s.tab.finalURL, _, err = s.tab.page.Page(ctx)
	}
	return err
}

// openTab opens a blank tab within the session's bounds, and the observers that read it.
func (s *Session) openTab(ctx context.Context) error {
	base, err := url.Parse(s.tab.served.URL)
	if err != nil {
		return err
	}
	observers := s.observersOver(observe.Set{Base: base, Masker: s.engine.masker, Login: s.login.credentials,
		Transport: network.Transport(s.login.credentials), Pace: s.hooks.Pace})
	options := browser.ContextOptions{UseProfile: s.usesProfile(), OnEvent: s.onEvent, Forkable: s.mode == liveMode,
		Bounds: s.hooks.Bounds, Site: origin.Of(s.tab.served.URL), Login: s.login.credentials,
		Timezone: s.Scenario.Browser.Timezone, Locale: s.Scenario.Browser.Locale, Masker: s.engine.masker}
	if isolation := options.Bounds.Isolation(); isolation != nil {
		options.UseProfile, observers.Permits = false, isolation.Owns
	}
	if s.tab.page, err = s.engine.newContext(ctx, options); err != nil {
		return err
	}
	s.noteConnection(options.UseProfile)
	observers.Page, observers.Refuse = s.tab.page, func(address *url.URL) error { return s.tab.Reach(address.String()) }
	s.tab.observers, s.tab.opened = observers, time.Now()
	if s.hooks.Page != nil {
		s.hooks.Page(s.tab.page)
	}
	return nil
}

// observersOver gives a set that knows the site this session's own observers, tools and variables.
func (s *Session) observersOver(set observe.Set) *observe.Set {
	set.Observers, set.Sources, set.Dir = s.Scenario.Observe, s.Scenario.Sources, s.Scenario.Dir
	set.CallTool, set.Variables, set.PastTools = s.sources.readTool, s.variables.own, s.tools.past
	return &set
}

// startWatching starts what runs beside the calls for as long as the session lives.
func (s *Session) startWatching() {
	s.life.spawn(s.tools.watch)
	s.life.spawn(s.spin.watch)
	s.life.spawn(s.followUps.watch)
}

// Begin takes the first reading, and reports whether all that the scenario gives as its start holds.
func (s *Session) Begin(ctx context.Context) (bool, error) {
	if err := s.turn.take(ctx); err != nil {
		return false, err
	}
	defer s.turn.yield()
	s.tools.settleSurface(ctx)
	given := s.variables.resolve(s.Scenario.Given)
	for i := range given {
		// No call has been made whose late write could break it.
		given[i].Brief = given[i].HoldsFor == 0
	}
	s.tab.observers.LearnCookies(ctx)
	state, results := s.state.verify(ctx, given, check.Evidence{}, nil)
	s.history.begin(state)
	s.state.see(state)
	s.state.record(s.state.pageNews(ctx))
	if s.mode == stepsMode {
		s.stored.record(true)
	}
	if len(given) == 0 {
		return true, nil
	}
	findings := s.reporter.complete(judge.Given(results))
	s.history.add(nil, findings)
	s.screenshots.takeIfFailed(findings)
	_, err := s.log.Record(witness.System, record.Checked{Phase: record.PhaseGiven, Checks: results, Findings: findings})
	return witness.VerdictOf(findings) == witness.Passed, err
}
