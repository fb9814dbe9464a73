package engine

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"

	"crosscheck/runner/browser"
	"crosscheck/runner/observe"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/record"
	"crosscheck/witness/reply"
	"crosscheck/witness/value"
)

// Sources reaches the site and its backends with the session's cookies, outside any call.
type Sources struct {
	log     *runLog
	tab     *Tab
	access  *access
	replies *replyReader
}

// Base is what a source's relative address starts from.
func (src *Sources) Base() *url.URL { return src.tab.observers.Base }

// Transport makes requests with the session's login, but none of its cookies.
func (src *Sources) Transport() http.RoundTripper { return src.tab.observers.Transport }

// Read reads the scenario's observers now, even during a call, and records nothing.
func (src *Sources) Read(ctx context.Context) witness.Observation { return src.tab.observers.Read(ctx) }

// ReadOne reads any observer.
func (src *Sources) ReadOne(ctx context.Context, o scenarios.Observer) witness.Reading {
	return src.tab.observers.ReadOne(ctx, o)
}

// Points reads a metric over a span of time.
func (src *Sources) Points(ctx context.Context, o scenarios.Observer, grid observe.Grid) ([]*float64, error) {
	return src.tab.observers.Points(ctx, o, grid)
}

// Ask sends a query to the server behind an observer.
func (src *Sources) Ask(ctx context.Context, o scenarios.Observer, path string, query url.Values) (value.Value, error) {
	return src.tab.observers.Ask(ctx, o, path, query)
}

// Status sends an observer's request with another method, and returns the answer's status.
func (src *Sources) Status(ctx context.Context, method string, o scenarios.Observer) (int, error) {
	return src.tab.observers.Status(ctx, method, o)
}

// Post sends an empty POST to an address.
func (src *Sources) Post(ctx context.Context, address string) error {
	return src.tab.observers.Post(ctx, address)
}

// readTool is a tool observer's read. It is never put to the operator: what would need that is unavailable.
func (src *Sources) readTool(ctx context.Context, call witness.ToolCall) (value.Value, error) {
	return src.peek(ctx, call, nil)
}

// Try reads an observer that nobody has chosen yet. A tool that would write is unavailable, and its write blocked.
func (src *Sources) Try(ctx context.Context, o scenarios.Observer) witness.Reading {
	trying := *src.tab.observers
	trying.CallTool = func(ctx context.Context, call witness.ToolCall) (value.Value, error) {
		var wrote atomic.Bool
		read, err := src.peek(ctx, call, func(browser.Write) bool { wrote.Store(true); return false })
		if wrote.Load() {
			return value.Value{}, fmt.Errorf("%s tried to write", call.Tool)
		}
		return read, err
	}
	return trying.ReadOne(ctx, o)
}

func (src *Sources) peek(ctx context.Context, call witness.ToolCall, decide func(browser.Write) bool) (value.Value, error) {
	tool, err := src.tab.page.WaitTool(ctx, call.Tool)
	if err != nil {
		return value.Value{}, fmt.Errorf("the page has no tool %s", call.Tool)
	}
	rule, refusal := src.access.admit(Intent{Actor: witness.Step, ToolCall: call}, tool)
	if refusal != nil {
		return value.Value{}, refusal
	}
	if rule.Access != witness.AccessAllow {
		return value.Value{}, fmt.Errorf("%s cannot be an observer: %s", call.Tool, rule.Reason)
	}
	if _, err := src.log.Record(witness.System, record.ObserverCalled{ToolCall: call}); err != nil {
		return value.Value{}, err
	}
	answer, err := src.tab.page.Peek(ctx, tool, call.Arguments, decide)
	if err != nil {
		return value.Value{}, err
	}
	said := src.replies.interpret(tool.Tool, answer)
	if said.Status != witness.StatusOK {
		return value.Value{}, fmt.Errorf("%s ended %s: %s", call.Tool, said.Status, said.Message)
	}
	layers := reply.Of(said.Reply).Layers()
	return layers[min(1, len(layers)-1)], nil
}
