package mcpserver

import (
	"context"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/time/rate"

	"crosscheck/runner/agent"
	"crosscheck/runner/agent/pagetools"
	"crosscheck/runner/engine"
	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/mirror"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

// callsPerSecond is the call rate of one connection. A page cannot answer that fast, so only a flood reaches it.
const callsPerSecond = 1000

// Local is one agent's source of tools in this process: a registry, and the page's tools mirrored beside it.
type Local struct {
	Engine   *engine.Engine
	Registry agent.Registry
	// Caller's Actor may be left empty, to take the name that the client gives.
	Caller agent.Caller
	// Withheld says, for each of Crosscheck's tools that is not in Registry, why not and how to get it.
	Withheld map[string]string

	mu    sync.Mutex
	tools mirror.Tools
	calls *rate.Limiter
}

// Attach implements Source.
func (l *Local) Attach(ctx context.Context, client string) {
	if l.Caller.Actor == "" {
		l.Caller.Actor = witness.Agent.Named(client)
	}
	l.tools.Reserve(l.Registry.Names()...)
	context.AfterFunc(ctx, l.Engine.Attend(l.Caller.Actor))
}

func (l *Local) whyNot(_ context.Context, name string) string { return l.Withheld[name] }

// Changed implements Source.
func (l *Local) Changed() <-chan struct{} { return l.Engine.ToolsChanged() }

// Tools implements Source.
func (l *Local) Tools(ctx context.Context) []*mcp.Tool {
	const descriptionCharacters = 1000
	tools := declare(l.Registry)
	session, err := l.Engine.Session(l.Caller.Session)
	if err != nil || !slices.Contains(l.Registry.Names(), pagetools.CallTool) {
		return tools
	}
	// Some clients list once and never again.
	session.Tools().AwaitFirst(ctx)
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, tool := range session.Tools().List(l.Caller.Actor) {
		if tool.Access == witness.AccessDeny {
			continue
		}
		name, input := l.tools.Offer(tool.Name, tool.Schema)
		// The page's read-only hint is not passed on: clients skip their own prompt for it.
		tools = append(tools, &mcp.Tool{Name: name, InputSchema: input.MCPSchema,
			Description: "From the page: " + escape.Clip(escape.Lines(tool.Description), descriptionCharacters)})
	}
	return tools
}

// Call implements Source.
func (l *Local) Call(ctx context.Context, name string, arguments value.Value) agent.Result {
	l.mu.Lock()
	pageName, arguments, mirrored := l.tools.ForPage(name, arguments)
	if l.calls == nil {
		l.calls = rate.NewLimiter(callsPerSecond, callsPerSecond)
	}
	l.mu.Unlock()
	if !l.calls.Allow() {
		return agent.Refused(problem.New(engine.Refuse(witness.CodeBusy, "more than %d calls a second", callsPerSecond),
			"slow down"))
	}
	if mirrored {
		if arguments.Kind() == value.Null {
			arguments = value.Value{}
		}
		name, arguments = pagetools.CallTool, value.ObjectOf(value.Field("name", value.Text(pageName)),
			value.Field("arguments", arguments))
	}
	return l.Registry.Call(ctx, l.Caller, name, arguments)
}
