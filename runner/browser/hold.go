package browser

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"crosscheck/runner/engine/wake"
	"crosscheck/witness"
	"crosscheck/witness/value"
)

const (
	// A call's timers can outlive its record, so this many holds are kept.
	maxHolds = 1_000
	// What has been announced is paused soon after, unless a cache, a service worker or the page's own policy ends it.
	pauseLimit = time.Second
	// A new socket or worker has this long to show what it sends.
	startLimit = time.Second
)

// Write is a request, or with the method MESSAGE a message on a socket or to a peer, that is held before it leaves.
type Write struct {
	Method, URL string
	Body        value.Value
}

// Hold keeps the writes of one call, and of its timers, from leaving until each has been decided.
type Hold struct {
	context *Context
	decide  func(Write) bool
	site    string
	// The Context's lock guards the rest. waiting are the writes that have no decision yet, oldest first.
	waiting []func()
	count   int
	// starting is when the call last made a socket or a worker.
	starting time.Time
	// workersDue counts the workers that it has made and that have yet to run their script, the last at workerMade.
	workersDue int
	workerMade time.Time
	// dueRounds are the polls of the page whose last round has just been answered.
	dueRounds map[string]bool
}

// announced is a write that a page has told of, and the browser has yet to pause. hold is nil if it may leave.
type announced struct {
	id, method, url string
	at              time.Time
	hold            *Hold
}

// InvokeHeld is Invoke for a call that has no leave to write. decide is asked about each write, one at a time, and may
// take as long as it needs. GraphQL queries and beacons to other sites pass unasked.
func (c *Context) InvokeHeld(ctx context.Context, tool Tool, args value.Value, decide func(Write) bool) (*Invocation, error) {
	hold, err := c.newHold(ctx, tool, decide)
	if err != nil {
		return nil, err
	}
	return c.invoke(ctx, tool, args, true, hold)
}

// newHold returns nil with no decide.
func (c *Context) newHold(ctx context.Context, tool Tool, decide func(Write) bool) (hold *Hold, err error) {
	if decide != nil {
		hold = &Hold{context: c, decide: decide, site: siteOf(tool.Origin), dueRounds: map[string]bool{}}
		if err = c.startPausing(ctx, c.holdMessages); err != nil {
			err = fmt.Errorf("%w: %w", ErrNotSent, err)
		}
	}
	return hold, err
}

func (c *Context) keepHold(mark uint64, hold *Hold) {
	if len(c.holds) >= maxHolds {
		delete(c.holds, c.heldMarks[0])
		c.heldMarks = c.heldMarks[1:]
	}
	c.holds[mark], c.heldMarks = hold, append(c.heldMarks, mark)
}

// holdOf returns the hold on a write that has that cause, or nil. call is the one that it is put down to, if any.
func (c *Context) holdOf(cause trace, call *Invocation, known *entryPoints, worker bool) *Hold {
	switch {
	case cause.owner != 0:
		return c.holds[cause.owner]
	case call != nil && !call.byPage:
		return call.hold
	case call != nil, cause.entry.Script == "", cause.entry.ours() && !cause.owned, worker && cause.posted && !cause.repeating:
		// The tool may have called another, or set this off in a way that leaves no stack.
		return c.openHold()
	case !cause.repeating && (known.isTool(cause.entry) || !cause.owned && !known.background[cause.entry]):
		// The tool may have set off a debounce that the page also uses, a new worker, or an event such as a socket's opening.
		return c.openHold()
	}
	return nil
}

// noteStarting has a held call wait for a socket or worker that it may have made, whose first act may be a write.
func (c *Context) noteStarting() {
	if c.openHold() != nil && !c.marked.answered {
		c.marked.hold.starting = time.Now()
	}
}

// noteWorkerMade takes the page's word of a new worker. The browser's own may come after the call's reply.
func (c *Context) noteWorkerMade() {
	if hold := c.openHold(); hold != nil && !c.marked.answered {
		hold.workersDue, hold.workerMade = hold.workersDue+1, time.Now()
	}
}

// awaitStartOf has a held call wait until a new worker has run its script, however busy the machine is.
func (c *Context) awaitStartOf(worker *session) {
	hold := c.openHold()
	if hold == nil || c.marked.answered {
		return
	}
	c.noteStarting()
	go func() {
		ctx, cancel := context.WithTimeout(context.Background(), settleLimit)
		defer cancel()
		// The first may be answered just before the script's turn.
		_ = barrier(ctx, worker)
		wake.Sleep(ctx, chainGrace)
		_ = barrier(ctx, worker)
		c.update(func() {
			if hold.workersDue--; c.openHold() == hold {
				c.noteStarting()
			}
		})
	}()
}

// openHold returns the hold of the latest call, for as long as that is watched.
func (c *Context) openHold() *Hold {
	if c.marked == nil {
		return nil
	}
	return c.marked.hold
}

// announce notes whose a write is. Only the page's announcement has the stack that tells.
func (c *Context) announce(s *session, event requestEvent, cause trace, call *Invocation) {
	sent := event.Request
	if !(witness.Request{Method: sent.Method}).Writes() {
		return
	}
	known := &s.entries
	if f := c.frames[event.FrameID]; f != nil && !s.worker {
		known = &f.doc.entries
	}
	hold := c.holdOf(cause, call, known, s.worker)
	if hold != nil && hold.isNextRound(event, cause) || hold == nil && (call == nil || cause.heard) {
		hold = nil
		c.noteOwnWrite(event)
	}
	if len(c.holds) == 0 {
		return
	}
	if hold != nil && event.Type == "Ping" && siteOf(sent.URL) != hold.site {
		hold = nil
	}
	c.announced = append(c.announced[max(0, len(c.announced)-maxEarlyNews):],
		announced{event.ID, sent.Method, sent.URL, time.Now(), hold})
	if hold != nil {
		c.updateAfter(pauseLimit, func() {}) // ends the wait for it
	}
}

// onServiceWorkerRequest lets what a service worker sends on its own interval pass. Any other write of its may be a call's.
func (c *Context) onServiceWorkerRequest(s *session, event requestEvent) {
	if cause := event.Initiator.Stack.trace(); cause.repeating {
		c.announce(s, event, cause, nil)
	}
}

// findAnnounced returns the index of p's announcement, or -1.
func (c *Context) findAnnounced(p paused) int {
	return slices.IndexFunc(c.announced, func(a announced) bool {
		// A service worker sends a page's request on under an id of its own.
		return a.id == p.NetworkID || p.session.tab == nil && a.method == p.Request.Method && a.url == p.Request.URL
	})
}

// sendUnlessHeld calls send, unless p is a held call's write: then only once that has been let through.
func (c *Context) sendUnlessHeld(p paused, send func()) {
	if len(c.holds) == 0 || p.Redirected != "" || !(witness.Request{Method: p.Request.Method}).Writes() {
		send() // where a write is redirected to was decided with it
		return
	}
	c.whenAnnounced(func() bool { return c.findAnnounced(p) >= 0 }, func() {
		hold := c.openHold()
		if i := c.findAnnounced(p); i >= 0 {
			hold = c.announced[i].hold
			c.announced = slices.Delete(c.announced, i, i+1)
		}
		if hold == nil || !p.outgoing().Writes {
			send()
			return
		}
		hold.ask(Write{p.Request.Method, p.Request.URL, parseText(string(p.body()))}, send, func() { c.block(p) })
	})
}

// whenAnnounced calls then, under the lock, once known holds or every target has said all that it had to. The browser
// may pause a request before its page announces it.
func (c *Context) whenAnnounced(known func() bool, then func()) {
	if known() {
		then()
		return
	}
	targets := slices.Collect(maps.Values(c.sessions))
	go func() {
		ctx, cancel := context.WithTimeout(context.Background(), announcementLimit)
		defer cancel()
		go func() {
			defer cancel()
			var barriers sync.WaitGroup
			for _, s := range targets {
				if s.tab != nil || s.isServiceWorker() {
					barriers.Go(func() { _ = barrier(ctx, s) })
				}
			}
			barriers.Wait()
		}()
		_ = c.await(ctx, known)
		c.update(then)
	}()
}

// ask has a write decided after those before it. pass or block then runs under the lock.
func (h *Hold) ask(write Write, pass, block func()) {
	if len(h.waiting) >= maxEffects {
		block()
		return
	}
	h.count++
	h.waiting = append(h.waiting, func() {
		passes := h.decide(write)
		h.context.update(func() {
			if passes {
				pass()
			} else {
				block()
			}
			if h.waiting = h.waiting[1:]; len(h.waiting) > 0 {
				go h.waiting[0]()
			}
		})
	})
	if len(h.waiting) == 1 {
		go h.waiting[0]()
	}
}

// AwaitHeld waits until each write that the call has begun is decided, and returns how many have been held in all.
func (i *Invocation) AwaitHeld(ctx context.Context) (count int) {
	if i.hold == nil {
		return 0
	}
	// The wait fails only when the session ends, and nothing leaves then.
	_ = i.context.await(ctx, func() bool {
		count = i.hold.count
		return len(i.hold.waiting) == 0 && !slices.ContainsFunc(i.context.announced, func(a announced) bool {
			return a.hold == i.hold && time.Since(a.at) < pauseLimit
		})
	})
	return count
}
