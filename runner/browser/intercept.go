package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	cdpnetwork "github.com/chromedp/cdproto/network"

	"crosscheck/runner/network"
)

// paused is a request that the browser holds until it is passed, answered or failed.
type paused struct {
	session *session

	ID        fetch.RequestID `json:"requestId"`
	NetworkID string          `json:"networkId"`
	FrameID   cdp.FrameID     `json:"frameId"`
	// Redirected is the request that this one is the next hop of.
	Redirected fetch.RequestID `json:"redirectedRequestId"`
	Type       string          `json:"resourceType"`
	Request    struct {
		Method  string            `json:"method"`
		URL     string            `json:"url"`
		Headers map[string]string `json:"headers"`
		Body    []struct {
			Bytes []byte `json:"bytes"`
		} `json:"postDataEntries"`
	} `json:"request"`
	// One of these is set when it is the response that is held.
	Status  int    `json:"responseStatusCode"`
	Failure string `json:"responseErrorReason"`
}

// intercept has the session's requests paused if anything in onPaused needs them. Some, such as sockets, are
// never paused, so nothing may rest its safety on this: that is the proxy's job.
func (c *Context) intercept(s *session) {
	if !c.opts.Bounds.Open() || c.restoring || c.pausing.begun || c.loginIntercepts() {
		post(s, fetch.Enable, c.interception())
	} else if c.siteMayBePublic() {
		post(s, fetch.Enable, onlyDocuments)
	}
}

// pausing is why the requests of a Context with no bounds are paused: a hold or an injected fault.
type pausing struct {
	// begun stays set, since a page loses the requests that are paused when interception ends.
	begun     bool
	injection *Injection
}

// startPausing makes a change to c.pausing, and returns once every target's requests are paused.
func (c *Context) startPausing(ctx context.Context, change func()) error {
	var targets []*session
	c.update(func() {
		change()
		if !c.pausing.begun {
			targets = slices.Collect(maps.Values(c.sessions))
		}
		c.pausing.begun = true
	})
	for _, s := range targets {
		// A service worker is attached through each of its pages as well as by itself.
		if s.tab == nil && s.parent != nil {
			continue
		}
		// Other targets may have gone, and a page's worker is intercepted through the page.
		if _, err := command(ctx, s, fetch.Enable, c.interception()); err != nil && s == c.main {
			return fmt.Errorf("intercept the page's requests: %w", err)
		}
	}
	return nil
}

func (c *Context) onPaused(s *session, p paused) {
	p.session = s
	switch injection := c.pausing.injection; {
	case p.Status != 0 || p.Failure != "":
		injection.onResponse(p)
	case c.restoring:
		p.answer(stubPage)
	case injection != nil && !injection.disarmed && p.outgoing().Writes:
		injection.onWrite(p)
	default:
		c.dispatch(p, p.pass)
	}
}

// dispatch is the one place that decides whether a request may leave. If it may, send has it.
func (c *Context) dispatch(p paused, send func()) {
	route := c.routeOf(p.Request.Method, p.Request.URL)
	var earlier *network.Response
	if c.admitPaused(p) != nil {
		route = network.Blocked
	} else if c.sealed {
		if earlier = c.playback.answerFor(p); p.Type == "Document" {
			route = network.Blocked // a navigation can do anything on a server, even by GET
		}
	}
	switch {
	case earlier != nil:
		c.reads.started++
		p.answer(*earlier)
	case route == network.Direct:
		c.unlessToOwnMachine(p, func() { c.sendUnlessHeld(p, send) })
	case p.isPreflight():
		p.grantPreflight()
	case route == network.Relayed:
		c.relay(p)
	default:
		c.block(p)
	}
}

func (c *Context) routeOf(method, address string) network.Route {
	if c.guard == nil {
		return network.Direct
	}
	return c.guard.Route(method, address)
}

// relay has the guard make a read in the browser's stead.
func (c *Context) relay(p paused) {
	c.reads.started++
	c.reads.open++
	open := true
	ended := func() {
		c.update(func() {
			if open {
				open = false
				c.reads.open--
			}
		})
	}
	go func() {
		defer ended()
		response, err := c.guard.Read(network.Request{Method: p.Request.Method, URL: p.Request.URL,
			Header: p.header(), OnStream: ended})
		switch {
		case errors.Is(err, network.ErrBlocked):
			c.update(func() { c.block(p) })
		case err != nil:
			p.fail(cdpnetwork.ErrorReasonConnectionFailed)
		default:
			p.answer(response)
		}
	}()
}

// block keeps a request from leaving, and notes what it would have sent.
func (c *Context) block(p paused) {
	c.noteBlocked(p)
	if p.Type == "Document" {
		// Any other reason would replace the document with an error page.
		p.fail(cdpnetwork.ErrorReasonAborted)
		return
	}
	p.fail(cdpnetwork.ErrorReasonBlockedByClient)
}

func (p paused) body() (body []byte) {
	for _, part := range p.Request.Body {
		body = append(body, part.Bytes...)
	}
	return body
}

func (p paused) header() http.Header {
	header := http.Header{}
	for name, text := range p.Request.Headers {
		header.Set(name, text)
	}
	return header
}

func (p paused) isPreflight() bool {
	return p.Request.Method == http.MethodOptions && p.header().Get("Access-Control-Request-Method") != ""
}

// grantPreflight answers in the server's stead, so that the request itself comes to be judged.
func (p paused) grantPreflight() {
	asked := p.header()
	p.answer(network.Response{Status: http.StatusNoContent, Header: http.Header{
		"Access-Control-Allow-Origin":      {asked.Get("Origin")},
		"Access-Control-Allow-Methods":     {asked.Get("Access-Control-Request-Method")},
		"Access-Control-Allow-Headers":     {asked.Get("Access-Control-Request-Headers")},
		"Access-Control-Allow-Credentials": {"true"},
	}})
}

func (p paused) pass() {
	post(p.session, fetch.ContinueRequest, p.onward())
}

func (p paused) fail(reason cdpnetwork.ErrorReason) {
	post(p.session, fetch.FailRequest, fetch.FailRequestParams{RequestID: p.ID, ErrorReason: reason})
}

func (p paused) answer(response network.Response) {
	// The binary form carries values that are not UTF-8.
	var header []byte
	for name, texts := range response.Header {
		for _, text := range texts {
			header = append(header, name+": "+text+"\x00"...)
		}
	}
	// The browser refuses a status that it does not know, unless it comes with a phrase.
	phrase := cmp.Or(http.StatusText(response.Status), "Unknown")
	post(p.session, fetch.FulfillRequest, fetch.FulfillRequestParams{
		RequestID: p.ID, ResponseCode: int64(response.Status), ResponsePhrase: phrase,
		BinaryResponseHeaders: header, Body: response.Body,
	})
}
