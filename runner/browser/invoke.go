package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"

	"crosscheck/runner/engine/wake"
	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/reply"
	"crosscheck/witness/value"
)

const (
	// Past this many calls that nobody has released, the oldest stops collecting.
	maxCalls = 128
	// Every Context shares the pipe, so no command may come near what the browser can take in.
	maxArgumentBytes = 32 << 20
)

var (
	// ErrNotSent marks the failure of a call that certainly did not run.
	ErrNotSent = errors.New("the call was not sent")
	// ErrReplaced is the ErrNotSent of a tool whose Registration is no longer the page's.
	ErrReplaced = fmt.Errorf("%w: the page has replaced or removed the tool", ErrNotSent)
)

// Invocation is one call of a tool, and the record of what it did.
type Invocation struct {
	context *Context
	id      string
	serial  uint64
	// mark names the call to the scripts in the page. It is 0 for one whose changes to the page are not read.
	mark    uint64
	tool    *registration
	frame   *frame
	session *session
	byPage  bool
	// click marks the record of a Click or another act, which has no tool.
	click bool
	// hold is nil unless the call's writes are held.
	hold  *Hold
	began time.Time
	done  chan struct{}

	// The Context's lock guards the rest.
	answer *Answer
	// commits counts the documents committed in the tool's tab since the call began.
	commits int
	// left is the document that replaced the tool's own, or that its form was submitted to.
	left *document
	// heldBack is set once a response has been taken for the browser's stand-in.
	heldBack bool
	// formNode is a waiting form's element.
	formNode cdp.BackendNodeID
	// lastRead says that no other form's data has been read since this call's form's.
	lastRead bool
	// handedTo is the waiting call whose form a click submitted.
	handedTo             *Invocation
	submitted, announced bool
	settled, answered    bool
	navigations          []*frame
	effects              effects
	// storageNews is what the last Look that asked has heard of localStorage.
	storageNews value.Value
}

func (c *Context) newCall(tool *registration) *Invocation {
	return &Invocation{context: c, tool: tool, frame: tool.frame, session: tool.frame.session,
		began: time.Now(), done: make(chan struct{})}
}

func (i *Invocation) native() bool { return i.tool.via == nativeRoute{} }

// begin starts to collect a call's effects.
func (c *Context) begin(call *Invocation, id string) {
	call.id, call.serial = id, serials.Add(1)
	call.effects.toolsBefore = c.tools()
	for _, earlier := range c.calls {
		if earlier.settled {
			earlier.freezeTools()
		}
	}
	if len(c.calls) >= maxCalls {
		c.release(c.calls[max(0, slices.IndexFunc(c.calls, func(old *Invocation) bool { return old.byPage }))])
	}
	c.calls = append(c.calls, call)
}

// Invoke calls a tool, and returns once the browser has accepted the call. After an error that is not
// ErrNotSent, the tool may have run.
func (c *Context) Invoke(ctx context.Context, tool Tool, args value.Value) (*Invocation, error) {
	return c.invoke(ctx, tool, args, true, nil)
}

// Peek calls a tool for an observer and waits for its answer. What it does to the page is put down to no call.
// With decide, its writes are held as InvokeHeld's are.
func (c *Context) Peek(ctx context.Context, tool Tool, args value.Value, decide func(Write) bool) (Answer, error) {
	hold, err := c.newHold(ctx, tool, decide)
	if err != nil {
		return Answer{}, err
	}
	c.peeking.Lock()
	defer c.peeking.Unlock()
	c.tellWatchers(ctx, "peek(true)")
	defer c.tellWatchers(context.WithoutCancel(ctx), "peek(false)")
	call, err := c.invoke(ctx, tool, args, false, hold)
	if err != nil {
		return Answer{}, err
	}
	defer call.Release()
	defer call.AwaitHeld(ctx)
	defer func() {
		if hold != nil {
			call.catchUp(ctx) // a write that it did not wait for is its own too
		}
	}()
	return call.Wait(ctx)
}

// FollowAct starts the record of what is no call, such as a click, so that its work is waited for as a call's is.
func (c *Context) FollowAct(ctx context.Context) (act *Invocation) {
	c.update(func() {
		act = c.newCall(&registration{frame: c.top(), doc: c.top().doc})
		act.click, act.mark, act.tool.Origin = true, serials.Add(1), c.top().doc.origin
		act.finish(Answer{})
	})
	c.mark(ctx, act, false)
	c.update(func() { c.begin(act, "") })
	return act
}

// LookBack reads what a call of the page's own has done to the page since the last reading.
func (i *Invocation) LookBack(ctx context.Context) {
	i.context.update(func() { i.mark = serials.Add(1) })
	i.context.mark(ctx, i, true)
	i.context.Look(ctx)
	i.context.Unmark(ctx)
}

func (c *Context) invoke(ctx context.Context, tool Tool, args value.Value, watched bool, hold *Hold) (*Invocation, error) {
	args = args.Or(value.ObjectOf())
	if args.Kind() != value.Object {
		return nil, fmt.Errorf("%w: its arguments are a %s, not an object", ErrNotSent, args.Kind())
	}
	text := []byte(args.String())
	if len(text) > maxArgumentBytes {
		return nil, fmt.Errorf("%w: its arguments are larger than %d MB", ErrNotSent, maxArgumentBytes>>20)
	}
	if _, err := value.Parse(text); err != nil {
		return nil, fmt.Errorf("%w: its arguments are %w", ErrNotSent, err)
	}
	call, err := c.prepare(ctx, tool, watched, hold)
	if err != nil {
		if !errors.Is(err, ErrNotSent) {
			err = fmt.Errorf("%w: %w", ErrNotSent, err)
		}
		return nil, err
	}
	abandoned := false
	err = tool.at.via.invoke(ctx, call.session, tool.at, args, func(id string) {
		if call.native() {
			c.ownIDs = append(c.ownIDs, id)
		}
		if !abandoned {
			c.begin(call, id)
		}
	})
	if err != nil {
		c.update(func() {
			abandoned = true
			c.release(call)
		})
		return nil, err
	}
	return call, nil
}

func (c *Context) prepare(ctx context.Context, tool Tool, watched bool, hold *Hold) (*Invocation, error) {
	r := tool.at
	if r == nil || r.serial != tool.Registration {
		return nil, ErrReplaced
	}
	var formNode cdp.BackendNodeID
	if r.Form && !r.Hints.Autosubmit {
		// A form that has gone is reported below.
		formNode, _ = c.watchForm(ctx, r)
	}
	var call *Invocation
	c.update(func() { call = c.newCall(r) })
	if call.formNode = formNode; watched {
		call.mark = serials.Add(1)
	}
	if call.hold = hold; hold != nil {
		c.update(func() { c.keepHold(cmp.Or(call.mark, serials.Add(1)), hold) })
	}
	if watched && !c.markWithoutWaiting(ctx, call) {
		c.mark(ctx, call, false)
	}
	// A command sent during a navigation goes to the next document, which may have a tool of the same name.
	live := false
	err := c.await(ctx, func() bool {
		live = c.frames[r.frame.id] == r.frame && r.live()
		call.session, call.began = r.frame.session, time.Now()
		return c.err == nil && (!live || !r.frame.leaving())
	})
	switch {
	case err != nil:
		return nil, err
	case !live:
		return nil, ErrReplaced
	}
	return call, ctx.Err()
}

func (c *Context) takeOwnID(id string) bool {
	i := slices.Index(c.ownIDs, id)
	if i >= 0 {
		c.ownIDs = slices.Delete(c.ownIDs, i, i+1)
	}
	return i >= 0
}

// witnessCall follows a call that the page made.
func (c *Context) witnessCall(f *frame, via route, id, name, input string) {
	if !c.listening() {
		return
	}
	tool := Tool{Tool: witness.Tool{Name: escape.ClipBytes(name, maxText), Origin: f.doc.origin}}
	tool.at = &registration{Tool: tool.Tool, frame: f, doc: f.doc, via: via}
	for _, listed := range c.tools() {
		if listed.at.frame == f && listed.at.Name == name {
			tool = listed
		}
	}
	call := c.newCall(tool.at)
	call.byPage = true
	c.begin(call, id)
	c.events.push(PageCalled{Tool: tool.Tool, Arguments: value.ParseOrText(escape.ClipBytes(input, maxToolBytes)),
		Invocation: call})
}

func (c *Context) callByID(id string) *Invocation {
	for _, call := range c.calls {
		if call.id == id {
			return call
		}
	}
	return nil
}

// currentCall returns the call that what happens now is put down to, or nil.
func (c *Context) currentCall() *Invocation {
	for _, call := range slices.Backward(c.calls) {
		// A call of the page's own that has ended gives way to the one around it.
		if !call.byPage || call.answer == nil {
			if !call.settled {
				return call
			}
			break
		}
	}
	if len(c.calls) == 0 {
		return nil
	}
	return c.calls[len(c.calls)-1]
}

// Cancel asks the page to stop. The call then ends with NoAnswer, unless it had ended, and may have had effects.
func (i *Invocation) Cancel(ctx context.Context) error {
	if wake.Closed(i.done) {
		return nil
	}
	// A page that is blocked on a dialog would never hear of it.
	i.context.update(func() { i.context.declineDialog(i.session.tab) })
	ctx, cancel := context.WithTimeout(ctx, settleLimit)
	defer cancel()
	err := i.tool.via.cancel(ctx, i.session, i.id)
	i.context.update(func() {
		if i.answer != nil {
			err = nil
		}
		i.finish(Answer{Ending: NoAnswer, Message: "the call was cancelled"})
	})
	return err
}

// Release stops following the call. Effects keeps what was collected, and Wait all but a bulky reply.
func (i *Invocation) Release() {
	i.context.update(func() {
		if i.context.release(i); i.answer.Reply.Size() >= reply.Bulky {
			i.answer.Reply = value.Value{}
		}
	})
}

func (c *Context) release(call *Invocation) {
	call.freezeTools()
	call.finish(Answer{Ending: NoAnswer, Message: "the call is no longer followed"})
	if sent := call.effects.requests; len(sent) > 0 && call.mark != 0 {
		c.reachedServer = sent[len(sent)-1].began
	}
	c.calls = slices.DeleteFunc(c.calls, func(other *Invocation) bool { return other == call })
	for id, r := range c.requests {
		if r.call == call {
			delete(c.requests, id)
		}
	}
}
