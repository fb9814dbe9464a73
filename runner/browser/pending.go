package browser

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"crosscheck/runner/engine/wake"
	"crosscheck/witness/check"
)

const (
	// A socket may never answer a message.
	socketAnswerLimit = check.DefaultWithin
	// What a document asks for this soon after it began is part of its loading, which is waited for at most loadLimit.
	loadingTime = 3 * time.Second
	loadLimit   = time.Second
)

// pageWork is a timer, frame, animation or task that a call has scheduled in a document.
type pageWork struct {
	Owner   uint64  `json:"owner"`
	Kind    string  `json:"kind"`
	Repeats bool    `json:"repeats"`
	DueMS   float64 `json:"dueMs"`
}

func (w pageWork) asOf(read time.Time) check.Work {
	kind, known := map[string]check.WorkKind{"timer": check.Timer, "frame": check.Frame, "animation": check.Animation}[w.Kind]
	switch {
	case !known:
		kind = check.Task
	case w.Repeats && kind == check.Timer:
		kind = check.RepeatingTimer
	}
	return check.Work{Kind: kind, Due: time.Duration(w.DueMS*float64(time.Millisecond)) - time.Since(read)}
}

// pending is the work of all calls that are followed, with the page's as of the last Look.
func (c *Context) pending() check.Pending {
	pending := check.Pending{Writes: c.writesStarted, Took: time.Since(c.lookedAt),
		Local: time.Since(c.reachedServer) > check.DefaultWithin}
	for _, call := range c.calls {
		pending.Work = append(pending.Work, call.work()...)
		pending.Local = pending.Local && len(call.effects.requests)+len(call.navigations)+len(call.effects.messages) == 0
	}
	return pending
}

func (i *Invocation) work() (work []check.Work) {
	c := i.context
	task := func(since time.Time, limit time.Duration) {
		if age := time.Since(since); age < limit {
			work = append(work, check.Work{Kind: check.Task, Due: -age})
		}
	}
	for _, r := range i.effects.requests {
		switch {
		case !r.open || !r.sure && !r.shared:
		case r.sure && r.Status == 0 && r.IsToolWrite() && !r.MaybeAnalytics:
			work = append(work, check.Work{Kind: check.OpenWrite, What: r.Method + " " + r.URL})
		case r.sure && r.Status == 0 && !r.Writes() && time.Since(r.began) >= settleLimit:
			work = append(work, check.Work{Kind: check.SlowRead, What: r.Method + " " + r.URL})
		case !r.Analytics:
			task(r.began, settleLimit)
		}
	}
	task(i.effects.unanswered, socketAnswerLimit)
	if i.hold != nil {
		task(i.hold.starting, startLimit)
		if i.hold.workersDue > 0 {
			task(i.hold.workerMade, settleLimit)
		}
	}
	// The page may not have acted on an answer by the time that it was last read.
	if i.effects.heard.Add(chainGrace).After(c.lookedAt) {
		task(i.effects.heard, settleLimit)
	}
	for _, f := range c.frames {
		for _, w := range f.doc.work {
			if w.Owner == i.mark {
				work = append(work, w.asOf(f.doc.workAt))
			}
		}
	}
	// A chain of timers is taken for a poll, unless it has been repeating a write that still fails.
	if slices.ContainsFunc(i.effects.requests, (*request).mayBeRetried) &&
		slices.ContainsFunc(work, func(w check.Work) bool { return w.Kind == check.RepeatingTimer }) {
		task(i.effects.heard, settleLimit)
	}
	// The page that a call has led to is not at rest until it has its data.
	for _, load := range c.loads {
		if load.doc.serial > i.mark && i == c.marked {
			task(load.began, loadLimit)
		}
	}
	return work
}

// Busy reports whether the call may yet do more: it has work pending as of the last Look, animations aside.
func (i *Invocation) Busy() bool {
	i.context.mu.Lock()
	defer i.context.mu.Unlock()
	return slices.ContainsFunc(i.work(), func(w check.Work) bool {
		return w.Kind == check.OpenWrite || w.Kind == check.Task || w.Kind == check.Timer
	})
}

// RunTimerForward fires the calls' next timer now, if it is due within limit, and reports whether it did.
func (c *Context) RunTimerForward(ctx context.Context, limit time.Duration) bool {
	return c.tellWatchers(ctx, fmt.Sprintf("forward(%d)", limit.Milliseconds()))
}

// load is a request with which a new document fetches its data.
type load struct {
	doc   *document
	began time.Time
}

func (c *Context) noteLoad(event requestEvent, doc *document) {
	if (event.Type == "Fetch" || event.Type == "XHR") && time.Since(doc.began) < loadingTime && len(c.loads) < maxEffects &&
		siteOf(event.Request.URL) == siteOf(doc.origin) {
		c.loads[event.ID] = load{doc, time.Now()}
	}
}

func (c *Context) endLoad(id string) {
	if l, open := c.loads[id]; open && c.marked != nil && l.doc.serial > c.marked.mark {
		c.marked.effects.heard = time.Now()
	}
	delete(c.loads, id)
}

// AwaitLoad gives a page that has just loaded the time to fetch and show its data, or a call would get the credit.
func (c *Context) AwaitLoad(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, loadLimit)
	defer cancel()
	for waited := true; waited; {
		waited = false
		err := c.await(ctx, func() bool {
			maps.DeleteFunc(c.loads, func(_ string, l load) bool { return time.Since(l.began) > loadLimit })
			waited = waited || len(c.loads) > 0
			return len(c.loads) == 0
		})
		waited = waited && err == nil && wake.Sleep(ctx, chainGrace)
	}
}
