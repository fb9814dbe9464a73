package mcpserver

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"crosscheck/runner/agent"
	"crosscheck/runner/agent/pagetools"
	"crosscheck/witness/value"
)

// Refusing is a source whose every call says why there is nothing to work on. A client shows that; it hides a failed start.
type Refusing struct{ Err error }

// Attach implements Source.
func (Refusing) Attach(context.Context, string) {}

// Changed implements Source.
func (Refusing) Changed() <-chan struct{} { return nil }

// Tools implements Source.
func (Refusing) Tools(context.Context) []*mcp.Tool { return declare(pagetools.Tools(nil, 0)) }

// Call implements Source.
func (r Refusing) Call(context.Context, string, value.Value) agent.Result {
	return agent.Refused(r.Err)
}
