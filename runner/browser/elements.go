package browser

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"slices"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"

	"crosscheck/witness/escape"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

var (
	//go:embed inpage/find.js
	findJS string
	//go:embed inpage/elements.js
	elementsJS string

	elementReader = "(" + elementsJS + ")(" + findJS + ")"
)

// Query says which elements to read, and what of them.
type Query struct {
	Selector string `json:"selector"`
	// Attr is read in place of the text, from all the matches that have it, rendered or not.
	Attr string `json:"attr"`
	// Hidden reads what is not rendered too.
	Hidden bool `json:"hidden"`
	// First stops at the first element that gives a value.
	First bool `json:"first"`
	// Marks asks how each element's language writes numbers.
	Marks bool `json:"marks"`
	// ToolOrigins are the origins that have registered tools.
	ToolOrigins []string `json:"-"`
}

// Element is what was read from one match.
type Element struct {
	// Value is its trimmed text, its value if it is a control, or whether it is checked.
	Value value.Value `json:"value"`
	// Plain marks a value that is meant for programs, such as an attribute or that of a number field.
	Plain bool `json:"plain"`
	// Always marks a value that is read whether or not it is rendered.
	Always bool `json:"always"`
	// Decimal and Group are the marks in its language's numbers. They are empty where the page names no language.
	Decimal string `json:"decimal"`
	Group   string `json:"group"`
}

// Found is a query's result.
type Found struct {
	Elements []Element `json:"elements"`
	// Matched says that the selector has matches, though they may all be hidden or lack the attribute.
	Matched bool `json:"matched"`
	// Meant is a class or id on the page that a selector with no match seems to misspell.
	Meant string `json:"meant"`
}

func badSelector(selector string) error {
	return problem.New(fmt.Errorf("%q is not a valid selector", selector),
		`write a CSS selector, such as "#total" or "input[name=email]"`)
}

// Elements reads a selector's matches in the main tab, then in the frames and popups that are in sight.
func (c *Context) Elements(ctx context.Context, query Query) (all Found, err error) {
	err = c.eachDocument(ctx, query.ToolOrigins, func(ctx context.Context, f *frame, in world) (bool, error) {
		found, err := readElements(ctx, in, query)
		if err != nil {
			return false, err
		}
		if len(found.Elements) > 0 && !query.Hidden {
			shown, err := c.isShown(ctx, f)
			if err != nil {
				return false, err
			}
			found.Elements = slices.DeleteFunc(found.Elements, func(e Element) bool { return !shown && !e.Always })
		}
		all = Found{append(all.Elements, found.Elements...), all.Matched || found.Matched,
			cmp.Or(all.Meant, escape.ClipBytes(found.Meant, 200))}
		return query.First && len(all.Elements) > 0, nil
	})
	return all, err
}

func readElements(ctx context.Context, in world, query Query) (Found, error) {
	// A page that keeps making new hosts is read with those that are known by then.
	const mostRounds = 8
	asked, err := value.From(query)
	if err != nil {
		return Found{}, err
	}
	for round := 1; ; round++ {
		result, err := in.evaluate(ctx, fmt.Sprintf("%s.read(%s, %t)", elementReader, asked, round == mostRounds))
		switch {
		case err != nil:
			return Found{}, err
		case result.Get("invalid").IsTrue():
			return Found{}, badSelector(query.Selector)
		case !result.Get("hosts").IsTrue():
			return decode[Found]([]byte(result.String()))
		}
		if err := openClosedRoots(ctx, in); err != nil {
			return Found{}, err
		}
	}
}

// hostList is a list of elements as the protocol's deep serialization gives it.
type hostList struct {
	Result struct {
		ID   runtime.RemoteObjectID `json:"objectId"`
		Deep struct {
			Hosts []struct {
				Value struct {
					Root *struct {
						Value struct {
							Node cdp.BackendNodeID `json:"backendNodeId"`
						} `json:"value"`
					} `json:"shadowRoot"`
				} `json:"value"`
			} `json:"value"`
		} `json:"deepSerializedValue"`
	} `json:"result"`
}

// openClosedRoots hands our world the closed shadow roots of the elements that may have one.
func openClosedRoots(ctx context.Context, in world) error {
	list, err := command(ctx, in.session, returning[hostList](runtime.Evaluate), runtime.EvaluateParams{
		Expression: elementReader + ".hosts()", UniqueContextID: in.unique,
		SerializationOptions: &runtime.SerializationOptions{Serialization: "deep"},
	})
	if err != nil {
		return err
	}
	post(in.session, runtime.ReleaseObject, runtime.ReleaseObjectParams{ObjectID: list.Result.ID})
	for _, host := range list.Result.Deep.Hosts {
		if root := host.Value.Root; root != nil {
			const keep = `function() { (globalThis.closedRoots ??= new WeakMap()).set(this.host, this) }`
			if _, err := in.callOn(ctx, root.Value.Node, keep); err != nil {
				return err
			}
		}
	}
	return nil
}

// isShown reports whether a frame, and each frame around it, is rendered.
func (c *Context) isShown(ctx context.Context, f *frame) (bool, error) {
	var parent *frame
	if c.update(func() { parent = f.parent }); parent == nil {
		return true, nil
	}
	in, err := c.worldAsItIs(ctx, parent)
	if err != nil {
		return false, err
	}
	owner, err := command(ctx, in.session, dom.GetFrameOwner, dom.GetFrameOwnerParams{FrameID: f.id})
	if err != nil {
		return false, err
	}
	shown, err := in.callOn(ctx, owner.BackendNodeID, "function() { return "+elementReader+".showsFrame(this) }")
	if err != nil || !shown.IsTrue() {
		return false, err
	}
	return c.isShown(ctx, parent)
}

func (in world) evaluate(ctx context.Context, expression string) (value.Value, error) {
	return evaluate(ctx, in.session, runtime.EvaluateParams{Expression: expression, UniqueContextID: in.unique})
}

// callOn calls a function with a node as its this.
func (in world) callOn(ctx context.Context, node cdp.BackendNodeID, function string) (value.Value, error) {
	resolved, err := command(ctx, in.session, returning[struct {
		Object remoteObject `json:"object"`
	}](dom.ResolveNode), dom.ResolveNodeParams{BackendNodeID: node, ExecutionContextID: in.id})
	if err != nil {
		return value.Value{}, err
	}
	object := runtime.RemoteObjectID(resolved.Object.ID)
	defer post(in.session, runtime.ReleaseObject, runtime.ReleaseObjectParams{ObjectID: object})
	result, err := command(ctx, in.session, returning[evaluation](runtime.CallFunctionOn),
		runtime.CallFunctionOnParams{FunctionDeclaration: function, ObjectID: object, ReturnByValue: new(true)})
	if err != nil {
		return value.Value{}, err
	}
	return result.value()
}
