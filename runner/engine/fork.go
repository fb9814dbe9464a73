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
	copied := s.engine.newSession(fork.Scenario, newID(), mode)
	copied.fork, copied.parent, copied.Scope.Fork = &fork, s.Scope.Session, fork.Name
	copied.login = s.login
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
	// InPage are those of them that a sealed fork repeats, since their effect on the present page is stored nowhere in the browser.
	InPage []Write
	// WriteCount is Session.Writes at that moment.
	WriteCount int64
}

// Write is a call that has changed something.
type Write struct {
	witness.ToolCall
	began time.Time
	// document is the page that it was made on, or 0 for a command.
	document uint64
	// sent says that it wrote to a server, and stored that it wrote to storage which a fork gets a copy of.
	sent, stored bool
}

// A session with more writes than this forks from the first ones only, and so diverges.
const replayedWrites = 1000

// Copy reads all that a fork is made from, between calls.
func (s *Session) Copy(ctx context.Context) (c Copy, err error) {
	err = s.inTurn(ctx, func() (err error) {
		c.State, c.WriteCount = s.observers.Read(ctx), s.writes.Load()
		for _, w := range s.written {
			c.Writes = append(c.Writes, w.ToolCall)
		}
		// A twin takes nothing from the browser, and the page may be down.
		if c.Browser, err = s.page.Snapshot(ctx); s.Scenario.Twin != nil && err != nil {
			c.Browser, err = browser.Snapshot{URL: s.URL()}, nil
		}
		c.InPage = inPage(s.written, s.page.Document())
		if i := slices.IndexFunc(c.InPage, func(w Write) bool { return w.sent }); i >= 0 {
			c.Browser.AsOf = c.InPage[i].began
		}
		return err
	})
	return c, err
}

// inPage picks the writes to repeat on a copy of a document. One that wrote to storage would be applied twice. If it
// wrote to a server too, the copy loads with the answers from after it, which hold all that was sent before.
func inPage(written []Write, document uint64) (repeated []Write) {
	for _, w := range written {
		switch {
		case w.document != document:
		case !w.stored:
			repeated = append(repeated, w)
		case w.sent:
			repeated = slices.DeleteFunc(repeated, func(earlier Write) bool { return earlier.sent })
		}
	}
	return repeated
}

// Repeat makes the original's writes in a sealed fork, where their requests get the answers that they got then.
// After it, the fork is served nothing more.
func (s *Session) Repeat(ctx context.Context, writes []Write) (results []judge.Call, err error) {
	defer s.page.Repeat(time.Time{})
	for _, w := range writes {
		s.page.Repeat(w.began)
		result, err := s.Make(ctx, Intent{Actor: witness.System, ToolCall: w.ToolCall})
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, nil
}

// remember keeps a call for forks to replay. The turn is held.
func (s *Session) remember(c *Call) {
	call := c.known
	sent := slices.ContainsFunc(call.Effects.Requests, func(r witness.Request) bool { return r.IsToolWrite() && !r.Blocked })
	if call.Status != witness.StatusOK || call.ReadOnly || len(s.written) >= replayedWrites {
		return
	}
	stored := len(call.Effects.StorageIn(witness.LocalStorage, witness.SessionStorage, witness.IndexedDB)) > 0
	w := Write{ToolCall: c.intent.ToolCall, began: c.sentAt, sent: sent, stored: stored}
	if c.tool.Origin != commandOrigin {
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
