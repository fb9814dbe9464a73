package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/webmcp"

	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/value"
)

const maxReplyBytes = 32 << 20

// route is a way to reach a page's tools. It reports what it learns through the Context's register, unregister
// and witnessCall, and an Invocation's finish.
type route interface {
	// invoke calls accepted, under the Context's lock, before it reports anything about the call.
	// Its error wraps ErrNotSent only if the tool certainly did not run.
	invoke(ctx context.Context, s *session, tool *registration, args value.Value, accepted func(id string)) error
	cancel(ctx context.Context, s *session, id string) error
	formNode(ctx context.Context, tool *registration) (cdp.BackendNodeID, error)
}

// nativeRoute is the protocol's WebMCP domain.
type nativeRoute struct{}

// invokeParams has the toolName that Chromium 156 needs and cdproto lacks.
type invokeParams struct {
	FrameID  cdp.FrameID `json:"frameId"`
	ToolName string      `json:"toolName,omitempty"`
	ToolID   string      `json:"toolId,omitempty"`
	Input    value.Value `json:"input"`
}

var invokeTool = cdp.Command[invokeParams, webmcp.InvokeToolResult]{Method: webmcp.CommandInvokeTool}

func (nativeRoute) invoke(ctx context.Context, s *session, tool *registration, args value.Value, accepted func(string)) error {
	params := invokeParams{FrameID: tool.frame.id, ToolID: tool.id, Input: args}
	if tool.id == "" {
		params.ToolName = tool.Name
	}
	_, err := commandThen(ctx, s, invokeTool, params, func(result webmcp.InvokeToolResult) { accepted(result.InvocationID) })
	return markUnsent(err)
}

// markUnsent adds ErrNotSent to the error of a command that was turned away before it did anything.
func markUnsent(err error) error {
	if refused, ok := errors.AsType[*refusal](err); ok {
		switch refused.code {
		case codeNoSession, codeNoMethod, codeInvalidParams:
			return fmt.Errorf("%w: the browser refused it: %w", ErrNotSent, err)
		}
	}
	return err
}

func (nativeRoute) cancel(ctx context.Context, s *session, id string) error {
	_, err := command(ctx, s, webmcp.CancelInvocation, webmcp.CancelInvocationParams{InvocationID: id})
	return err
}

func (nativeRoute) formNode(_ context.Context, tool *registration) (cdp.BackendNodeID, error) {
	return tool.form, nil
}

type toolHints struct {
	ReadOnly         bool `json:"readOnly"`
	UntrustedContent bool `json:"untrustedContent"`
	Consequential    bool `json:"consequential"`
	Autosubmit       bool `json:"autosubmit"`
	Debugging        bool `json:"debugging"`
}

type toolsEvent struct {
	Tools []struct {
		ID          string            `json:"toolId"`
		Name        string            `json:"name"`
		Description string            `json:"description"`
		Schema      jsonv2.Value      `json:"inputSchema"`
		FrameID     cdp.FrameID       `json:"frameId"`
		Form        cdp.BackendNodeID `json:"backendNodeId"`
		Stack       *stack            `json:"stackTrace"`
		Hints       toolHints         `json:"annotations"`
	} `json:"tools"`
}

func (c *Context) onToolsAdded(s *session, event toolsEvent) {
	for _, added := range event.Tools {
		r := c.newRegistration(c.frame(s, added.FrameID), witness.Tool{
			Name: added.Name, Description: added.Description, Form: added.Form != 0, Hints: witness.Hints(added.Hints),
			Route: witness.RouteNative,
		}, added.Schema)
		if r == nil {
			continue
		}
		r.via, r.id, r.form = nativeRoute{}, added.ID, added.Form
		r.registeredBy(added.Stack)
		if c.register(r); r.Schema.IsZero() && r.live() {
			c.askForSchema(r)
		}
	}
}

func (c *Context) onToolsRemoved(s *session, event toolsEvent) {
	for _, removed := range event.Tools {
		if f := c.frames[removed.FrameID]; f != nil && f.session == s {
			c.unregister(f, removed.Name)
		}
	}
}

type invokedEvent struct {
	ID      string      `json:"invocationId"`
	FrameID cdp.FrameID `json:"frameId"`
	Name    string      `json:"toolName"`
	Input   string      `json:"input"`
}

func (c *Context) onToolInvoked(s *session, event invokedEvent) {
	// The browser answers our invokeTool first, so an id that we do not know is not ours.
	if !c.takeOwnID(event.ID) {
		c.witnessCall(c.frame(s, event.FrameID), nativeRoute{}, event.ID, event.Name, event.Input)
	}
}

type respondedEvent struct {
	ID        string        `json:"invocationId"`
	Status    string        `json:"status"`
	Output    jsonv2.Value  `json:"output"`
	ErrorText string        `json:"errorText"`
	Exception *remoteObject `json:"exception"`
}

func (c *Context) onToolResponded(s *session, event respondedEvent) {
	call := c.callByID(event.ID)
	switch {
	case call == nil || call.answer != nil:
	case event.Status == "Completed":
		call.completed(event.Output)
	case event.Status != "Error":
		call.finish(Answer{Ending: NoAnswer, Message: "the call was cancelled"})
	case event.Exception == nil && strings.Contains(event.ErrorText, "cross-origin navigation"):
		// This is the stand-in response when the new document is another origin's.
		if call.heldBack = true; call.left != nil {
			call.finishByLeaving(value.Value{})
		}
	case event.Exception != nil && event.Exception.ID != "" && event.Exception.Subtype != "error":
		go call.finishWithThrown(s, *event.Exception)
	case event.Exception != nil:
		call.finish(Answer{Ending: Threw, Message: event.Exception.text()})
	case call.tool.Form && refusedArguments(event.ErrorText):
		call.finish(Answer{Ending: Refused, Message: tidy(event.ErrorText)})
	default:
		call.finish(Answer{Ending: Threw, Message: cmp.Or(tidy(event.ErrorText), "the tool failed without saying why")})
	}
}

// finishWithThrown ends a call that threw an object other than an Error, of which the event has only the class.
func (i *Invocation) finishWithThrown(s *session, thrown remoteObject) {
	ctx, cancel := context.WithTimeout(context.Background(), settleLimit)
	defer cancel()
	// An object that cannot be read keeps what the event says of it.
	read, _ := callOn(ctx, s, thrown.ID, "function () {"+joinScripts("thrown")+"return describeThrown(this)}")
	i.context.update(func() {
		i.finish(Answer{Ending: Threw, Message: cmp.Or(escape.ClipBytes(read.Str(), maxText), thrown.text())})
	})
}
