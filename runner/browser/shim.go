package browser

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"

	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/value"
)

// linkedDataScript reads what the browser's own WebMCP gives as the reply of a form that navigates.
const linkedDataScript = `[...document.querySelectorAll('script[type="application/ld+json"]')]
	.flatMap((script) => { try { return [JSON.parse(script.text)] } catch { return [] } })`

// shimRoute is the script inpage/shim.js in one document, whose world no later document shares.
type shimRoute struct{ in world }

func (r shimRoute) calling(method string, args ...string) runtime.EvaluateParams {
	texts := make([]value.Value, len(args))
	for n, arg := range args {
		texts[n] = value.Text(arg)
	}
	return runtime.EvaluateParams{
		Expression: fmt.Sprintf("%s.%s(...%s)", shimGlobal, method, value.ListOf(texts...)), UniqueContextID: r.in.unique,
	}
}

func (r shimRoute) invoke(ctx context.Context, s *session, tool *registration, args value.Value, accepted func(string)) error {
	id := rand.Text()
	// A page that lies here may have run the tool, but it can run its tools at any time.
	took := func(result evaluation) bool { return string(result.Result.Value) == "true" }
	result, err := commandThen(ctx, s, returning[evaluation](runtime.Evaluate), r.calling("invoke", id, tool.id, args.String()),
		func(result evaluation) {
			if took(result) {
				accepted(shimCallID(tool.doc, id))
			}
		})
	if err == nil && !took(result) {
		return ErrReplaced
	}
	return markUnsent(err)
}

// shimCallID puts the document in a call's id, so that what one document says never matches another's call.
func shimCallID(doc *document, id string) string { return fmt.Sprintf("shim%d/%s", doc.serial, id) }

func (r shimRoute) cancel(ctx context.Context, s *session, id string) error {
	_, inPage, _ := strings.Cut(id, "/")
	_, err := evaluate(ctx, s, r.calling("cancel", inPage))
	return err
}

func (r shimRoute) formNode(ctx context.Context, tool *registration) (cdp.BackendNodeID, error) {
	found, err := command(ctx, r.in.session, returning[evaluation](runtime.Evaluate), r.calling("form", tool.id))
	if err != nil {
		return 0, err
	}
	if found.Exception != nil || found.Result.ID == "" {
		return 0, errNoForm
	}
	node, err := describeNode(ctx, r.in.session, dom.DescribeNodeParams{ObjectID: runtime.RemoteObjectID(found.Result.ID)})
	return node.ID, err
}

// shimMessage is the first line of what the shim sends. The rest is a schema, arguments, a reply or an error.
type shimMessage struct {
	Kind        string    `json:"kind"`
	ID          string    `json:"id"`
	Name        string    `json:"name"`
	Description string    `json:"description"`
	Form        bool      `json:"form"`
	Hints       toolHints `json:"hints"`
}

// onShimTrace keeps the stack that the shim logs just before it announces a tool.
func (c *Context) onShimTrace(s *session, event consoleEvent) {
	if f := c.frameOfWorld(s, event.World); f != nil {
		f.doc.registering = event.Stack
	}
}

func (c *Context) onShimPayload(f *frame, payload string) {
	head, body, _ := strings.Cut(payload, "\n")
	message, err := decode[shimMessage]([]byte(head))
	if err != nil {
		return
	}
	id := shimCallID(f.doc, message.ID)
	switch message.Kind {
	case "added":
		c.onShimTool(f, message, body)
	case "removed":
		c.unregister(f, message.Name)
	case "invoked":
		if f.doc.permit == permitted && c.callByID(id) == nil {
			c.witnessCall(f, shimRoute{f.pageWorld}, id, message.Name, body)
		}
	default:
		if call := c.callByID(id); call != nil {
			call.shimEnded(message.Kind, body)
		}
	}
}

func (c *Context) onShimTool(f *frame, added shimMessage, schema string) {
	r := c.newRegistration(f, witness.Tool{
		Name: added.Name, Description: added.Description, Form: added.Form, Hints: witness.Hints(added.Hints),
		Route: witness.RouteShim,
	}, []byte(schema))
	stack := f.doc.registering
	if f.doc.registering = nil; r == nil {
		return
	}
	r.via, r.id = shimRoute{f.pageWorld}, added.ID
	r.registeredBy(stack)
	c.checkPermit(f)
	if f.doc.permit != barred {
		c.register(r)
	}
}

func (i *Invocation) shimEnded(kind, body string) {
	switch kind {
	case "replied":
		i.finish(readReply([]byte(body)))
	case "threw":
		i.finish(Answer{Ending: Threw, Message: escape.ClipBytes(body, maxText)})
	case "cancelled":
		i.finish(Answer{Ending: NoAnswer, Message: "the call was cancelled"})
	case "refused":
		// Refused says that nothing was submitted, which a script cannot be trusted to say of itself.
		if i.tool.Form && !i.submitted {
			i.finish(Answer{Ending: Refused, Message: tidy(body)})
		}
		i.finish(Answer{Ending: Threw, Message: tidy(body)})
	case "prevented":
		// The handler may have stopped the submission only to make its own.
		i.context.updateAfter(selfSubmitGrace, func() {
			if len(i.navigations) == 0 {
				i.finish(Answer{Ending: Threw, Message: tidy(body)})
			}
		})
	}
}

// finishWithLinkedData ends the call of a shim's form that has led to doc, in f.
func (i *Invocation) finishWithLinkedData(f *frame, doc *document) {
	ctx, cancel := context.WithTimeout(context.Background(), standInLimit)
	defer cancel()
	var found value.Value
	if in, err := i.context.worldOf(ctx, f); err == nil && in.doc == doc {
		found, _ = evaluate(ctx, in.session, runtime.EvaluateParams{Expression: linkedDataScript, UniqueContextID: in.unique})
	}
	i.context.update(func() { i.finishByLeaving(found) })
}
