package browser

import (
	"context"
	"slices"
	"time"

	"crosscheck/runner/engine/wake"
	"crosscheck/witness/value"
)

const (
	settleLimit = 5 * time.Second
	// The page takes a few tasks to read one response and send the request that depends on it.
	chainGrace = 20 * time.Millisecond
	// A worker may be busy with something long that is no part of the call.
	workerLimit = 100 * time.Millisecond
)

// followNavigation makes the current call wait for f's navigation.
func (c *Context) followNavigation(f *frame) {
	call := c.currentCall()
	if call == nil || call.settled || slices.Contains(call.navigations, f) || len(call.navigations) >= maxEffects {
		return
	}
	// The frames that the next page loads are its own doing.
	if f.parent == nil || f.parent.doc.serial < call.serial {
		call.navigations = append(call.navigations, f)
	}
}

// Settle waits until the call's own requests and navigations have ended, for five seconds at most.
// Streams, sockets and background polling are not waited for.
func (i *Invocation) Settle(ctx context.Context) {
	c := i.context
	ctx, cancel := context.WithTimeout(ctx, settleLimit)
	defer cancel()
	defer c.update(func() { i.settled = true })
	for seen := 0; ; {
		if seen > 0 || !i.catchUpByLooking(ctx) {
			i.catchUp(ctx)
		}
		started, waited := 0, false
		err := c.await(ctx, func() bool {
			started = i.started()
			busy := i.busy() && !c.blocked(i.session.tab)
			waited = waited || busy
			return !busy
		})
		if err != nil || started == seen && !waited || !wake.Sleep(ctx, chainGrace) {
			return
		}
		seen = started
	}
}

func (i *Invocation) started() int {
	count := len(i.navigations)
	for _, r := range i.effects.requests {
		if r.sure {
			count++
		}
	}
	return count
}

func (i *Invocation) busy() bool {
	return slices.ContainsFunc(i.effects.requests, func(r *request) bool {
		return r.open && r.sure && !r.Analytics && !r.MaybeAnalytics
	}) ||
		slices.ContainsFunc(i.navigations, func(f *frame) bool { return !f.steady() || f.doc.asking })
}

// catchUpByLooking is catchUp for a call on a quiet page, and reports whether it has done all of that. A Look is a barrier
// too, and the next one need not ask again.
func (i *Invocation) catchUpByLooking(ctx context.Context) bool {
	c := i.context
	var look reusable[*Invocation]
	var doc *document
	c.update(func() {
		if c.marked == i && c.isQuiet() {
			look, doc, i.storageNews = newReusable[*Invocation](c), i.frame.doc, value.Value{}
		}
	})
	if doc == nil {
		return false
	}
	c.lookAt(ctx, i, true)
	var news value.Value
	look.reading, look.at = i, time.Now()
	c.update(func() { news, i.storageNews, c.settledLook = i.storageNews, value.Value{}, look })
	c.awaitStorageEvents(ctx, doc, news)
	// The call may have started a worker.
	c.mu.Lock()
	defer c.mu.Unlock()
	return !news.IsZero() && c.isQuiet()
}

// catchUp learns of all that the page, and the workers that it may have written to, have started so far.
func (i *Invocation) catchUp(ctx context.Context) {
	c := i.context
	var page *session
	steady := false
	c.update(func() {
		if !c.blocked(i.session.tab) {
			page, steady = i.frame.session, i.frame.steady()
		}
	})
	if page == nil {
		return
	}
	// A barrier fails when its session or document has gone, and then there is nothing to learn.
	if !steady || c.storageBarrier(ctx, i.frame) != nil {
		_ = barrier(ctx, page)
	}
	var workers []*session
	c.update(func() {
		for _, s := range c.sessions {
			if s.worker {
				workers = append(workers, s)
			}
		}
	})
	ctx, cancel := context.WithTimeout(ctx, workerLimit)
	defer cancel()
	for _, worker := range workers {
		_ = barrier(ctx, worker)
	}
}
