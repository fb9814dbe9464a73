package browser

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"

	"crosscheck/runner/engine/wake"
)

const (
	// A page whose script has been stopped has this long to answer.
	revivalLimit = 3 * time.Second
	// A script that a timer starts again has done so by then.
	relapseTime = 100 * time.Millisecond
)

var errSpinning = errors.New("a script keeps the page busy, and could not be stopped")

// StopSpinning waits for the main page, and each frame that has tools, to answer. Where a script has kept one busy for
// all of patience, it calls stopping and stops the script. If that does not help, the Context crashes.
func (c *Context) StopSpinning(ctx context.Context, patience time.Duration, stopping func()) {
	var frames []*frame
	c.update(func() {
		frames = slices.DeleteFunc(slices.Collect(maps.Values(c.frames)), func(f *frame) bool {
			return f != c.top() && (len(f.doc.tools) == 0 || f.session == c.main)
		})
	})
	for _, f := range frames {
		if !c.spins(ctx, f, patience) {
			continue
		}
		stopping()
		c.update(func() { post(f.session, runtime.TerminateExecution, cdp.Empty{}) })
		if c.spins(ctx, f, revivalLimit) || wake.Sleep(ctx, relapseTime) && c.spins(ctx, f, revivalLimit) {
			c.crash(errSpinning)
			return
		}
	}
}

// spins reports whether f's page gives no answer in time, with nothing else to wait for: a dialog, the next page, or a
// decision on a synchronous request.
func (c *Context) spins(ctx context.Context, f *frame, patience time.Duration) bool {
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var s *session
	c.update(func() { s = f.session })
	go func() {
		defer cancel()
		_ = c.await(waiting, func() bool {
			hold := c.openHold()
			return c.blocked(s.tab) || f.loading != "" || hold != nil && len(hold.waiting) > 0
		})
	}()
	return errors.Is(barrier(waiting, s), context.DeadlineExceeded) && ctx.Err() == nil
}
