package browser

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/target"

	"crosscheck/runner/network"
	"crosscheck/scenarios/login"
	"crosscheck/witness/mask"
	"crosscheck/witness/problem"
)

var errClosed = errors.New("the browser session is closed")

// ContextOptions configure a Context.
type ContextOptions struct {
	// UseProfile takes the profile's own context, with its logins, in place of a fresh isolated one.
	UseProfile       bool
	Timezone, Locale string
	// Bounds limit what the Context can reach, from its first request on. Site is the origin that it is opened for.
	Bounds network.Bounds
	Site   string
	// Login has the headers, password and certificates for the site. Its saved state is for LoadState.
	Login login.Login
	// Masker is told of the secrets that the page sends, stores and holds, and knows what a screenshot must cover.
	Masker *mask.Masker
	// Forkable says that a Snapshot may be taken long after the page has loaded, so what it receives is copied at once.
	Forkable bool
	// OnEvent is called in order from one goroutine of the Context's own, and may use the Context.
	OnEvent func(Event)
}

// Context is one main tab, with its frames, popups and workers, and their cookies and storage.
type Context struct {
	browser *Browser
	opts    ContextOptions
	// id is empty for the profile's own context.
	id   cdp.BrowserContextID
	main *session
	// guard is nil for a Context with no bounds, and for the profile's own, which can have no proxy.
	guard *network.Guard

	inbox      *queue[delivery]
	inboxBytes atomic.Int64
	flooded    atomic.Bool
	events     *queue[Event]
	// toolNews is set while a ToolsChanged is queued.
	toolNews atomic.Bool
	disposal sync.Once
	// peeking lets one observer call a tool at a time.
	peeking sync.Mutex

	mu sync.Mutex
	// changed, if not nil, is closed at the next change to what mu guards.
	changed  chan struct{}
	err      error
	sessions map[target.SessionID]*session
	frames   map[cdp.FrameID]*frame
	// unpaused are the service workers that a connected browser has announced, and no page has paused yet.
	unpaused []target.ID
	// listing caches the tools; it is nil when they have changed.
	listing []Tool
	calls   []*Invocation
	// marked is the call that the page's changes are put down to.
	marked   *Invocation
	lookedAt time.Time
	// changes counts the events that may outdate a reading. settledLook is the Look that a call has made while settling.
	changes     uint64
	heading     reusable[heading]
	cookies     reusable[[]*http.Cookie]
	settledLook reusable[*Invocation]
	outline     outline
	// writesStarted counts the calls' write requests, and reachedServer is when a call that is no longer followed last
	// sent any request.
	writesStarted int
	reachedServer time.Time
	loads         map[string]load
	// sockets has the address of each open WebSocket.
	sockets map[string]string
	// unfinished has the id of each open request, whoever has sent it, and whether it is an event stream.
	unfinished    map[string]bool
	pushedAt      time.Time
	expectsNoPush bool
	// told are the events that are sent only once.
	told []Event
	// ownIDs are our invocations that the browser has yet to announce.
	ownIDs    []string
	requests  map[string]*request
	stored    storageMirror
	dialogs   map[*session]*dialog
	reads     readCount
	earlyNews []blockedNews
	stops     []network.Stop
	// ownRequests are the open requests to the policy's Own origins. It is nil with no policy, and once sealed.
	ownRequests map[string]bool
	// ownWrites has, by its id, the kind of each open write that is the page's own.
	ownWrites map[string]string
	// askedFor has the origins that Navigate has been given.
	askedFor map[string]bool
	// blockedPage is the address that the main tab was last kept from.
	blockedPage string
	// received is what the main tab's page has had from servers.
	received []*received
	// sealed says that the Context is a restored copy, which asks no server for a document. playback is nil once it is built.
	sealed   bool
	playback *playback
	// restoring is set while a stub stands in for the site.
	restoring bool
	// holds are by their calls' marks, which heldMarks has in order.
	holds         map[uint64]*Hold
	heldMarks     []uint64
	announced     []announced
	holdsMessages bool
	pausing       pausing
	login         loginState
}

// NewContext opens a blank tab in a context of its own.
func (b *Browser) NewContext(ctx context.Context, opts ContextOptions) (*Context, error) {
	if opts.Masker == nil {
		opts.Masker = mask.New()
	}
	c := &Context{
		browser: b, opts: opts,
		inbox: newQueue[delivery](), events: newQueue[Event](),
		sessions: map[target.SessionID]*session{}, frames: map[cdp.FrameID]*frame{},
		requests: map[string]*request{}, holds: map[uint64]*Hold{}, dialogs: map[*session]*dialog{},
		loads: map[string]load{}, sockets: map[string]string{}, ownWrites: map[string]string{}, askedFor: map[string]bool{},
		unfinished: map[string]bool{},
	}
	go c.applyMessages()
	go c.deliverEvents()
	if err := c.open(ctx); err != nil {
		_ = c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Context) open(ctx context.Context) error {
	root := c.browser.conn.root
	settings, err := c.isolate()
	if err != nil {
		return err
	}
	if !c.opts.UseProfile {
		made, err := command(ctx, root, target.CreateBrowserContext, settings)
		if err != nil {
			return fmt.Errorf("open a browser context: %w", err)
		}
		c.id = made.BrowserContextID
	}
	if !c.borrowed() {
		post(root, cdpbrowser.SetDownloadBehavior,
			cdpbrowser.SetDownloadBehaviorParams{Behavior: "deny", BrowserContextID: c.id})
	}
	tab, err := command(ctx, root, target.CreateTarget, target.CreateTargetParams{URL: "about:blank", BrowserContextID: c.id})
	if err != nil {
		return fmt.Errorf("open a tab: %w", err)
	}
	if err := c.attachNewTab(ctx, tab.TargetID); err != nil {
		return err
	}
	id, attached := c.browser.claim(c, tab.TargetID)
	if !attached {
		return problem.New(errors.New("the browser did not attach to its new tab"), installHint)
	}
	if err := c.browser.askDomain(ctx, id); err != nil {
		return fmt.Errorf("open a tab: %w", err)
	}
	c.update(func() { c.main = c.adopt(nil, id, tab.TargetID, false) })
	if zone := c.opts.Timezone; zone != "" {
		_, err := command(ctx, c.main, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: zone})
		if err != nil {
			return problem.New(fmt.Errorf("cannot set the timezone %q: %w", zone, err),
				"use an IANA name such as America/Los_Angeles")
		}
	}
	if locale := c.opts.Locale; locale != "" {
		_, err := command(ctx, c.main, emulation.SetLocaleOverride, emulation.SetLocaleOverrideParams{Locale: locale})
		if err != nil {
			return problem.New(fmt.Errorf("cannot set the locale %q: %w", locale, err),
				"use a language tag such as en-US")
		}
	}
	return barrier(ctx, c.main)
}

// UserAgent returns the User-Agent header that the Context sends.
func (c *Context) UserAgent() string { return c.browser.userAgent }

// Err is not nil once the Context has crashed or been closed.
func (c *Context) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.err
}

// Crashed reports whether the Context has ended other than by Close.
func (c *Context) Crashed() bool {
	err := c.Err()
	return err != nil && !errors.Is(err, errClosed)
}

// Close closes the Context's tabs and, unless it is the profile's, drops its cookies and storage.
func (c *Context) Close() error {
	c.end(errClosed, false)
	c.disposal.Do(c.dispose)
	return nil
}

func (c *Context) crash(why error) {
	c.end(why, true)
	c.disposal.Do(c.dispose)
}

func (c *Context) end(why error, announce bool) { c.update(func() { c.endLocked(why, announce) }) }

func (c *Context) endLocked(why error, announce bool) {
	if c.err != nil {
		return
	}
	c.err = why
	for _, s := range c.sessions {
		s.end(why)
	}
	for _, call := range c.calls {
		call.freezeTools()
		call.finish(Answer{Ending: NoAnswer, Message: why.Error()})
	}
	for tab := range c.dialogs {
		c.closeDialog(tab, false)
	}
	c.listing = nil
	if announce {
		c.events.push(Crashed{Reason: why.Error()})
	}
	c.events.close()
	c.inbox.close()
}

// dispose frees what the browser holds for a Context that has ended, and whose sessions so no longer change.
func (c *Context) dispose() {
	c.browser.forget(c)
	defer c.closeGuard()
	ctx, cancel := context.WithTimeout(context.Background(), closeLimit)
	defer cancel()
	// These fail only when there is nothing left to free.
	root := c.browser.conn.root
	if c.id != "" {
		_, _ = command(ctx, root, target.DisposeBrowserContext, target.DisposeBrowserContextParams{BrowserContextID: c.id})
		return
	}
	for _, s := range c.sessions {
		if s.tab == s && !s.worker {
			_, _ = command(ctx, root, target.CloseTarget, target.CloseTargetParams{TargetID: s.target})
		}
	}
}

// update changes the Context's state and wakes all that wait on it.
func (c *Context) update(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
	if c.changed != nil {
		close(c.changed)
		c.changed = nil
	}
}

func (c *Context) updateAfter(delay time.Duration, change func()) {
	time.AfterFunc(delay, func() { c.update(change) })
}

// await waits until holds, which runs under the lock, is true. It fails when ctx or the Context ends first.
func (c *Context) await(ctx context.Context, holds func() bool) error {
	for {
		c.mu.Lock()
		held, err := holds(), c.err
		if c.changed == nil {
			c.changed = make(chan struct{})
		}
		changed := c.changed
		c.mu.Unlock()
		if held {
			return nil
		}
		if err != nil {
			return err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
