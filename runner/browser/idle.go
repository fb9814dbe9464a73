package browser

import (
	"context"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/cdproto/runtime"

	"crosscheck/runner/engine/wake"
)

const (
	// A page is idle only if no script has run for this long, which shows the loops that use no timer.
	idleWatch = 50 * time.Millisecond
	// A page with this many open requests is not about to be idle, so no more are listed.
	maxUnfinished = 1000
	// idleAnswers is inpage/idle.js, in the page's own world.
	idleAnswers = `performance[Symbol.for('crosscheck.work')].idle`
)

func (c *Context) noteUnfinished(event requestEvent) {
	if len(c.unfinished) < maxUnfinished {
		c.unfinished[event.ID] = event.Type == "EventSource"
	}
}

func (c *Context) onPushed(*session, jsonv2.Value) { c.pushedAt = time.Now() }

// LastPush is when a server last sent a message on a socket or an event stream.
func (c *Context) LastPush() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.pushedAt
}

// ExpectNoPush lets the page count as idle with sockets and event streams open, on which its servers were seen to be silent.
func (c *Context) ExpectNoPush() { c.update(func() { c.expectsNoPush = true }) }

// SleepUnlessIdle waits for as long as the page could still do something by itself, and at most for wait.
func (c *Context) SleepUnlessIdle(ctx context.Context, wait time.Duration) {
	c.awaitIdle(ctx, wait, 0, "")
}

// awaitIdle waits for wait, unless the page would do nothing in the rest of it, nor for beyond after that. It returns
// the time that it has left out. held is a request that is known to stay open.
func (c *Context) awaitIdle(ctx context.Context, wait, beyond time.Duration, held string) (left time.Duration) {
	end := time.Now().Add(wait)
	ctx, cancel := context.WithDeadline(ctx, end)
	defer cancel()
	for {
		before := c.scriptTime(ctx)
		if !wake.Sleep(ctx, idleWatch) {
			return 0
		}
		question := fmt.Sprintf("isIdleFor(%d, %d)", (time.Until(end) + beyond).Milliseconds(), (wait + beyond).Milliseconds())
		// The second look at the requests has those that began while the page was being asked.
		if before >= 0 && c.hearsNothing(held) && c.scriptTime(ctx) == before && c.askFrames(ctx,
			question) && c.hearsNothing(held) {
			return max(0, time.Until(end))
		}
	}
}

// hearsNothing reports whether nothing outside the main tab's scripts can set them going: no server, worker or other tab.
func (c *Context) hearsNothing(held string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for request, stream := range c.unfinished {
		if request != held && (!stream || !c.expectsNoPush) {
			return false
		}
	}
	for _, f := range c.frames {
		if !f.steady() {
			return false
		}
	}
	return c.err == nil && len(c.sessions) == 1 && (len(c.sockets) == 0 || c.expectsNoPush) && !c.blocked(c.main)
}

// scriptTime is how long the main tab's scripts have run in all. It is negative if the browser does not say.
func (c *Context) scriptTime(ctx context.Context) float64 {
	post(c.main, performance.Enable, performance.EnableParams{})
	result, err := command(ctx, c.main, performance.GetMetrics, cdp.Empty{})
	if err != nil {
		return -1
	}
	for _, metric := range result.Metrics {
		if metric.Name == "ScriptDuration" {
			return metric.Value
		}
	}
	return -1
}

// askFrames calls a method of inpage/idle.js in each frame, and reports whether all have returned true.
func (c *Context) askFrames(ctx context.Context, call string) bool {
	var worlds []world
	c.update(func() {
		for _, f := range c.frames {
			worlds = append(worlds, f.pageWorld)
		}
	})
	for _, in := range worlds {
		if in.session == nil {
			return false
		}
		answer, err := evaluate(ctx, in.session,
			runtime.EvaluateParams{Expression: idleAnswers + "." + call, UniqueContextID: in.unique})
		if err != nil || !answer.IsTrue() {
			return false
		}
	}
	return true
}
