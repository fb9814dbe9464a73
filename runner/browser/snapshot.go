package browser

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/page"

	"crosscheck/runner/network"
	"crosscheck/witness/value"
)

// The items travel as JSON text, which keeps lone surrogates. A sandboxed or blank document has no storage.
const (
	saveScript = `() => {
	const items = (area) => {
		const found = [];
		for (let n = 0, key; (key = Storage.prototype.key.call(area, n)) !== null; n++) found.push([key, Storage.prototype.getItem.call(area, key)]);
		return found;
	};
	return {url: location.href, origin, items: origin === 'null' ? '' : JSON.stringify([items(localStorage), items(sessionStorage)])};
}`
	restoreScript = `(items) => JSON.parse(items).forEach((found, n) => {
	for (const [key, text] of found) Storage.prototype.setItem.call(n ? sessionStorage : localStorage, key, text);
})`
)

// stubPage stands in for the site while its storage is written. It names an icon so that none is asked for.
var stubPage = network.Response{
	Status: http.StatusOK,
	Header: http.Header{"Content-Type": {"text/html"}, "Cache-Control": {"no-store"}},
	Body:   []byte(`<!doctype html><link rel="icon" href="data:,">`),
}

// Snapshot is what a Context holds of a site: all its cookies, the top origin's localStorage, sessionStorage
// and IndexedDB, and the responses that its page has received.
type Snapshot struct {
	// URL is the main tab's address.
	URL string
	// AsOf is the moment whose answers the copy's page gets as it loads. Calls made after it are repeated.
	AsOf time.Time
	// Uncopied says what a copy lacks.
	Uncopied []string

	received      []received
	origin, items string
	databases     string
	cookies       cookieList
}

// Snapshot copies the Context's state, for Restore.
func (c *Context) Snapshot(ctx context.Context) (Snapshot, error) {
	saved, err := c.readSite(ctx, saveScript)
	if err != nil {
		return Snapshot{}, fmt.Errorf("copy the page's storage: %w", err)
	}
	cookies, err := c.allCookies(ctx)
	if err != nil {
		return Snapshot{}, fmt.Errorf("copy the cookies: %w", err)
	}
	cookies.Cookies = slices.DeleteFunc(cookies.Cookies, func(one protocolCookie) bool { return !c.keepsCookie(one.Domain) })
	s := Snapshot{URL: saved.Get("url").Str(), origin: saved.Get("origin").Str(), items: saved.Get("items").Str(),
		cookies: cookies,
		AsOf:    time.Now(), received: c.copyReceived(ctx)}
	if strings.HasPrefix(s.origin, "http") {
		c.copyDatabases(ctx, &s)
	}
	return s, nil
}

// Restore gives a fresh Context a snapshot's state, and sends no request. The tab stays blank: Navigate comes next.
// An isolated Context is then served what the original received, and asks no server for a document.
// A snapshot of an origin that the policy has as Never is refused, since cookies do not keep to their port.
func (c *Context) Restore(ctx context.Context, s Snapshot) error {
	var showing string
	c.update(func() { showing = c.top().doc.url })
	switch {
	case c.opts.UseProfile || showing != "about:blank":
		return errors.New("only a fresh context can take a snapshot's state")
	case c.guard != nil && c.guard.Forbids(s.origin):
		return fmt.Errorf("this context must not reach %s, so it cannot have that site's cookies and storage", s.origin)
	}
	if strings.HasPrefix(s.origin, "http") && s.items != "" && s.items != "[[],[]]" {
		if err := c.writeStorage(ctx, s.origin, restoreScript, s.items); err != nil {
			return fmt.Errorf("restore the page's storage: %w", err)
		}
	}
	if s.databases != "" {
		if err := c.writeStorage(ctx, s.origin, loadStateScript, s.databases); err != nil {
			return fmt.Errorf("restore the page's IndexedDB: %w", err)
		}
	}
	s.cookies.Context = c.id
	if _, err := command(ctx, c.browser.conn.root, setCookies, s.cookies); err != nil {
		return fmt.Errorf("restore the cookies: %w", err)
	}
	if c.opts.Bounds.Isolation() != nil {
		c.update(func() { c.sealed, c.playback = true, &playback{responses: slices.Clone(s.received), until: s.AsOf} })
	}
	return nil
}

// writeStorage gives items to a script in a stub document on the origin. Storage outlives it, so nothing is left to run later.
func (c *Context) writeStorage(ctx context.Context, origin, script, items string) error {
	c.update(func() {
		c.restoring = true
		c.intercept(c.main)
	})
	defer c.update(func() {
		c.restoring = false
		post(c.main, fetch.Disable, cdp.Empty{})
		c.intercept(c.main)
	})
	if _, err := c.load(ctx, origin+"/"); err != nil {
		return err
	}
	if _, err := c.readSite(ctx, script, value.Text(items)); err != nil {
		return err
	}
	// The next document may be in another process, which must find the items there.
	if err := c.storageBarrier(ctx, c.topFrame()); err != nil {
		return err
	}
	if _, err := c.load(ctx, "about:blank"); err != nil {
		return err
	}
	_, err := command(ctx, c.main, page.ResetNavigationHistory, cdp.Empty{})
	return err
}

// Document identifies the main tab's document. It changes with each new one, and not on a hash or history route.
func (c *Context) Document() uint64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.top().doc.serial
}
