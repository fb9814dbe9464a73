// Package browser drives Chromium: it lists and calls a page's WebMCP tools, records what each call did, and reads the
// page's state past the page's own scripts.
//
// Call Launch, then Browser.NewContext for an isolated tab, and Context.Navigate. To make a call, use Context.WaitTool and
// Context.Invoke, then the Invocation's Wait and Settle, Context.Look, and the Invocation's Effects.
//
// One goroutine reads the pipe and queues each message for its Context. There, one goroutine applies the
// messages in order under the Context's lock, and everything else waits for a condition on that state.
package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/chromedp/cdproto"
	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/cdproto/webmcp"

	"crosscheck/runner/browser/remote"
	"crosscheck/witness"
	"crosscheck/witness/problem"
)

const (
	launchLimit = 45 * time.Second
	closeLimit  = 5 * time.Second
)

// Browser is one running Chromium. It is safe for concurrent use, as are its Contexts.
type Browser struct {
	// link is set for a browser that was already running, and process for any other.
	link               *remote.Link
	process            *process
	conn               *conn
	version, userAgent string
	keepsProfile       bool
	lacks              string
	// unconfined is why root's browser has no sandbox, and whyRoot why it runs as root.
	unconfined, whyRoot error
	// hasDomain says that the protocol has WebMCP. Only a tab can tell, so it is set before the first is followed.
	hasDomain, askedDomain bool
	askingDomain           sync.Mutex

	mu       sync.Mutex
	contexts map[*Context]bool
	// unclaimed holds the sessions of tabs that no Context has taken.
	unclaimed map[target.ID]target.SessionID
}

// Launch starts a browser, or connects to the one that opts names. ctx bounds only the launch.
func Launch(ctx context.Context, opts Options) (*Browser, error) {
	opts.Route = cmp.Or(opts.Route, witness.Route(os.Getenv("CROSSCHECK_ROUTE")))
	if opts.Route != "" && opts.Route != witness.RouteNative && opts.Route != witness.RouteShim {
		return nil, problem.New(fmt.Errorf("a browser cannot be started on the route %q", opts.Route),
			"set CROSSCHECK_ROUTE to native or shim, or leave it unset")
	}
	if opts.Connect != nil {
		return connect(ctx, opts)
	}
	b, err := launch(ctx, opts)
	if err != nil || b.lacks == "" {
		return b, err
	}
	_ = b.Close()
	if opts.Route == witness.RouteNative {
		return nil, problem.New(fmt.Errorf("the WebMCP of this browser (%s) %s", b.version, b.lacks),
			"unset CROSSCHECK_ROUTE, or "+installHint)
	}
	opts.Route = witness.RouteShim
	shimmed, err := launch(ctx, opts)
	if err == nil {
		shimmed.lacks = b.lacks
	}
	return shimmed, err
}

// launchAs starts a browser in one way. refused says that it did not start, or left at once.
func launchAs(ctx context.Context, path string, opts Options, as confinement) (b *Browser, refused bool, err error) {
	process, err := startProcess(path, opts, as)
	if err != nil {
		return nil, true, err
	}
	b = &Browser{
		process: process, conn: newConn(process.responses, process.commands), keepsProfile: opts.Profile != "",
		contexts: map[*Context]bool{}, unclaimed: map[target.ID]target.SessionID{},
	}
	go b.serve()
	ctx, cancel := context.WithTimeout(ctx, launchLimit)
	defer cancel()
	switch err = b.greet(ctx, opts.Route); {
	case err == nil:
		return b, false, nil
	case errors.Is(err, errBrowserGone):
		process.stop(time.Second)
		return nil, true, process.whyNoStart(opts)
	case errors.Is(err, context.DeadlineExceeded):
		err = problem.New(fmt.Errorf("%s did not answer as a Chromium browser in time", path), opts.hint())
	}
	process.stop(0)
	return nil, false, err
}

// identify asks the browser what it is. On the shim's route, whether it has WebMCP is never asked.
func (b *Browser) identify(ctx context.Context, route witness.Route) error {
	about, err := command(ctx, b.conn.root, cdpbrowser.GetVersion, cdp.Empty{})
	if err != nil {
		return err
	}
	b.version, b.userAgent = about.Product, about.UserAgent
	b.askedDomain = route == witness.RouteShim
	return nil
}

func (b *Browser) greet(ctx context.Context, route witness.Route) error {
	err := b.identify(ctx, route)
	if err != nil {
		return err
	}
	if _, err := command(ctx, b.conn.root, target.SetAutoAttach, autoAttach); err != nil || route == witness.RouteShim {
		return err
	}
	if b.lacks, err = b.findLack(ctx); err != nil || route != witness.RouteNative {
		return err
	}
	trial, err := b.NewContext(ctx, ContextOptions{})
	if err != nil {
		return err
	}
	defer trial.Close()
	if !b.hasDomain {
		return problem.New(fmt.Errorf("this browser (%s) has no WebMCP support", b.version),
			"unset CROSSCHECK_ROUTE, or "+installHint)
	}
	return nil
}

// askDomain sets hasDomain, unless that has been done, from a blank tab that nobody follows yet.
func (b *Browser) askDomain(ctx context.Context, tab target.SessionID) error {
	b.askingDomain.Lock()
	defer b.askingDomain.Unlock()
	if b.askedDomain {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, launchLimit)
	defer cancel()
	_, err := command(ctx, b.unfollowed(tab), webmcp.Enable, cdp.Empty{})
	// Any other refusal is about this tab, and says nothing of the browser.
	if refused, ok := errors.AsType[*refusal](err); err != nil && (!ok || refused.code != codeNoMethod) {
		return err
	}
	b.hasDomain, b.askedDomain = err == nil, true
	return nil
}

func (b *Browser) serve() {
	b.conn.read(b.onRootEvent)
	b.mu.Lock()
	for c := range b.contexts {
		go c.crash(errBrowserGone)
	}
	b.mu.Unlock()
	b.stop(closeLimit)
}

// onRootEvent passes the news of a tab or a shared worker to the Context that it belongs to.
func (b *Browser) onRootEvent(message *cdproto.Message) {
	event, err := decode[attachment](message.Params)
	if err != nil {
		return
	}
	var owner *Context
	switch message.Method {
	case "Target.targetCreated":
		owner = b.conn.ownerOf(event.belongsWith)
	case "Target.attachedToTarget":
		if owner = b.conn.ownerOf(event.belongsWith); owner == nil {
			post(&session{conn: b.conn, id: event.SessionID}, runtime.RunIfWaitingForDebugger, cdp.Empty{})
			b.mu.Lock()
			b.unclaimed[event.TargetInfo.TargetID] = event.SessionID
			b.mu.Unlock()
		}
	case "Target.detachedFromTarget":
		owner = b.conn.ownerOf(func(s *session) bool { return s.id == event.SessionID })
		b.mu.Lock()
		delete(b.unclaimed, event.TargetID)
		b.mu.Unlock()
	}
	if owner != nil {
		owner.receive(delivery{message: message})
	}
}

// claim registers c, and returns the session of the tab that was made for it.
func (b *Browser) claim(c *Context, tab target.ID) (target.SessionID, bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	id, attached := b.unclaimed[tab]
	delete(b.unclaimed, tab)
	b.contexts[c] = true
	return id, attached
}

func (b *Browser) forget(c *Context) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.contexts, c)
}

// Version returns the browser's product and version, as in "Chrome/156.0.8000.1".
func (b *Browser) Version() string { return b.version }

// Done is closed when the process, or the connection to it, has gone.
func (b *Browser) Done() <-chan struct{} {
	if b.connected() {
		return b.link.Done()
	}
	return b.process.gone
}

// Close ends the browser with all its Contexts, and removes its temporary files. A connected one loses only those Contexts.
func (b *Browser) Close() error {
	b.mu.Lock()
	contexts := b.contexts
	b.contexts = map[*Context]bool{}
	b.mu.Unlock()
	for c := range contexts {
		c.end(errClosed, false)
		c.closeGuard()
	}
	var grace time.Duration
	if b.keepsProfile {
		// Only an orderly exit writes the newest cookies to disk.
		post(b.conn.root, cdpbrowser.Close, cdp.Empty{})
		grace = closeLimit
	}
	b.stop(grace)
	return nil
}
