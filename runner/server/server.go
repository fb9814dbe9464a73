// Package server puts one engine together with every feature, and says which tools each agent gets. Call New, then
// Server.Open for each live session. Source gives the tools of a local agent, and SourceFor those of a credential.
package server

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"crosscheck/runner/agent"
	"crosscheck/runner/agent/mcpserver"
	"crosscheck/runner/agent/pagetools"
	"crosscheck/runner/agent/worker"
	"crosscheck/runner/claims"
	"crosscheck/runner/engine"
	"crosscheck/runner/evals"
	"crosscheck/runner/evals/audit"
	"crosscheck/runner/evals/explore"
	"crosscheck/runner/evals/trials"
	"crosscheck/runner/incident"
	"crosscheck/runner/server/credentials"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/problem"
)

// Options configure a server.
type Options struct {
	// Evals has the engine, the ledger and the first target.
	Evals evals.Options
	// Hold is how long an agent's call is held before it is told to wait.
	Hold time.Duration
	// FreshIncidents opens a new incident in each session, rather than resuming the site's last.
	FreshIncidents bool
	// ShowStep is as in incident.Options.
	ShowStep func(context.Context, func())
	// Agent does the tasks that operators type. It may be nil.
	Agent worker.Agent
}

// Server is one process's live sessions and services. The console and `crosscheck mcp` use one too, as `serve` does.
type Server struct {
	Engine      *engine.Engine
	Incidents   *incident.Service
	Archive     incident.Archive
	Evals       *evals.Service
	Claims      *claims.Service
	Credentials *credentials.Store
	Tasks       *trials.Tasks
	// Registry holds every agent tool.
	Registry agent.Registry
	// Sessions are the ids of the live sessions, in the order that they opened. Open them all before serving anyone.
	Sessions []string

	folderIsTarget bool
}

// New returns a server with no session yet. Close it before its engine.
func New(options Options) *Server {
	e := options.Evals.Engine
	s := &Server{Engine: e, Evals: evals.New(options.Evals), Credentials: credentials.NewStore(e),
		folderIsTarget: options.Evals.FolderIsTarget,
		Incidents: incident.New(e,
			incident.Options{Hold: options.Hold, Fresh: options.FreshIncidents, ShowStep: options.ShowStep})}
	s.Archive = incident.Archive{Service: s.Incidents, Ledger: options.Evals.Ledger}
	s.Tasks = &trials.Tasks{Engine: e, Agent: options.Agent}
	s.Claims = claims.New(e, s.Credentials)
	runs := evals.NewBackground(s.Evals, options.Hold)
	own := slices.Concat(incident.Tools(s.Incidents, claims.ContextFor(s.Claims)), evals.Tools(runs), explore.Tools(runs),
		trials.Tools(e), audit.Tools(e), claims.Tools(s.Claims))
	s.Registry = slices.Concat(pagetools.Tools(e, options.Hold, incident.ProposalWaiter(s.Incidents), runs.Wait), own.Logged(e))
	return s
}

// Open opens a live session. An empty id gets a new one.
func (s *Server) Open(ctx context.Context, actor witness.Actor, scenario *scenarios.Scenario, id string) error {
	session, err := s.Engine.OpenLiveAs(ctx, actor, scenario, id)
	if err == nil {
		id = session.Scope.Session
	}
	// One that failed under its own id can be reset later.
	if id != "" {
		s.Sessions = append(s.Sessions, id)
	}
	return err
}

// Close ends the runs that the server has started.
func (s *Server) Close() { s.Evals.Close() }

// Source is what an agent on this machine gets. An empty session is the first, and no toolsets are those that it needs.
func (s *Server) Source(session string, toolsets []agent.Toolset) (*mcpserver.Local, error) {
	session, err := choose(session, s.Sessions)
	if err != nil {
		return nil, err
	}
	if live, err := s.Engine.Session(session); err == nil && len(toolsets) == 0 {
		toolsets = s.needed(live.Scenario)
	}
	return s.source(agent.Caller{Session: session}, append(slices.Clip(toolsets), agent.Page), nil), nil
}

// Opening is Source for the session of a scenario that has yet to be opened.
func (s *Server) Opening(scenario *scenarios.Scenario, toolsets []agent.Toolset) *mcpserver.Opening {
	if len(toolsets) == 0 {
		toolsets = s.needed(scenario)
	}
	return mcpserver.NewOpening(s.source(agent.Caller{}, append(slices.Clip(toolsets), agent.Page), nil))
}

// SourceFor is what a credential gets. No toolsets are all of its own.
func (s *Server) SourceFor(c agent.Credential, session string, asked []string) (*mcpserver.Local, error) {
	sessions := slices.DeleteFunc(slices.Clone(s.Sessions), func(id string) bool {
		return len(c.Sessions) > 0 && !slices.Contains(c.Sessions, id)
	})
	session, err := choose(session, sessions)
	if err != nil {
		return nil, err
	}
	granted := slices.DeleteFunc(slices.Clone(c.Toolsets), func(name string) bool {
		return len(asked) > 0 && !slices.Contains(asked, name) && name != string(agent.Page)
	})
	// The eval tools read and start runs of every session's site, so a credential that is kept from one has none of them.
	if len(sessions) < len(s.Sessions) && slices.Contains(granted, string(agent.Eval)) {
		if len(granted) == 1 || slices.Contains(asked, string(agent.Eval)) {
			return nil, problem.New(errors.New("the eval toolset needs a credential that covers every session"),
				"ask an operator for one with no limit on sessions")
		}
		granted = slices.DeleteFunc(granted, func(name string) bool { return name == string(agent.Eval) })
	}
	if len(granted) == 0 {
		return nil, problem.New(errors.New("the credential has none of those toolsets"),
			"it has "+strings.Join(c.Toolsets, ", "))
	}
	toolsets, err := agent.ParseToolsets(granted)
	return s.source(agent.Caller{Actor: c.Actor(), Session: session, Scopes: c.Scopes}, toolsets, c.Toolsets), err
}

// source serves toolsets. Held are those of the caller's credential, or nil where it needs none.
func (s *Server) source(caller agent.Caller, toolsets []agent.Toolset, held []string) *mcpserver.Local {
	// Every toolset has something to wait for.
	registry := slices.DeleteFunc(slices.Clone(s.Registry), func(t agent.Tool) bool {
		return !slices.Contains(toolsets, t.Toolset) && t.Name != pagetools.WaitTool
	})
	withheld, served := map[string]string{}, registry.Names()
	for _, tool := range s.Registry {
		why := "which this connection does not have; ask for it with --tools, or ?tools= in the URL"
		if held != nil && !slices.Contains(held, string(tool.Toolset)) {
			why = "which your credential lacks; ask an operator for one that has it"
		}
		if !slices.Contains(served, tool.Name) {
			withheld[tool.Name] = "it is in the " + string(tool.Toolset) + " toolset, " + why
		}
	}
	return &mcpserver.Local{Engine: s.Engine, Registry: registry, Caller: caller, Withheld: withheld}
}

func choose(session string, open []string) (string, error) {
	switch {
	case session == "" && len(open) > 0:
		return open[0], nil
	case slices.Contains(open, session):
		return session, nil
	default:
		return "", problem.New(engine.Refuse(witness.CodeNotFound, "that session is not open to you"),
			"you may use: "+cmp.Or(strings.Join(open, ", "), "none"))
	}
}

// needed keeps the list short, since agents choose badly among forty tools.
func (s *Server) needed(scenario *scenarios.Scenario) []agent.Toolset {
	var toolsets []agent.Toolset
	// A practice site has steps too, but whoever opens one has come for the page's tools.
	if s.folderIsTarget || len(scenario.Steps) > 0 && !strings.HasPrefix(scenario.Source, "practice:") {
		toolsets = append(toolsets, agent.Eval)
	}
	if scenario.Incident != nil || scenario.Twin != nil {
		toolsets = append(toolsets, agent.Incident)
	}
	return toolsets
}
