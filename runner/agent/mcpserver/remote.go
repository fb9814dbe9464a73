package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"crosscheck/runner/agent"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/wake"
	"crosscheck/witness"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

// Remote is a source that passes everything to a console in another process.
// It connects whenever it is used, so the console may open later, or again.
type Remote struct {
	Dial    func(context.Context) (mcp.Transport, error)
	Version string

	life    context.Context
	client  string
	changed wake.Signal

	mu      sync.Mutex
	session *mcp.ClientSession
}

// Attach implements Source.
func (r *Remote) Attach(ctx context.Context, client string) { r.life, r.client = ctx, client }

// Changed implements Source.
func (r *Remote) Changed() <-chan struct{} { return r.changed.Next() }

func (r *Remote) connect(ctx context.Context) (*mcp.ClientSession, error) {
	const connectTimeout = 10 * time.Second
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.session != nil {
		return r.session, nil
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	transport, err := r.Dial(ctx)
	if err != nil {
		return nil, err
	}
	client := mcp.NewClient(&mcp.Implementation{Name: r.client, Version: r.Version}, &mcp.ClientOptions{
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { r.changed.Fire() },
	})
	session, err := client.Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: relayProtocol})
	if err != nil {
		return nil, err
	}
	r.session = session
	r.changed.Fire()
	stop := context.AfterFunc(r.life, func() { _ = session.Close() })
	go func() {
		_ = session.Wait() // however it ended, the next use connects again
		stop()
		r.mu.Lock()
		r.session = nil
		r.mu.Unlock()
		r.changed.Fire()
	}()
	return session, nil
}

// relayProtocol is a version of MCP that has sessions, which is how a console knows that an agent is still there.
const relayProtocol = "2025-11-25"

// Tools implements Source. With no console, it offers the page toolset, whose calls say what to ask for.
func (r *Remote) Tools(ctx context.Context) []*mcp.Tool {
	standIns := Refusing{}.Tools(ctx)
	session, err := r.connect(ctx)
	if err != nil {
		return standIns
	}
	var tools []*mcp.Tool
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return standIns
		}
		tools = append(tools, tool)
	}
	return tools
}

// Call implements Source.
func (r *Remote) Call(ctx context.Context, name string, arguments value.Value) agent.Result {
	session, err := r.connect(ctx)
	if err != nil {
		return agent.Refused(err)
	}
	// Only the agent's own cancel is passed on. If it merely goes away, its request stays for the operator.
	calling, withdraw := context.WithCancel(context.WithoutCancel(ctx))
	answered := make(chan agent.Result, 1)
	go func() {
		defer withdraw()
		answered <- relay(calling, session, name, arguments)
	}()
	select {
	case result := <-answered:
		return result
	case <-ctx.Done():
		if errors.Is(context.Cause(ctx), agent.ErrWithdrawn) {
			withdraw()
			<-answered // the cancel has then been sent
		}
		return agent.Refused(engine.Refuse(witness.CodeCanceled, "the request was cancelled"))
	}
}

func relay(ctx context.Context, session *mcp.ClientSession, name string, arguments value.Value) agent.Result {
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: arguments.Or(value.ObjectOf())})
	if rejected, ok := errors.AsType[*jsonrpc.Error](err); ok && rejected.Code == jsonrpc.CodeInvalidParams {
		return agent.Refused(problem.New(engine.Refuse(witness.CodeUnknownTool, "%s", rejected.Message),
			"list_page_tools shows the page's tools"))
	}
	if err != nil {
		return agent.Refused(problem.New(fmt.Errorf("the console did not answer: %w", err),
			"the call may have run: read the state before making it again"))
	}
	// The text is read, since decoded structured content has lost its exact numbers.
	for _, content := range result.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			return agent.Result{Value: value.ParseOrText(text.Text), Failed: result.IsError}
		}
	}
	return agent.Refused(errors.New("the console answered with nothing"))
}
