package engine

import "crosscheck/witness"

// A page chooses its tools' names, so only this many are remembered.
const mostAppeared = 5000

// appeared is a tool that the session has seen, by its name and origin alone.
type appeared struct{ name, origin string }

// note remembers the tools that are there now.
func (t *Tools) note() {
	tools := t.all()
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.appeared == nil {
		t.appeared = map[appeared]witness.Route{}
	}
	for _, tool := range tools {
		if len(t.appeared) < mostAppeared {
			t.appeared[appeared{tool.Name, tool.Origin}] = tool.Route
		}
	}
}

// past lists the names, origins and latest routes of the tools that have appeared so far.
func (t *Tools) past() (tools []witness.Tool) {
	t.note()
	t.mu.Lock()
	defer t.mu.Unlock()
	for tool, route := range t.appeared {
		tools = append(tools, witness.Tool{Name: tool.name, Origin: tool.origin, Route: route})
	}
	return tools
}
