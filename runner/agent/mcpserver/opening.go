package mcpserver

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"crosscheck/runner/agent"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/wake"
	"crosscheck/witness"
	"crosscheck/witness/value"
)

// listPatience is how long a list of tools waits for the page. Clients count their first list as part of the start,
// and drop a server that is slow to start.
const listPatience = 8 * time.Second

// Codex starts its turn without a server whose first list takes more than a second or so.
const impatientClient = "codex-mcp-client"

// Opening is a Local that can be served while its page loads. Calls wait for the page. A list that cannot wait has only
// Crosscheck's own tools, through which a client that never lists again still reaches the page's.
type Opening struct {
	local  *Local
	listBy time.Time
	used   atomic.Bool
	// err is set before done is closed.
	done chan struct{}
	err  error
}

// NewOpening returns a source that waits for Finish.
func NewOpening(local *Local) *Opening {
	return &Opening{local: local, listBy: time.Now().Add(listPatience), done: make(chan struct{})}
}

// Finish gives the session that has opened, or the error that every call is then refused with. Call it once.
func (o *Opening) Finish(session string, err error) {
	o.local.Caller.Session, o.err = session, err
	close(o.done)
}

// Used reports whether a client has asked for tools or called one.
func (o *Opening) Used() bool { return o.used.Load() }

func (o *Opening) await(ctx context.Context) error {
	select {
	case <-o.done:
	case <-ctx.Done():
	}
	if !wake.Closed(o.done) {
		return engine.Refuse(witness.CodeCanceled, "the page was still loading")
	}
	return o.err
}

// Attach implements Source.
func (o *Opening) Attach(ctx context.Context, client string) {
	o.used.Store(true)
	if client == impatientClient {
		o.listBy = time.Now()
	}
	o.local.Attach(ctx, client)
}

// Changed implements Source.
func (o *Opening) Changed() <-chan struct{} {
	if wake.Closed(o.done) {
		return o.local.Changed()
	}
	return o.done
}

// Tools implements Source.
func (o *Opening) Tools(ctx context.Context) []*mcp.Tool {
	patience, cancel := context.WithDeadline(ctx, o.listBy)
	defer cancel()
	if o.await(patience) != nil {
		return declare(o.local.Registry)
	}
	return o.local.Tools(ctx)
}

// Call implements Source.
func (o *Opening) Call(ctx context.Context, name string, arguments value.Value) agent.Result {
	if err := o.await(ctx); err != nil {
		return agent.Refused(err)
	}
	return o.local.Call(ctx, name, arguments)
}

// whyNot waits for the page, since the tool may be one of its own.
func (o *Opening) whyNot(ctx context.Context, name string) string {
	if err := o.await(ctx); err != nil {
		return err.Error()
	}
	return o.local.whyNot(ctx, name)
}
