package worker

import (
	"context"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"crosscheck/runner/agent"
	"crosscheck/runner/agent/attach"
	"crosscheck/runner/agent/mcpserver"
	"crosscheck/witness"
	"crosscheck/witness/value"
)

// source serves a view over MCP.
type source struct {
	view *view
	// used says that a client has asked for tools or called one.
	used atomic.Bool
	// broken is the session's first failure to answer a call.
	broken atomic.Pointer[error]
}

// serve opens the socket in home. Whatever a client's greeting asks for, it gets the view. stop waits for all clients.
func (s *source) serve(ctx context.Context, home string) (stop func(), err error) {
	listener, err := attach.Listen(home)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		listener.Serve(ctx, func(ctx context.Context, _ attach.Greeting, transport mcp.Transport) {
			_ = mcpserver.Serve(ctx, mcpserver.Uncoached{Source: s}, "trial", transport) // the command's exit says how it went
		})
	}()
	return func() {
		cancel()
		<-done
		listener.Close()
	}, nil
}

func (s *source) Attach(context.Context, string) { s.used.Store(true) }

func (s *source) Changed() <-chan struct{} { return s.view.Engine.ToolsChanged() }

func (s *source) Tools(ctx context.Context) []*mcp.Tool {
	var tools []*mcp.Tool
	for _, tool := range s.view.offered(ctx) {
		tools = append(tools, &mcp.Tool{Name: tool.Name, Description: tool.Description, InputSchema: tool.Schema})
	}
	return tools
}

func (s *source) Call(ctx context.Context, name string, arguments value.Value) agent.Result {
	result, err := s.view.call(ctx, name, arguments)
	if err != nil {
		if ctx.Err() == nil {
			s.broken.CompareAndSwap(nil, &err)
		}
		return notAnswered
	}
	return result
}

var notAnswered = agent.Result{Failed: true,
	Value: failed("the session gave no answer").Value.With("code", value.Text(string(witness.CodeUnavailable)))}
