package browser

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/chromedp/cdproto/target"

	"crosscheck/runner/engine/wake"
	"crosscheck/runner/network"
)

const (
	sealLimit = 3 * time.Second
	// A page that has started no read for this long has loaded.
	sealQuiet = 100 * time.Millisecond
)

var (
	errProfilePolicy = errors.New("the profile's own context cannot have a network policy")
	errNoPolicy      = errors.New("a context with no network policy cannot be sealed, so it was closed")
)

// readCount counts the reads that the guard makes for the browser. A stream does not stay open.
type readCount struct{ started, open int }

// isolate starts the guard that the options ask for, and returns the settings that put a context behind it.
func (c *Context) isolate() (settings target.CreateBrowserContextParams, err error) {
	isolated := c.opts.Bounds.Isolation() != nil
	settings.DisposeOnDetach = new(c.browser.connected())
	switch {
	case c.opts.UseProfile && isolated:
		return settings, errProfilePolicy
	case c.opts.Bounds.Open():
		return settings, nil
	case c.borrowed():
		return settings, errBorrowedBounds
	case c.opts.UseProfile:
		// It can have no proxy, so its sockets open, and their messages are stopped.
		c.update(c.holdMessages)
		return settings, nil
	}
	if c.guard, err = network.Start(c.opts.Bounds, c.opts.Site); err != nil {
		return settings, err
	}
	c.guard.UseLogin(c.opts.Login)
	if isolated {
		c.update(func() { c.ownRequests = map[string]bool{} })
	}
	settings.ProxyServer, settings.ProxyBypassList = c.guard.Proxy()
	if c.checkpointed() {
		settings.ProxyServer, settings.ProxyBypassList, err = c.guard.Checkpoint(c.allFollowed)
	}
	return settings, err
}

func (c *Context) closeGuard() {
	if c.guard != nil {
		c.guard.Close()
	}
}

// noteOwnRequest follows what a loading twin asks of its own origins, since the answer may lead it to read from others.
func (c *Context) noteOwnRequest(event requestEvent) {
	if c.ownRequests == nil || !slices.Contains([]string{"Fetch", "XHR", "Script"}, event.Type) ||
		c.routeOf(event.Request.Method, event.Request.URL) != network.Direct {
		return
	}
	c.ownRequests[event.ID] = true
}

// Seal waits until the loading page's reads have ended, for three seconds at most and streams aside. Then it cuts
// those that are left, and nothing more leaves but to the policy's Own origins. It seals even if ctx has ended.
// A Context with no policy cannot be sealed, and is ended instead.
func (c *Context) Seal(ctx context.Context) {
	if c.opts.Bounds.Isolation() == nil {
		c.crash(errNoPolicy)
		return
	}
	defer c.guard.Seal()
	defer c.update(func() { c.ownRequests = nil })
	ctx, cancel := context.WithTimeout(ctx, sealLimit)
	defer cancel()
	for quiet := false; !quiet; {
		var before readCount
		asked := false
		if c.await(ctx, func() bool {
			before, asked = c.reads, asked || len(c.ownRequests) > 0
			return before.open+len(c.ownRequests) == 0 && c.top().steady()
		}) != nil {
			return
		}
		// A busy page has yet to act on what it has read. These fail only when the next round does.
		_ = barrier(ctx, c.main)
		// A twin that has needed nothing from elsewhere, and was waiting for nothing, has no chain of reads to wait for.
		if before.started > 0 || asked {
			wake.Sleep(ctx, sealQuiet)
			_ = barrier(ctx, c.main)
		}
		c.update(func() { quiet = c.reads == before && len(c.ownRequests) == 0 })
	}
}
