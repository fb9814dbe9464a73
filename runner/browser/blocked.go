package browser

import (
	"net/http"

	"github.com/chromedp/cdproto/cdp"

	"crosscheck/runner/network"
	"crosscheck/witness/escape"
	"crosscheck/witness/value"
)

const (
	maxBodyBytes = 16 << 10
	maxEarlyNews = 256
)

// blockedNews is what interception knows of a blocked request, which may be before the page announces it.
type blockedNews struct{ id, url, body string }

func (c *Context) noteBlocked(p paused) {
	body := p.body()
	body = body[:min(len(body), maxBodyBytes+1)]
	if p.Type == "Document" && p.FrameID == c.top().id {
		c.blockedPage = p.Request.URL
	}
	if r := c.requests[p.NetworkID]; r != nil && r.address == p.Request.URL {
		r.block(string(body))
		return
	}
	c.earlyNews = append(c.earlyNews[max(0, len(c.earlyNews)-maxEarlyNews):],
		blockedNews{p.NetworkID, p.Request.URL, string(body)})
}

// judge marks a request that has just been announced, if it is not going to leave.
func (c *Context) judge(event requestEvent, r *request) {
	r.Blocked, r.Body = false, value.Value{}
	// The policy is asked as well, because what is never paused is blocked all the same.
	if c.blocks(event) {
		r.block(event.Request.Body)
	}
	for _, news := range c.earlyNews {
		if news.id == event.ID && news.url == event.Request.URL {
			r.block(news.body)
		}
	}
}

func (c *Context) blocks(event requestEvent) bool {
	return c.routeOf(event.Request.Method, event.Request.URL) == network.Blocked
}

func (r *request) block(body string) {
	r.Blocked, r.listed = true, true
	if body != "" {
		r.Body = parseText(escape.ClipBytes(body, maxBodyBytes))
	}
}

type socketEvent struct {
	ID        string    `json:"requestId"`
	URL       string    `json:"url"`
	Initiator initiator `json:"initiator"`
}

// onSocket lists a WebSocket or a WebTransport that the proxy is going to refuse.
func (c *Context) onSocket(s *session, event socketEvent) {
	// Asked as a write, since neither is ever relayed.
	outside := c.admit(network.Outgoing{Method: http.MethodGet, URL: event.URL, Writes: true}) != nil
	if !outside && c.routeOf(http.MethodConnect, event.URL) != network.Blocked {
		return
	}
	known := &s.entries
	if f := c.frames[cdp.FrameID(s.target)]; f != nil {
		known = &f.doc.entries
	}
	r := &request{session: s}
	r.Method, r.URL = http.MethodGet, escape.ClipBytes(event.URL, maxText)
	r.block("")
	if r.call, r.sure = c.attribute(event.Initiator.Stack.trace(), known, s.worker); r.call != nil {
		r.collect()
	}
}
