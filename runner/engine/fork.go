package engine

import (
	"context"
	"slices"
	"time"

	"crosscheck/runner/browser"
	"crosscheck/runner/gate"
	"crosscheck/runner/network"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/judge"
	"crosscheck/witness/record"
)

// Fork describes a session in which tools run unasked. It always has a network policy, which is what makes that safe.
type Fork struct {
	Name     string
	Scenario *scenarios.Scenario
	Network  network.Policy
	// Sealed is the state that a sealed fork starts from. It is nil for a twin.
	Sealed *browser.Snapshot
}

// OpenFork opens a fork of s.
func (s *Session) OpenFork(ctx context.Context, actor witness.Actor, fork Fork) (*Session, error) {
	mode := twinMode
	if fork.Sealed != nil {
		mode = sealedMode
	}
	copied := &Session{Scope: record.Scope{Session: newID(), Run: newID(), Fork: fork.Name}, Scenario: fork.Scenario,
		engine: s.engine, mode: mode, fork: &fork, parent: s.Scope.Session,
		policy: s.policy.ForRehearsal(), gate: gate.New(s.engine.Record, false, 0)}
	copied.assemble()
	copied.login.credentials = s.login.credentials
	copied.hooks.Bounds = s.hooks.Bounds.And(network.Isolate(fork.Network))
	if _, err := copied.open(ctx, actor); err != nil {
		return nil, err
	}
	if len(s.tab.page.Tools()) > 0 {
		copied.tools.Await(ctx, "") // its scripts must have loaded before it is sealed
	}
	copied.tab.page.Seal(ctx)
	return copied, nil
}

// Copy is what a fork is made from.
type Copy struct {
	State   witness.Observation
	Browser browser.Snapshot
	// Writes are the calls that have changed something, in order.
	Writes []witness.ToolCall
	// InPage are those of them that a sealed fork repeats, since their effect on the present page is stored nowhere in
	// the browser.
	InPage []Write
	// WriteCount is Session.Writes at that moment.
	WriteCount int64
}

// Copy reads all that a fork is made from, between calls.
func (s *Session) Copy(ctx context.Context) (c Copy, err error) {
	err = s.turn.run(ctx, func() (err error) {
		c.State, c.WriteCount = s.tab.observers.Read(ctx), s.writes.count.Load()
		for _, w := range s.writes.made {
			c.Writes = append(c.Writes, w.ToolCall)
		}
		// A twin takes nothing from the browser, and the page may be down.
		if c.Browser, err = s.tab.page.Snapshot(ctx); s.Scenario.Twin != nil && err != nil {
			c.Browser, err = browser.Snapshot{URL: s.tab.URL()}, nil
		}
		c.InPage = inPage(s.writes.made, s.tab.page.Document())
		if i := slices.IndexFunc(c.InPage, func(w Write) bool { return w.sent }); i >= 0 {
			c.Browser.AsOf = c.InPage[i].began
		}
		return err
	})
	return c, err
}

// Repeat makes the original's writes in a sealed fork, where their requests get the answers that they got then.
// After it, the fork is served nothing more.
func (s *Session) Repeat(ctx context.Context, writes []Write) (results []judge.Call, err error) {
	defer s.tab.page.Repeat(time.Time{})
	for _, w := range writes {
		s.tab.page.Repeat(w.began)
		result, err := s.Make(ctx, Intent{Actor: witness.System, ToolCall: w.ToolCall})
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, nil
}

// Addresses lists where the session's site and backend are, as far as the scenario and the page tell.
func (s *Session) Addresses() []string {
	addresses, sources := []string{s.tab.URL(), s.tab.finalURL}, slices.Clone(s.Scenario.Observe)
	if incident := s.Scenario.Incident; incident != nil {
		for _, metric := range incident.Metrics {
			sources = append(sources, metric.Observer)
		}
		for _, source := range []*scenarios.Observer{incident.Logs, incident.Alerts, incident.Deploys, incident.Clock.Read} {
			if source != nil {
				sources = append(sources, *source)
			}
		}
		addresses = append(addresses, incident.Clock.AdvanceURL)
	}
	for _, source := range sources {
		if source.Kind == scenarios.ObserveHTTP {
			addresses = append(addresses, source.Target)
		}
	}
	return addresses
}
