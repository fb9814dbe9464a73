package browser

import (
	"context"
	"time"

	"github.com/chromedp/cdproto/runtime"

	"crosscheck/runner/engine/wake"
)

const startupLimit = 10 * time.Second

// idleScript waits for a moment in which the page has nothing to do, which one that draws without end never has.
const idleScript = `new Promise((resolve) => requestIdleCallback(resolve, {timeout: 500})).then(() => true)`

// startingScript asks inpage/work.js, in the page's own world.
const startingScript = `performance[Symbol.for('crosscheck.work')]?.isStarting?.() === true`

// AwaitStartup waits while the main tab is still fetching or running its first scripts, which may yet register tools.
func (c *Context) AwaitStartup(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, startupLimit*3/2)
	defer cancel()
	top, blocked := c.topFrame(), false
	if c.update(func() { blocked = c.blocked(c.main) }); blocked {
		return
	}
	if in, err := c.worldAsItIs(ctx, top); err == nil {
		c.awaitStartup(ctx, top, in)
	}
}

// awaitStartup waits, once for each document, until it has run the scripts that it starts with. A page from a server
// shows its controls before they work, and what is typed or clicked before then is lost.
func (c *Context) awaitStartup(ctx context.Context, f *frame, in world) {
	var started bool
	if c.update(func() { started = in.doc.started }); started {
		return
	}
	defer c.update(func() { in.doc.started = true })
	limit := startupLimit
	if deadline, ok := ctx.Deadline(); ok {
		limit = min(limit, time.Until(deadline)*2/3) // the act needs time too
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	// What has just arrived may ask for more, so it takes two quiet looks in a row.
	for quiet := 0; quiet < 2; {
		c.AwaitLoad(ctx)
		if _, err := in.evaluate(ctx, idleScript); err != nil {
			break
		}
		starting, err := evaluate(ctx, in.session, runtime.EvaluateParams{Expression: startingScript})
		var loading, left bool
		c.update(func() { loading, left = len(in.doc.scripts.open) > 0, f.doc != in.doc })
		if err != nil || left {
			break
		}
		if quiet++; loading || starting.IsTrue() {
			quiet = 0
			wake.Sleep(ctx, elementPoll)
		}
	}
}
