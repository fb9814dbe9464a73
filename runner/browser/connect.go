package browser

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	cdpnetwork "github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"crosscheck/runner/browser/remote"
	"crosscheck/witness"
	"crosscheck/witness/problem"
)

// A connected browser is somebody else's. Its auto-attach would take and pause every tab of theirs, so new targets are
// only announced, and each one that is ours is attached to once it has started.

type discoverParams struct {
	Discover bool         `json:"discover"`
	Filter   []targetKind `json:"filter"`
}

type targetKind struct {
	Type    string `json:"type,omitempty"`
	Exclude bool   `json:"exclude,omitzero"`
}

type filteredAutoAttach struct {
	AutoAttach bool         `json:"autoAttach"`
	Wait       bool         `json:"waitForDebuggerOnStart"`
	Flatten    bool         `json:"flatten"`
	Filter     []targetKind `json:"filter"`
}

var (
	discoverTargets = cdp.Command[discoverParams, cdp.Empty]{Method: target.CommandSetDiscoverTargets}
	autoAttachSome  = cdp.Command[filteredAutoAttach, cdp.Empty]{Method: target.CommandSetAutoAttach}
	topTargets      = []targetKind{{Type: "page"}, {Type: "shared_worker"}, {Type: "service_worker"}}
)

// A page that comes back from the browser's cache has tools that no event announces.
const reloadCachedScript = `addEventListener('pageshow', (event) => { if (event.persisted) location.reload() }, true)`

const followedScript = `void globalThis[Symbol.for('crosscheck.followed')]?.()`

var deferPopupsScript = "(() => {'use strict';\n" + joinScripts("opener") + "deferPopups()})()\n//# sourceURL=" + inPageURL

// connect takes the browser that is running at opts.Connect.
func connect(ctx context.Context, opts Options) (*Browser, error) {
	link, err := remote.Dial(ctx, *opts.Connect)
	if err != nil {
		return nil, err
	}
	b := &Browser{link: link, conn: newConn(link.Responses, link.Commands),
		contexts: map[*Context]bool{}, unclaimed: map[target.ID]target.SessionID{}}
	go b.serve()
	ctx, cancel := context.WithTimeout(ctx, launchLimit)
	defer cancel()
	if err = b.greetConnected(ctx, opts.Route); err == nil {
		return b, nil
	}
	_ = b.Close()
	if problem.Hint(err) == "" {
		err = problem.New(fmt.Errorf("%s does not answer as a Chromium browser: %w", opts.Connect, err),
			"give --connect the address of a current Chrome or Chromium")
	}
	return nil, err
}

func (b *Browser) greetConnected(ctx context.Context, route witness.Route) error {
	err := b.identify(ctx, route)
	if err != nil {
		return err
	}
	if _, err = command(ctx, b.conn.root, discoverTargets, discoverParams{Discover: true, Filter: topTargets}); err != nil {
		return err
	}
	if route == witness.RouteShim || route == "" && b.knownComplete() {
		return nil
	}
	native, lacks, err := b.tryWebMCP(ctx)
	switch {
	case err != nil:
		return err
	case native && lacks == "":
		return nil
	case route == witness.RouteNative:
		return problem.New(fmt.Errorf("the WebMCP of this browser (%s) %s", b.version, cmp.Or(lacks, "is off")),
			"unset CROSSCHECK_ROUTE, or use a current browser with --enable-features="+webMCPFeatures)
	}
	// It cannot be started again without its WebMCP, so the shim takes that one's place in each page. One that is off
	// is no safer: a site's origin trial turns it on, untried.
	b.lacks, b.hasDomain, b.askedDomain = lacks, false, true
	return nil
}

func (b *Browser) connected() bool { return b.link != nil }

// stop ends the browser after grace, or disconnects from one that is not ours.
func (b *Browser) stop(grace time.Duration) {
	if b.connected() {
		b.link.Close()
		return
	}
	b.process.stop(grace)
}

// borrowed reports whether the Context is a connected browser's own, which the person's other tabs share.
func (c *Context) borrowed() bool { return c.browser.connected() && c.opts.UseProfile }

func attachTo(ctx context.Context, root *session, id target.ID) (target.SessionID, error) {
	attached, err := command(ctx, root, target.AttachToTarget, target.AttachToTargetParams{TargetID: id, Flatten: new(true)})
	return attached.SessionID, err
}

// attachNewTab attaches to the tab that was made for the Context, unless auto-attach has.
func (c *Context) attachNewTab(ctx context.Context, tab target.ID) error {
	if !c.browser.connected() {
		return nil
	}
	id, err := attachTo(ctx, c.browser.conn.root, tab)
	if err != nil {
		return fmt.Errorf("open a tab: %w", err)
	}
	return c.proveBounds(ctx, c.browser.unfollowed(id))
}

// unfollowed returns a session for commands to a tab that no Context follows yet.
func (b *Browser) unfollowed(id target.SessionID) *session {
	return &session{conn: b.conn, id: id, gone: b.conn.root.gone, why: errBrowserGone}
}

func (c *Context) onTargetCreated(_ *session, event attachment) {
	info := event.TargetInfo
	switch {
	case c.sessionOf(info.TargetID) != nil:
	case info.Type == "service_worker":
		// Its page's auto-attach comes next, and pauses it.
		c.unpaused = append(c.unpaused, info.TargetID)
	case c.checkpointed():
		c.endLocked(errOutOfBounds(info.Type), true)
		go c.disposal.Do(c.dispose)
	default:
		post(c.browser.conn.root, target.AttachToTarget,
			target.AttachToTargetParams{TargetID: info.TargetID, Flatten: new(true)})
	}
}

func (c *Context) sessionOf(id target.ID) *session {
	for _, s := range c.sessions {
		if s.target == id {
			return s
		}
	}
	return nil
}

// attachChildren has the frames and workers of s wait for us.
func (c *Context) attachChildren(s *session) {
	if !c.borrowed() {
		post(s, target.SetAutoAttach, autoAttach)
		return
	}
	// A service worker also serves the person's other tabs. Ours goes around it, so that its requests can be held.
	post(s, autoAttachSome, filteredAutoAttach{AutoAttach: true, Wait: true, Flatten: true,
		Filter: []targetKind{{Type: "iframe"}, {Type: "worker"}}})
	post(s, cdpnetwork.SetBypassServiceWorker, cdpnetwork.SetBypassServiceWorkerParams{Bypass: true})
}

// standInForFlags does for a target of a connected browser what flags do for all of a launched one.
func (c *Context) standInForFlags(s *session) {
	if !c.browser.connected() {
		return
	}
	if !s.worker {
		post(s, page.SetPrerenderingAllowed, page.SetPrerenderingAllowedParams{IsAllowed: false})
		runFirst(s, reloadCachedScript)
		runFirst(s, deferPopupsScript)
	}
	if c.checkpointed() {
		// A page then does without, as it must in other browsers.
		runFirst(s, "delete globalThis.SharedWorker; delete globalThis.RTCPeerConnection; "+
			"delete globalThis.webkitRTCPeerConnection")
	}
}

// resumeServiceWorker lets a service worker run that waits on a page's session. In a connected browser it first
// gets the session of its own that outlasts the page.
func (c *Context) resumeServiceWorker(s *session) {
	resume := func() { post(s, runtime.RunIfWaitingForDebugger, cdp.Empty{}) }
	if !c.browser.connected() || s.parent == nil {
		resume()
		return
	}
	c.unpaused = slices.DeleteFunc(c.unpaused, func(id target.ID) bool { return id == s.target })
	for _, other := range c.sessions {
		if other.target == s.target && other.isServiceWorker() {
			resume()
			return
		}
	}
	go func() {
		_, _ = attachTo(context.Background(), c.orderedRoot(), s.target) // it fails only if the worker has gone
		resume()
	}()
}

// orderedRoot is the browser's own session, with responses that queue behind the Context's events.
func (c *Context) orderedRoot() *session {
	return &session{conn: c.browser.conn, owner: c, gone: c.main.gone, why: errClosed}
}

// catchUp lets a popup go on that inpage/opener.js kept blank. Any other may have loaded a document already.
func (c *Context) catchUp(popup *session) {
	type tree struct {
		Root navigatedEvent `json:"frameTree"`
	}
	if !c.browser.connected() {
		return
	}
	post(popup, runtime.Evaluate, runtime.EvaluateParams{Expression: followedScript})
	go commandThen(context.Background(), popup, returning[tree](page.GetFrameTree), cdp.Empty{}, func(found tree) { //nolint:errcheck // it may have closed
		if f, at := c.frames[found.Root.Frame.ID], found.Root.Frame; f != nil && f.doc.loader == "" &&
			strings.HasPrefix(at.URL, "http") {
			f.requested, f.doc.loader, f.doc.url, f.doc.origin = 0, at.LoaderID, at.URL, at.Origin
			c.toolsChanged()
		}
	})
}

// keepsCookie reports whether a cookie is the Context's concern. Of a person's own, only those of the site are.
func (c *Context) keepsCookie(domain string) bool {
	if !c.borrowed() {
		return true
	}
	var showing string
	c.update(func() { showing = c.top().doc.url })
	site := siteOf("http://" + strings.TrimPrefix(domain, "."))
	return site == siteOf(c.opts.Site) || site == siteOf(showing)
}
