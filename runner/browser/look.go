package browser

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"

	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/escape"
	"crosscheck/witness/value"
)

const (
	// lookLimit bounds one reading of the page, and maxWatchedFrames how many frames and popups are read.
	lookLimit        = 5 * time.Second
	maxWatchedFrames = 20
	unreadPage       = "the page could not be read"
)

// frameReport is what inpage/watch.js says of one document.
type frameReport struct {
	// Call is the mark of the call that the changes belong to.
	Call      uint64               `json:"call"`
	Changes   []witness.PageChange `json:"changes"`
	More      int                  `json:"more"`
	Passing   []witness.PageChange `json:"passing"`
	Looks     []string             `json:"looks"`
	Drawn     bool                 `json:"drawn"`
	Passwords []field              `json:"passwords"`
	Heading   heading              `json:"heading"`
	// Sum differs between any two readings that do.
	Sum string `json:"sum"`
	// Marked says that a mark has been made in the document, and Stored is inpage/stored.js's news, if that was asked for.
	Marked bool        `json:"marked"`
	Stored value.Value `json:"stored"`
	// Late, Pending and Notes may belong to any call.
	Late []struct {
		witness.PageChange
		Owner uint64 `json:"owner"`
		Looks string `json:"looks"`
	} `json:"late"`
	Pending []pageWork `json:"pending"`
	Notes   []note     `json:"notes"`

	frame *frame
	// address is empty for the main page.
	address string
}

// lastWords is what a document says as it is left during a call.
type lastWords struct {
	Call  uint64       `json:"call"`
	Notes []note       `json:"notes"`
	Start jsonv2.Value `json:"start"`
}

// mark ends the reading of the open call, and starts that of next. With begun, next has started already.
func (c *Context) mark(ctx context.Context, next *Invocation, begun bool) {
	c.visitFrames(ctx, next, func(*frame) string { return fmt.Sprintf("mark(%d, %t)", next.mark, begun) })
	cookies := c.currentCookies(ctx)
	c.update(func() {
		c.marked = next
		next.effects.cookies = cookieReadings{cookies, cookies}
	})
}

// markWithoutWaiting is mark for a call that is about to be sent to a quiet page, and reports false for any other. A page
// takes its commands in order, so the mark is made, and its report taken in, before the call begins.
func (c *Context) markWithoutWaiting(ctx context.Context, next *Invocation) bool {
	cookies := c.currentCookies(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	frames := c.framesInSight(next)
	// A document's first mark may wait in the page, and the call would pass it.
	if !c.isQuiet() || slices.ContainsFunc(frames, func(f *frame) bool { return !f.doc.marked || !f.steady() }) {
		return false
	}
	next.effects.cookies = cookieReadings{cookies, cookies}
	asked := newReusable[heading](c)
	for i, f := range frames {
		postThen(f.session, evaluateInPage, watcherCall(f, f.ourWorld(), fmt.Sprintf("mark(%d, false)", next.mark)),
			func(result evaluation, err error) {
				report, unread := watcherAnswer[frameReport](result)
				c.takeAnswer(next, f, asked, report, cmp.Or(err, unread))
				if i == len(frames)-1 {
					c.marked = next
				}
			})
	}
	return true
}

// Unmark ends the reading of the latest call. What changes from now on is the page's own doing.
func (c *Context) Unmark(ctx context.Context) {
	c.update(func() { c.marked = nil })
	c.tellWatchers(ctx, "close()")
}

// Look reads what the latest call has done to the page and its cookies so far, and returns the work that calls have left.
func (c *Context) Look(ctx context.Context) check.Pending {
	var call *Invocation
	justRead := false
	c.update(func() {
		call, justRead = c.marked, c.settledLook.reading == c.marked && c.settledLook.stands(c) &&
			time.Since(c.settledLook.at) < chainGrace
		c.settledLook = reusable[*Invocation]{}
	})
	if call == nil {
		return check.Pending{}
	}
	if !justRead {
		c.lookAt(ctx, call, false)
	}
	cookies := c.currentCookies(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	if cookies != nil {
		call.effects.cookies.after = cookies
	}
	return c.pending()
}

// lookAt has each frame report on a call. With storage, the call's own frame adds the news of its localStorage.
func (c *Context) lookAt(ctx context.Context, call *Invocation, storage bool) {
	c.update(func() { c.lookedAt = time.Now() })
	c.visitFrames(ctx, call, func(f *frame) string {
		start := "null"
		if f.left.Call == call.mark && len(f.left.Start) > 0 {
			start = string(f.left.Start)
		}
		f.left = lastWords{}
		return fmt.Sprintf("look(%d, %t, %t, %s, %t)", call.mark, call.answered, f.doc.serial > call.mark,
			start, storage && f == call.frame)
	})
}

// Answered says that the call has its result. From then on, what the page's own timers change is not put down to it.
// A write that is still open has been given up on, and is not waited for again.
func (i *Invocation) Answered() {
	i.context.update(func() {
		i.answered, i.context.settledLook = true, reusable[*Invocation]{} // the page has yet to hear of this
		for _, r := range i.effects.requests {
			r.open = r.open && (r.Status != 0 || !r.Writes())
		}
	})
}

// visitFrames calls a method of the watcher in each frame that is in sight, and takes in the reports. method runs under
// the lock.
func (c *Context) visitFrames(ctx context.Context, call *Invocation, method func(*frame) string) {
	ctx, cancel := context.WithTimeout(ctx, lookLimit)
	defer cancel()
	var readers sync.WaitGroup
	c.update(func() {
		call.effects.unread = nil
		asked := newReusable[heading](c)
		for _, f := range c.framesInSight(call) {
			if !f.steady() || c.blocked(f.session.tab) {
				c.missFrame(call, f)
				continue
			}
			method := method(f)
			readers.Go(func() {
				report, err := askWatcher[frameReport](ctx, c, f, method)
				c.update(func() { c.takeAnswer(call, f, asked, report, err) })
			})
		}
	})
	readers.Wait()
}

// takeAnswer takes in f's report, or the error that came in its place.
func (c *Context) takeAnswer(call *Invocation, f *frame, asked reusable[heading], report frameReport, err error) {
	if err != nil {
		c.missFrame(call, f)
		return
	}
	// The call keeps its report, which must not hold on to stored values.
	stored := report.Stored
	report.Stored = value.Value{}
	c.takeReport(f, report)
	if asked.reading = report.Heading; f == c.top() {
		c.heading = asked
	}
	if stored.Kind() == value.Object {
		call.storageNews = stored
	}
}

// missFrame notes a frame that could not be read. Whatever it has pending is unknown, so it is not at rest.
func (c *Context) missFrame(call *Invocation, f *frame) {
	c.changes++
	f.doc.sum = ""
	if c.frames[f.id] != f || f.parent != nil && f != call.frame && !f.doc.watched {
		return
	}
	call.effects.unread = appendNew(call.effects.unread, unreadPage)
	f.doc.work, f.doc.workAt = []pageWork{{Owner: call.mark, Kind: "task"}}, time.Now()
}

// framesInSight lists the frames and popups that are the site's own or have had tools, and notes the others on call.
func (c *Context) framesInSight(call *Invocation) (frames []*frame) {
	site := siteOf(c.top().doc.origin)
	for _, f := range slices.SortedFunc(maps.Values(c.frames), func(a, b *frame) int {
		return cmp.Compare(a.serial, b.serial)
	}) {
		own := f == c.top() || len(f.doc.tools) > 0 || f.doc.watched || siteOf(f.doc.origin) == site ||
			f.parent == nil && f.doc.url == "about:blank"
		switch {
		case own && len(frames) < maxWatchedFrames:
			frames = append(frames, f)
		case call != nil && strings.HasPrefix(f.doc.origin, "http"):
			call.effects.unread = appendNew(call.effects.unread, "a frame or popup of "+escape.ClipBytes(f.doc.origin, 200))
		}
	}
	return frames
}

func (c *Context) takeReport(f *frame, report frameReport) {
	f.doc.watched, f.doc.marked, f.doc.sum = true, report.Marked, report.Sum
	f.doc.work, f.doc.workAt = report.Pending, time.Now()
	if report.frame = f; f != c.top() {
		report.address = escape.ClipBytes(f.doc.url, maxText)
	}
	if call := c.callByMark(report.Call); call != nil {
		call.effects.reports = append(slices.DeleteFunc(call.effects.reports, func(r frameReport) bool {
			return r.frame == f
		}), report)
	}
	for _, late := range report.Late {
		if call := c.callByMark(late.Owner); call != nil && late.Looks == "" && len(call.effects.late) < maxEffects {
			late.Frame = report.address
			call.effects.late = append(call.effects.late, late.PageChange)
		}
	}
	c.takeNotes(report.Notes)
	c.learnFields(report.Passwords)
}

// onWatcherMessage takes a document's last words. A message with none only reports a change.
func (c *Context) onWatcherMessage(payload string) {
	id, text, _ := strings.Cut(payload, " ")
	if words, err := decode[lastWords]([]byte(text)); err == nil && c.frames[cdp.FrameID(id)] != nil {
		c.frames[cdp.FrameID(id)].left = words
		c.takeNotes(words.Notes)
	}
}

func (c *Context) callByMark(mark uint64) *Invocation {
	for _, call := range slices.Backward(c.calls) {
		if call.mark == mark && mark != 0 {
			return call
		}
	}
	return nil
}

func appendNew(texts []string, text string) []string {
	if len(texts) >= maxEffects || slices.Contains(texts, text) {
		return texts
	}
	return append(texts, text)
}
