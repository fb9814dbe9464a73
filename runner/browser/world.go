package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"crosscheck/runner/engine/wake"
	"crosscheck/witness/escape"
	"crosscheck/witness/value"
)

const (
	worldName = "crosscheck"
	readLimit = 30 * time.Second
	readTries = 5
)

var errBlocked = errors.New("the page is waiting for an answer to its dialog")

// world is our own JavaScript world in a document. It shares the DOM with the page, and nothing else.
type world struct {
	id runtime.ExecutionContextID
	// unique, unlike id, is never used again by the next document.
	unique  string
	session *session
	doc     *document
}

type worldEvent struct {
	Context struct {
		ID     runtime.ExecutionContextID `json:"id"`
		Unique string                     `json:"uniqueId"`
		Name   string                     `json:"name"`
		Aux    struct {
			FrameID cdp.FrameID `json:"frameId"`
			Page    bool        `json:"isDefault"`
		} `json:"auxData"`
	} `json:"context"`
}

func (c *Context) onWorldCreated(s *session, event worldEvent) {
	made := event.Context
	switch f := c.frames[made.Aux.FrameID]; {
	case f == nil:
	case made.Aux.Page:
		f.pageWorld = world{id: made.ID, unique: made.Unique, session: s}
	case made.Name == worldName:
		f.doc.world = world{made.ID, made.Unique, s, f.doc}
	}
}

// awaitSteady waits until f's document can be read, and returns what there is of its world.
func (c *Context) awaitSteady(ctx context.Context, f *frame) (in world, err error) {
	blocked := false
	err = c.await(ctx, func() bool {
		in, blocked = f.ourWorld(), c.blocked(f.session.tab)
		return c.err == nil && (blocked || f.steady())
	})
	if err == nil && blocked {
		err = errBlocked
	}
	return in, err
}

func (c *Context) worldOf(ctx context.Context, f *frame) (world, error) {
	in, err := c.awaitSteady(ctx, f)
	if err != nil {
		return in, err
	}
	return c.createWorld(ctx, f, in)
}

// worldAsItIs returns our world in f's present document, which may still be loading.
func (c *Context) worldAsItIs(ctx context.Context, f *frame) (in world, err error) {
	c.update(func() { in = f.ourWorld() })
	return c.createWorld(ctx, f, in)
}

// ourWorld returns what there is of our world in f's document.
func (f *frame) ourWorld() world {
	in := f.doc.world
	in.session, in.doc = f.session, f.doc
	return in
}

// createWorld completes in, unless its document has our world already.
func (c *Context) createWorld(ctx context.Context, f *frame, in world) (world, error) {
	if in.unique != "" {
		return in, nil
	}
	_, err := command(ctx, in.session, page.CreateIsolatedWorld,
		page.CreateIsolatedWorldParams{FrameID: f.id, WorldName: worldName})
	if err != nil {
		return in, err
	}
	if c.update(func() { in = in.doc.world }); in.unique == "" {
		return in, &refusal{message: "the page navigated while it was being read"}
	}
	return in, nil
}

func (c *Context) topFrame() (f *frame) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.top()
}

// read calls a function in our own world of the main tab, and tries again if a navigation gets in the way.
func (c *Context) read(ctx context.Context, function string,
	args ...value.Value) (result value.Value, doc *document, err error) {
	ctx, cancel := context.WithTimeout(ctx, readLimit)
	defer cancel()
	expression := fmt.Sprintf("(%s)(...%s)", function, value.ListOf(args...))
	for range readTries {
		var in world
		if in, err = c.worldOf(ctx, c.topFrame()); err == nil {
			result, err = evaluate(ctx, in.session, runtime.EvaluateParams{Expression: expression, UniqueContextID: in.unique})
		}
		if _, refused := errors.AsType[*refusal](err); !refused {
			return result, in.doc, err
		}
		if !wake.Sleep(ctx, chainGrace) {
			return result, nil, ctx.Err()
		}
	}
	return result, nil, err
}

func evaluate(ctx context.Context, s *session, params runtime.EvaluateParams) (value.Value, error) {
	params.ReturnByValue, params.AwaitPromise = new(true), new(true)
	result, err := command(ctx, s, returning[evaluation](runtime.Evaluate), params)
	if err != nil {
		return value.Value{}, err
	}
	return result.value()
}

type evaluation struct {
	Result    remoteObject `json:"result"`
	Exception *exception   `json:"exceptionDetails"`
}

func (e evaluation) value() (value.Value, error) {
	switch result := e.Result; {
	case e.Exception != nil:
		return value.Value{}, e.Exception
	case len(result.Value) > maxReplyBytes:
		return value.Value{}, fmt.Errorf("the result is larger than %d MB", maxReplyBytes>>20)
	case len(result.Value) > 0:
		return value.Parse(result.Value)
	case result.Unserializable == "":
		return value.Value{}, nil
	}
	// A BigInt and -0 are numbers that JSON can hold; NaN and Infinity are not.
	if number, ok := value.Num(strings.TrimSuffix(e.Result.Unserializable, "n")); ok {
		return number, nil
	}
	return value.Value{}, fmt.Errorf("the result is %s, which is not JSON", e.Result.Unserializable)
}

type exception struct {
	Text   string                     `json:"text"`
	Thrown *remoteObject              `json:"exception"`
	Stack  *stack                     `json:"stackTrace"`
	World  runtime.ExecutionContextID `json:"executionContextId"`
}

func (e *exception) Error() string {
	if e.Thrown == nil {
		return escape.ClipBytes(e.Text, maxText)
	}
	return e.Thrown.text()
}

type remoteObject struct {
	ID             string       `json:"objectId"`
	Type           string       `json:"type"`
	Value          jsonv2.Value `json:"value"`
	Unserializable string       `json:"unserializableValue"`
	Description    string       `json:"description"`
	Subtype        string       `json:"subtype"`
	// Preview has the first few members of an object.
	Preview struct {
		Properties []struct {
			Name  string `json:"name"`
			Value string `json:"value"`
		} `json:"properties"`
	} `json:"preview"`
}

// text describes the object in a line or so, without an error's stack.
func (o remoteObject) text() string {
	if plain, err := value.Parse(o.Value); err == nil {
		return escape.ClipBytes(plain.Plain(), maxText)
	}
	if members := o.Preview.Properties; len(members) > 0 && o.Subtype == "" {
		parts := make([]string, len(members))
		for n, member := range members {
			parts[n] = member.Name + ": " + member.Value
		}
		return escape.ClipBytes("{"+strings.Join(parts, ", ")+"}", maxText)
	}
	message, _, _ := strings.Cut(o.Description, "\n    at ")
	return escape.ClipBytes(cmp.Or(message, o.Type), maxText)
}
