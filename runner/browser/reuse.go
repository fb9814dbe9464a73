package browser

import (
	"context"
	"net/http"
	"time"

	"github.com/chromedp/cdproto"
)

// This file says when an earlier reading still stands. The browser and inpage/watch.js report changes as events, and a
// reading is reused only if no such event has come since it was asked for.

// Some cookies change with no event: one may expire, or come with a request of the browser's own.
const cookieReuseLimit = time.Second

// reusable is a reading with the count of reported changes at the time that it was asked for.
type reusable[T any] struct {
	reading T
	changes uint64
	at      time.Time
}

func newReusable[T any](c *Context) reusable[T] {
	return reusable[T]{changes: c.changes, at: time.Now()}
}

func (r reusable[T]) stands(c *Context) bool { return r.changes == c.changes && !r.at.IsZero() }

// heading is a document's address and title.
type heading struct {
	URL   string `json:"url"`
	Title string `json:"title"`
}

// reportsChange reports whether an event may outdate a reading. Storage is followed by its events alone, and what a
// call does is reported by others.
func reportsChange(method cdproto.MethodType) bool {
	return method.Domain() != "DOMStorage" && method != "WebMCP.toolInvoked" && method != "WebMCP.toolResponded"
}

// ReadAfresh makes the next readings ask the browser, whatever it has reported.
func (c *Context) ReadAfresh() { c.update(func() { c.changes++ }) }

// isQuiet reports whether the page is one target that has reported no change since its last reading.
func (c *Context) isQuiet() bool { return c.headingStands() && len(c.sessions) == 1 }

func (c *Context) headingStands() bool {
	return c.err == nil && c.heading.stands(c) && c.top().steady() && !c.blocked(c.main)
}

// knownHeading returns the main tab's heading, if its last reading stands.
func (c *Context) knownHeading() (heading, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.heading.reading, c.headingStands() && !c.top().doc.unreachable
}

// currentCookies returns all the Context's cookies, or nil if they cannot be read.
func (c *Context) currentCookies(ctx context.Context) []*http.Cookie {
	c.mu.Lock()
	last, next := c.cookies, newReusable[[]*http.Cookie](c)
	// Other tabs share a profile's cookies, and a frame that has no watcher reports nothing.
	stands := last.stands(c) && time.Since(last.at) < cookieReuseLimit && !c.opts.UseProfile
	for _, f := range c.frames {
		stands = stands && f.doc.watched
	}
	c.mu.Unlock()
	if stands {
		return last.reading
	}
	ctx, cancel := context.WithTimeout(ctx, lookLimit)
	defer cancel()
	read, err := c.Cookies(ctx, "")
	if err != nil {
		return nil
	}
	next.reading = append([]*http.Cookie{}, read...)
	c.update(func() { c.cookies = next })
	return next.reading
}
