package engine

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"crosscheck/runner/browser"
	"crosscheck/runner/engine/wake"
	"crosscheck/runner/gate"
	"crosscheck/witness"
	"crosscheck/witness/preflight"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

const (
	// Tools arrive one event each, so the list is recorded no more often than this.
	listInterval = 50 * time.Millisecond
	// A page that has had no tools for this long is asked why.
	noToolsPatience = 3 * time.Second
	// A page that has registered nothing more for this long is taken to be done.
	registrationGap = 150 * time.Millisecond
	diagnoseTimeout = 2 * time.Second
)

// surface is what a session remembers of the page's tools.
type surface struct {
	changed   wake.Signal
	changedAt atomic.Int64

	mu      sync.Mutex
	schemas map[string]compiledSchema
	missed  string
	missFor time.Duration
	// appeared outlasts the tools themselves.
	appeared map[appeared]witness.Route

	listing sync.Mutex
	listed  record.ToolsListed
}

type compiledSchema struct {
	registration uint64
	schema       preflight.Schema
}

func (s *surface) schema(tool browser.Tool) preflight.Schema {
	const keptSchemas = 512
	s.mu.Lock()
	defer s.mu.Unlock()
	if known, ok := s.schemas[tool.Name]; ok && known.registration == tool.Registration {
		return known.schema
	}
	if s.schemas == nil || len(s.schemas) >= keptSchemas {
		s.schemas = map[string]compiledSchema{}
	}
	schema, _ := preflight.Compile(tool.Schema) // a broken schema is no reason to refuse a call
	s.schemas[tool.Name] = compiledSchema{tool.Registration, schema}
	return schema
}

func (s *surface) miss(name string, waited time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.missed, s.missFor = name, waited
}

// missedFor returns, once, how long name has just been waited for in vain.
func (s *surface) missedFor(name string) time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	waited := s.missFor
	s.missFor = 0
	if name != s.missed {
		return 0
	}
	return waited
}

func (s *Session) tool(name string) (browser.Tool, bool) {
	for _, tool := range s.allTools() {
		if tool.Name == name {
			return tool, true
		}
	}
	return browser.Tool{}, false
}

// Tools lists the page's tools that actor may know of, each with the access that an agent has to it.
func (s *Session) Tools(actor witness.Actor) []record.ListedTool {
	listed := []record.ListedTool{}
	if s.usable() != nil && s.life.Err() == nil || s.page == nil {
		return listed
	}
	for _, tool := range s.allTools() {
		rule := s.policy.For(witness.Agent, tool.Tool)
		if s.policy.KeptFromAgents(tool.Tool) {
			if actor.Role() == witness.Agent || actor.Role() == witness.Import {
				continue
			}
			rule.Access = witness.AccessOperator
		}
		listed = append(listed, record.ListedTool{Tool: s.shownTo(actor, tool.Tool), Access: rule.Access, Allowable: rule.Allowable})
	}
	return listed
}

// Unlisted says why Tools leaves out some of the page's, or is empty.
func (s *Session) Unlisted() string {
	if s.usable() != nil {
		return ""
	}
	return s.page.Unlisted()
}

// WhyNoTools says why the page offers no tools, and what to do about it.
func (s *Session) WhyNoTools(ctx context.Context) string {
	if err := s.usable(); err != nil {
		return problem.Sentence(err)
	}
	ctx, cancel := context.WithTimeout(ctx, diagnoseTimeout)
	defer cancel()
	if err := s.WhyLoggedOut(ctx); err != nil {
		return problem.Sentence(err)
	}
	if err := s.page.WhyNoTools(ctx); err != nil {
		return problem.Sentence(err)
	}
	return "the page's tools are all kept for the operator"
}

// watchTools records the tool list as it changes.
func (s *Session) watchTools() {
	for s.life.Err() == nil {
		changed := s.surface.changed.Next()
		var stillEmpty <-chan time.Time
		if s.listTools() == 0 {
			patience := noToolsPatience
			if s.page.Err() != nil {
				patience = 0
			}
			stillEmpty = time.After(patience)
		}
		select {
		case <-stillEmpty:
			if s.page.AwaitStartup(s.life); s.listTools() == 0 {
				s.recordTools(nil, s.WhyNoTools(s.life))
			}
			select {
			case <-changed:
			case <-s.life.Done():
			}
		case <-changed:
		case <-s.life.Done():
		}
		wake.Sleep(s.life, listInterval)
	}
}

// listTools records the tool list if it has changed, and returns its length.
func (s *Session) listTools() int {
	s.noteTools()
	tools := s.Tools(witness.Operator)
	s.recordTools(tools, "")
	return len(tools)
}

func (s *Session) recordTools(tools []record.ListedTool, reason string) {
	s.surface.listing.Lock()
	defer s.surface.listing.Unlock()
	last := &s.surface.listed
	if slices.EqualFunc(tools, last.Tools, sameListing) && (reason == "" || reason == last.Reason) {
		return
	}
	if last.AfterMS == 0 && len(tools) > 0 {
		last.AfterMS = float64(time.Since(s.opened).Microseconds()) / 1000
	}
	last.Tools, last.Reason = tools, reason
	s.tell(witness.Page, *last)
	s.engine.toolsChanged.Fire()
}

func sameListing(a, b record.ListedTool) bool {
	return a.Name == b.Name && a.Description == b.Description && a.Origin == b.Origin && a.Hints == b.Hints &&
		a.Access == b.Access && a.Allowable == b.Allowable && value.Equal(a.Schema, b.Schema)
}

// askToAllow asks the operator, by typed code, to allow agents a tool for the rest of the session.
func (s *Session) askToAllow(actor witness.Actor, name string) error {
	if err := s.usable(); err != nil {
		return err
	}
	tool, registered := s.tool(name)
	if !registered {
		return problem.New(fmt.Errorf("the page has no tool %s", name), "pick one from the tools pane")
	}
	if rule := s.policy.For(witness.Agent, tool.Tool); rule.Access == witness.AccessAllow {
		return problem.New(fmt.Errorf("%s is allowed already", name), "there is nothing to do")
	} else if !rule.Allowable {
		return problem.New(fmt.Errorf("%s cannot be allowed: %s", name, rule.Reason),
			"only `access: allow` in the scenario changes that")
	}
	s.spawn(func() {
		ruling, err := s.gate.Ask(s.life, gate.Question{Scope: s.Scope, Actor: actor, State: s.history.lastSeen(),
			RequestOpened: record.RequestOpened{About: record.RequestAllow, Origin: tool.Origin,
				Calls: []witness.ToolCall{{Tool: name}}, Reason: "agents could then call it with any arguments, unasked"}})
		if err == nil && ruling.Decision == record.Approved {
			s.allow(ruling.By, tool.Tool)
		}
	})
	return nil
}

func (s *Session) allow(by witness.Actor, tool witness.Tool) {
	if _, err := s.Record(by, record.ToolAllowed{Tool: tool.Name, Allowed: true}); err == nil {
		s.policy.Allow(tool)
		s.listTools()
	}
}

func (s *Session) disallow(by witness.Actor, name string) error {
	if !s.policy.Disallow(name) {
		return problem.New(fmt.Errorf("%s was not allowed for this session", name),
			"its access comes from the scenario or the page's hints")
	}
	_, err := s.Record(by, record.ToolAllowed{Tool: name})
	s.listTools()
	return err
}

// AwaitFirstTools gives a page that has only just opened the time to register its tools.
func (s *Session) AwaitFirstTools(ctx context.Context) {
	if s.usable() != nil {
		return
	}
	until := s.opened.Add(noToolsPatience)
	waiting, cancel := context.WithDeadline(ctx, until)
	defer cancel()
	if _, err := s.page.WaitTool(waiting, ""); err != nil {
		if s.page.AwaitStartup(ctx); len(s.page.Tools()) == 0 {
			return
		}
		until = time.Now().Add(noToolsPatience)
	}
	ctx, cancel = context.WithDeadline(ctx, until)
	defer cancel()
	s.surface.changedAt.CompareAndSwap(0, time.Now().UnixNano())
	s.awaitRegistrations(ctx)
}

// Tools come one by one, and nothing says which is the last.
func (s *Session) awaitRegistrations(ctx context.Context) {
	for {
		left := registrationGap - time.Since(time.Unix(0, s.surface.changedAt.Load()))
		if left <= 0 || !wake.Sleep(ctx, left) {
			return
		}
	}
}
