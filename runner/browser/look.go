package browser

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/runtime"

	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/record"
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
	var cookies []*http.Cookie
	c.visitFrames(ctx, next, func(*frame) string { return fmt.Sprintf("mark(%d, %t)", next.mark, begun) }, &cookies)
	c.update(func() {
		c.marked = next
		next.effects.cookies = cookieReadings{cookies, cookies}
	})
}

// Unmark ends the reading of the latest call. What changes from now on is the page's own doing.
func (c *Context) Unmark(ctx context.Context) {
	c.update(func() { c.marked = nil })
	c.tellWatchers(ctx, "close()")
}

// Look reads what the latest call has done to the page and its cookies so far, and returns the work that calls have left.
func (c *Context) Look(ctx context.Context) check.Pending {
	var call *Invocation
	answered := false
	c.update(func() { call, answered, c.lookedAt = c.marked, c.marked != nil && c.marked.answered, time.Now() })
	if call == nil {
		return check.Pending{}
	}
	var cookies []*http.Cookie
	c.visitFrames(ctx, call, func(f *frame) string {
		start := "null"
		if f.left.Call == call.mark && len(f.left.Start) > 0 {
			start = string(f.left.Start)
		}
		f.left = lastWords{}
		return fmt.Sprintf("look(%d, %t, %t, %s)", call.mark, answered, f.doc.serial > call.mark, start)
	}, &cookies)
	c.mu.Lock()
	defer c.mu.Unlock()
	if cookies != nil {
		call.effects.cookies.after = cookies
	}
	return c.pending()
}

// Answered says that the call has its result. From then on, what the page's own timers change is not put down to it.
// A write that is still open has been given up on, and is not waited for again.
func (i *Invocation) Answered() {
	i.context.update(func() {
		i.answered = true
		for _, r := range i.effects.requests {
			r.open = r.open && (r.Status != 0 || !r.Writes())
		}
	})
}

// visitFrames calls a method of the watcher in each frame that is in sight, and takes in the reports. Beside that it
// reads the cookies. method runs under the lock.
func (c *Context) visitFrames(ctx context.Context, call *Invocation, method func(*frame) string, cookies *[]*http.Cookie) {
	ctx, cancel := context.WithTimeout(ctx, lookLimit)
	defer cancel()
	var readers sync.WaitGroup
	readers.Go(func() {
		if read, err := c.Cookies(ctx, ""); err == nil {
			*cookies = append([]*http.Cookie{}, read...)
		}
	})
	c.update(func() {
		call.effects.unread = nil
		for _, f := range c.framesInSight(call) {
			if !f.steady() || c.blocked(f.session.tab) {
				c.missFrame(call, f)
				continue
			}
			asked := method(f)
			readers.Go(func() {
				report, err := askWatcher[frameReport](ctx, c, f, asked)
				c.update(func() {
					if err != nil {
						c.missFrame(call, f)
					} else {
						c.takeReport(f, report)
					}
				})
			})
		}
	})
	readers.Wait()
}

// missFrame notes a frame that could not be read. Whatever it has pending is unknown, so it is not at rest.
func (c *Context) missFrame(call *Invocation, f *frame) {
	if c.frames[f.id] != f || f.parent != nil && f != call.frame && !f.doc.watched {
		return
	}
	call.effects.unread = appendNew(call.effects.unread, unreadPage)
	f.doc.work, f.doc.workAt = []pageWork{{Owner: call.mark, Kind: "task"}}, time.Now()
}

// framesInSight lists the frames and popups that are the site's own or have had tools, and notes the others on call.
func (c *Context) framesInSight(call *Invocation) (frames []*frame) {
	site := siteOf(c.top().doc.origin)
	for _, f := range slices.SortedFunc(maps.Values(c.frames), func(a, b *frame) int { return cmp.Compare(a.serial, b.serial) }) {
		own := f == c.top() || len(f.doc.tools) > 0 || f.doc.watched || siteOf(f.doc.origin) == site ||
			f.parent == nil && f.doc.url == "about:blank"
		switch {
		case own && len(frames) < maxWatchedFrames:
			frames = append(frames, f)
		case call != nil && strings.HasPrefix(f.doc.origin, "http"):
			call.effects.unread = appendNew(call.effects.unread, "a frame or popup of "+clip(f.doc.origin, 200))
		}
	}
	return frames
}

func (c *Context) takeReport(f *frame, report frameReport) {
	f.doc.watched, f.doc.work, f.doc.workAt = true, report.Pending, time.Now()
	if report.frame = f; f != c.top() {
		report.address = clip(f.doc.url, maxText)
	}
	if call := c.callByMark(report.Call); call != nil {
		call.effects.reports = append(slices.DeleteFunc(call.effects.reports, func(r frameReport) bool { return r.frame == f }), report)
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

func (c *Context) onLastWords(payload string) {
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

// askWatcher calls a method of inpage/watch.js in f's document, where it is installed on first use.
func askWatcher[T any](ctx context.Context, c *Context, f *frame, method string) (answer T, err error) {
	in, err := c.worldOf(ctx, f)
	if err != nil {
		return answer, err
	}
	watcher := `document[Symbol.for('watcher')]`
	c.update(func() {
		if !in.doc.watched {
			watcher = fmt.Sprintf("(%s ??= %s)", watcher, watcherSource(f.id))
		}
	})
	result, err := command(ctx, in.session, returning[evaluation](runtime.Evaluate), runtime.EvaluateParams{
		Expression: watcher + "." + method, UniqueContextID: in.unique, ReturnByValue: new(true), AwaitPromise: new(true),
	})
	switch {
	case err != nil:
		return answer, err
	case result.Exception != nil:
		return answer, result.Exception
	case len(result.Result.Value) == 0:
		return answer, nil
	}
	return decode[T](result.Result.Value)
}

// tellWatchers calls a method in each document that has a watcher, and reports whether any answered true.
func (c *Context) tellWatchers(ctx context.Context, method string) bool {
	ctx, cancel := context.WithTimeout(ctx, lookLimit)
	defer cancel()
	var told sync.WaitGroup
	var agreed atomic.Bool
	c.update(func() {
		for _, f := range c.frames {
			if f.doc.watched && f.steady() {
				told.Go(func() {
					// A document that has gone meanwhile has nothing left to do.
					if yes, _ := askWatcher[bool](ctx, c, f, method); yes {
						agreed.Store(true)
					}
				})
			}
		}
	})
	told.Wait()
	return agreed.Load()
}

// Outline reads the page out as a person would, and counts the lines that it leaves out.
func (c *Context) Outline(ctx context.Context) (lines []string, more int) {
	const mostLines = 200
	ctx, cancel := context.WithTimeout(ctx, lookLimit)
	defer cancel()
	var frames []*frame
	c.update(func() {
		frames = slices.DeleteFunc(c.framesInSight(nil), func(f *frame) bool { return f != c.top() && !f.steady() })
	})
	for _, f := range frames {
		read, err := askWatcher[record.PageShown](ctx, c, f, fmt.Sprintf("outline(%d)", mostLines-len(lines)))
		if err == nil {
			lines, more = append(lines, read.Lines...), more+read.More
		}
	}
	return lines, more
}

func appendNew(texts []string, text string) []string {
	if len(texts) >= maxEffects || slices.Contains(texts, text) {
		return texts
	}
	return append(texts, text)
}
