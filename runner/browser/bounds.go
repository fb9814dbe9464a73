package browser

import (
	"slices"
	"strings"

	"crosscheck/runner/network"
	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/value"
)

const maxStops = 1_000

// Admit says why the Context's bounds keep a request from leaving, and notes that for Stops. It is for requests that
// do not go through the browser.
func (c *Context) Admit(request network.Outgoing) (err error) {
	c.update(func() { err = c.admit(request) })
	return err
}

// Stops lists what the rules of the Context's bounds have kept from leaving, oldest first. It only grows.
func (c *Context) Stops() []network.Stop {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.stops)
}

func (c *Context) refuses(request network.Outgoing) error {
	request.Site = c.opts.Site
	return c.opts.Bounds.Check(request)
}

func (c *Context) admit(request network.Outgoing) error {
	err := c.refuses(request)
	// A flood of requests must not crowd out the navigation that follows it.
	if count := len(c.stops); err != nil && (count < maxStops || count < 2*maxStops && (request.Navigates || request.Own)) {
		request.Site, request.URL = c.opts.Site, escape.ClipBytes(request.URL, maxText)
		c.stops = append(c.stops, network.Stop{Outgoing: request, Why: err})
	}
	return err
}

// admitPaused is admit for a request that the browser holds. A preflight stands for the request that follows it.
func (c *Context) admitPaused(p paused) error {
	if p.isPreflight() {
		p.Request.Method = p.header().Get("Access-Control-Request-Method")
		return c.refuses(p.outgoing())
	}
	return c.admit(p.outgoing())
}

func (p paused) outgoing() network.Outgoing {
	body := p.body()
	if kind, _, _ := strings.Cut(p.header().Get("Content-Type"), ";"); kind == "application/graphql" {
		body = []byte(value.ObjectOf(value.Field("query", value.Text(string(body)))).String())
	}
	writes := witness.Request{Method: p.Request.Method}.Writes() && !isGraphQLQuery(body)
	navigates := p.Type == "Document" && p.session.tab != nil && string(p.FrameID) == string(p.session.tab.target)
	return network.Outgoing{Method: p.Request.Method, URL: p.Request.URL, Writes: writes,
		Navigates: navigates, OpensPage: navigates && p.session.tab == p.session.owner.main}
}

// dropUnboundedAPIs takes from a bounded page the kinds of socket that would get past its bounds. A page then falls back
// on WebSocket, as it must in other browsers. An isolated Context's proxy stops them all.
func (c *Context) dropUnboundedAPIs(s *session) {
	if !c.opts.Bounds.Open() && c.opts.Bounds.Isolation() == nil {
		runFirst(s, "delete globalThis.WebTransport; delete globalThis.WebSocketStream")
	}
}
