package engine

import (
	"slices"

	"crosscheck/witness"
	"crosscheck/witness/judge"
)

// A page chooses its tools' names, so only this many are remembered.
const mostAppeared = 5000

// appeared is a tool that the session has seen, by its name and origin alone.
type appeared struct{ name, origin string }

// noteTools remembers the tools that are there now.
func (s *Session) noteTools() {
	tools := s.allTools()
	s.surface.mu.Lock()
	defer s.surface.mu.Unlock()
	if s.surface.appeared == nil {
		s.surface.appeared = map[appeared]witness.Route{}
	}
	for _, tool := range tools {
		if len(s.surface.appeared) < mostAppeared {
			s.surface.appeared[appeared{tool.Name, tool.Origin}] = tool.Route
		}
	}
}

// pastTools lists the names, origins and latest routes of the tools that have appeared so far.
func (s *Session) pastTools() (tools []witness.Tool) {
	s.noteTools()
	s.surface.mu.Lock()
	defer s.surface.mu.Unlock()
	for tool, route := range s.surface.appeared {
		tools = append(tools, witness.Tool{Name: tool.name, Origin: tool.origin, Route: route})
	}
	return tools
}

// unusedRules warns of the rules under the file's own `tools`. A tool that a policy forbids may well be missing.
func (s *Session) unusedRules() []witness.Finding {
	if s.mode.isFork() {
		return nil
	}
	var names []string
	for _, tool := range s.pastTools() {
		names = append(names, tool.Name, witness.BaseName(tool.Name))
	}
	slices.Sort(names)
	return judge.UnusedRules(s.Scenario.Document.Get("tools").Keys(), names)
}
