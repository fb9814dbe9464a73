package browser

import (
	"github.com/chromedp/cdproto/fetch"
	cdpnetwork "github.com/chromedp/cdproto/network"

	"crosscheck/runner/network"
	"crosscheck/witness/origin"
)

// The browser lets any page send its tab to this machine's own services, and an agent would then be shown their text.
// This file keeps a public site from doing so.

var onlyDocuments = fetch.EnableParams{Patterns: []*fetch.RequestPattern{{ResourceType: cdpnetwork.ResourceTypeDocument}}}

func (c *Context) siteMayBePublic() bool { return c.opts.Site != "" && !origin.OnLoopback(c.opts.Site) }

// unlessToOwnMachine calls send under the lock, unless p would take a public site's tab to this machine.
func (c *Context) unlessToOwnMachine(p paused, send func()) {
	if p.Type != "Document" || !c.siteMayBePublic() {
		send()
		return
	}
	to := origin.Of(p.Request.URL)
	if to == c.opts.Site || c.askedFor[to] || !p.outgoing().Navigates {
		send()
		return
	}
	go func() {
		refused := network.IsOwnMachine(to) && network.IsPublic(c.opts.Site)
		c.update(func() {
			if refused {
				c.block(p)
			} else {
				send()
			}
		})
	}()
}
