package engine

import (
	"context"
	"slices"

	"crosscheck/runner/browser"
	"crosscheck/runner/gate"
	"crosscheck/runner/network"
	"crosscheck/scenarios"
	"crosscheck/witness"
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
	copied := s.engine.newSession(fork.Scenario, newID(), mode)
	copied.fork, copied.parent, copied.Scope.Fork = &fork, s.Scope.Session, fork.Name
	copied.hooks.Bounds = s.hooks.Bounds.And(network.Isolate(fork.Network))
	copied.policy, copied.gate, copied.attended = s.policy.ForRehearsal(), gate.New(s.engine.Record, false, 0), false
	if _, err := copied.open(ctx, actor); err != nil {
		return nil, err
	}
	if len(s.page.Tools()) > 0 {
		copied.AwaitTool(ctx, "") // its scripts must have loaded before it is sealed
	}
	copied.page.Seal(ctx)
	return copied, nil
}

// Copy is what a fork is made from.
type Copy struct {
	State   witness.Observation
	Browser browser.Snapshot
	// Writes are the calls that have changed something, in order.
	Writes []witness.ToolCall
	// InMemory are those of them whose effect lives only in the present document.
	InMemory []witness.ToolCall
	// WriteCount is Session.Writes at that moment.
	WriteCount int64
}

// write is a call that has changed something.
type write struct {
	witness.ToolCall
	// document is the page in whose memory alone its effect lives, or 0.
	document uint64
}

// A session with more writes than this forks from the first ones only, and so diverges.
const replayedWrites = 1000

// Copy reads all that a fork is made from, between calls.
func (s *Session) Copy(ctx context.Context) (c Copy, err error) {
	err = s.inTurn(ctx, func() (err error) {
		c.State, c.WriteCount = s.observers.Read(ctx), s.writes.Load()
		for _, w := range s.written {
			c.Writes = append(c.Writes, w.ToolCall)
			if w.document != 0 && w.document == s.page.Document() {
				c.InMemory = append(c.InMemory, w.ToolCall)
			}
		}
		// A twin takes nothing from the browser, and the page may be down.
		if c.Browser, err = s.page.Snapshot(ctx); s.Scenario.Twin != nil && err != nil {
			c.Browser, err = browser.Snapshot{URL: s.URL()}, nil
		}
		return err
	})
	return c, err
}

// remember keeps a call for forks to replay. The turn is held.
func (s *Session) remember(c *Call) {
	call := c.known
	stored := slices.ContainsFunc(call.Effects.Requests, func(r witness.Request) bool { return r.IsToolWrite() && !r.Blocked })
	if call.Status != witness.StatusOK || call.ReadOnly || len(s.written) >= replayedWrites {
		return
	}
	w := write{ToolCall: c.intent.ToolCall}
	// A fork gets no copy of IndexedDB.
	if !stored && len(call.Effects.StorageIn(witness.LocalStorage, witness.SessionStorage)) == 0 && c.tool.Origin != commandOrigin {
		w.document = c.document
	}
	s.written = append(s.written, w)
}

// Addresses lists where the session's site and backend are, as far as the scenario and the page tell.
func (s *Session) Addresses() []string {
	addresses, sources := []string{s.URL(), s.landed}, slices.Clone(s.Scenario.Observe)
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

// RecordAbout records an entry about one of the session's forks.
func (s *Session) RecordAbout(fork string, actor witness.Actor, payload record.Payload) (record.Entry, error) {
	scope := s.Scope
	scope.Fork = fork
	return s.engine.Record(scope, actor, payload)
}
