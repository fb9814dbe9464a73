package browser

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/fetch"
	cdpnetwork "github.com/chromedp/cdproto/network"

	"crosscheck/runner/network"
	"crosscheck/witness"
)

// A page that is busy may be this late in announcing a request that the browser already holds.
const announcementLimit = 2 * time.Second

// Harm is what a Fault does to a request.
type Harm uint8

// The harms.
const (
	// NoHarm only lists the call's writes.
	NoHarm Harm = iota
	// FailRequest fails it before it reaches the server.
	FailRequest
	// LoseResponse fails it once the server has answered.
	LoseResponse
	// DelayResponse holds the server's answer back.
	DelayResponse
)

// Fault is harm to one write request of a call. Every other request, a retry too, is left alone.
type Fault struct {
	// Tool names the call: it is the next of this tool.
	Tool string
	Harm Harm
	// Skip is how many of the call's writes go before the one that is harmed.
	Skip  int
	Delay time.Duration
	// IdleBeyond, if not zero, cuts the Delay short for a page that has nothing set to run until this long after it.
	// The page's clocks are then set forward by the rest.
	IdleBeyond time.Duration
	// APIs are URLs on other sites that are known to be the page's backend.
	APIs []string
}

// Injection is an armed Fault, and the record of what it met.
type Injection struct {
	context *Context
	fault   Fault
	// Calls with a later serial began after the arming.
	since uint64

	// The Context's lock guards the rest.
	call *Invocation
	// others are the writes that were not the call's.
	writes, others []network.Outgoing
	// held is the request whose response is awaited or held back.
	held             fetch.RequestID
	harmed, disarmed bool
}

// Arm arms a fault in place of any earlier one. It applies to the call's own writes, whether a script, a form or
// a worker sends them, and not to preflights, beacons, background work or reports to other sites.
func (c *Context) Arm(ctx context.Context, fault Fault) (*Injection, error) {
	i := &Injection{context: c, fault: fault, since: serials.Load()}
	return i, c.startPausing(ctx, func() { c.pausing.injection = i })
}

// Disarm stops the listing and harming of further writes.
func (i *Injection) Disarm() { i.context.update(func() { i.disarmed = true }) }

// Writes lists the call's write requests so far.
func (i *Injection) Writes() []network.Outgoing {
	i.context.mu.Lock()
	defer i.context.mu.Unlock()
	return slices.Clone(i.writes)
}

// Others lists the first of the other write requests since the arming, such as those of the page's own timers.
func (i *Injection) Others() []network.Outgoing {
	i.context.mu.Lock()
	defer i.context.mu.Unlock()
	return slices.Clone(i.others)
}

// Effects is what the call has done so far, its late timers included. It is empty until the call has begun.
func (i *Injection) Effects() witness.Effects {
	i.context.mu.Lock()
	call := i.ownCall()
	i.context.mu.Unlock()
	if call == nil {
		return witness.Effects{}
	}
	return call.Effects()
}

// Await reports whether the harm was done. It waits up to late for the write to be sent, and then until the harm
// is over or ctx ends.
func (i *Injection) Await(ctx context.Context, late time.Duration) (harmed bool) {
	sending, cancel := context.WithTimeout(ctx, late)
	defer cancel()
	// Either wait may run out: harmed then tells how far it got.
	_ = i.context.await(sending, func() bool { return len(i.writes) > i.fault.Skip })
	_ = i.context.await(ctx, func() bool {
		harmed = i.harmed
		return i.held == ""
	})
	return harmed
}

// onWrite holds a write until it is known whose it is. Only the page's announcement has the stack that tells,
// and that may come second.
func (i *Injection) onWrite(p paused) {
	i.context.whenAnnounced(func() bool {
		r := i.announcement(p)
		return r != nil && r.call.serial != 0
	}, func() { i.decide(p) })
}

// announcement returns the request of some call that p is, or nil.
func (i *Injection) announcement(p paused) *request {
	if r := i.context.requests[p.NetworkID]; r != nil || p.session.tab != nil {
		return r
	}
	// A service worker sends a page's request on under an id of its own.
	for _, r := range i.context.requests {
		if r.Method == p.Request.Method && r.address == p.Request.URL {
			return r
		}
	}
	return nil
}

func (i *Injection) decide(p paused) {
	c := i.context
	if r := i.announcement(p); r == nil || i.disarmed || !i.owns(r.call) || r.Beacon || i.isReport(r, p) {
		if len(i.others) < maxEffects {
			i.others = append(i.others, p.outgoing())
		}
		c.dispatch(p, p.pass)
		return
	}
	i.writes = append(i.writes, p.outgoing())
	c.dispatch(p, func() {
		switch {
		case i.fault.Harm == NoHarm || len(i.writes) != i.fault.Skip+1:
			p.pass()
		case i.fault.Harm == FailRequest:
			i.harmed = true
			p.fail(cdpnetwork.ErrorReasonConnectionFailed)
		default:
			i.held = p.ID
			onward := p.onward()
			onward.InterceptResponse = new(true)
			post(p.session, fetch.ContinueRequest, onward)
		}
	})
}

// owns reports whether call is the fault's call, or one that the page made on its behalf.
func (i *Injection) owns(call *Invocation) bool {
	own := i.ownCall()
	return own != nil && (call == own || call.byPage && call.serial > own.serial && !own.settled)
}

// ownCall is nil until the fault's call has begun.
func (i *Injection) ownCall() *Invocation {
	for _, begun := range i.context.calls {
		if i.call == nil && begun.serial > i.since && !begun.byPage && begun.tool.Name == witness.BaseName(i.fault.Tool) {
			i.call = begun
		}
	}
	return i.call
}

// isReport tells analytics from an API on another site: they post plain text, to be spared a preflight.
func (i *Injection) isReport(r *request, p paused) bool {
	header := p.header()
	kind := header.Get("Content-Type")
	plain := p.Request.Method == http.MethodPost && header.Get("Authorization") == "" &&
		(kind == "" || strings.HasPrefix(kind, "text/plain"))
	return r.ThirdParty && plain && !slices.ContainsFunc(i.fault.APIs, func(api string) bool {
		return siteOf(api) == siteOf(r.URL)
	})
}

// onResponse has the response of a write that was to be harmed. i may have replaced the Injection that asked for it.
func (i *Injection) onResponse(p paused) {
	switch {
	case i == nil || p.ID != i.held:
		p.pass()
	case p.Failure != "":
		i.held = ""
		p.pass()
	case p.Status == http.StatusTemporaryRedirect || p.Status == http.StatusPermanentRedirect:
		// The write is yet to be made, at another address.
		i.held = ""
		i.fault.Skip++
		p.pass()
	case i.fault.Harm == LoseResponse:
		i.held, i.harmed = "", true
		p.fail(cdpnetwork.ErrorReasonConnectionReset)
	default:
		i.harmed = true
		go i.delay(p)
	}
}

func (i *Injection) delay(p paused) {
	c := i.context
	ctx, cancel := context.WithTimeout(context.Background(), i.fault.Delay)
	defer cancel()
	if i.fault.IdleBeyond == 0 {
		<-ctx.Done()
	} else if left := c.awaitIdle(ctx, i.fault.Delay, i.fault.IdleBeyond, p.NetworkID); left > 0 &&
		!c.askFrames(ctx, fmt.Sprintf("skip(%d)", left.Milliseconds())) {
		<-ctx.Done()
	}
	c.update(func() {
		i.held = ""
		p.pass()
	})
}
