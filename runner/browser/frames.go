package browser

import (
	"cmp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/cdp"
)

// A page may ask for a navigation that never starts, such as to a mailto: link.
const navigationStartLimit = time.Second

// serials orders frames, documents, registrations and calls, across all browsers.
var serials atomic.Uint64

// frame is a tab's top frame or an iframe. It outlives its documents.
type frame struct {
	id      cdp.FrameID
	serial  uint64
	parent  *frame
	session *session
	doc     *document
	// pageWorld is where the page's own scripts run. A frame's first page may take over that of its blank document.
	pageWorld world
	// requested identifies a navigation that the page has asked for, and loading one that has started.
	requested uint64
	loading   cdp.LoaderID
	// status is the HTTP status of the navigation under way.
	status int
	// trialTokens are those in the Origin-Trial header of the latest navigation.
	trialTokens []string
	// prompted marks a popup that an act or a call has opened.
	prompted bool
	// left is what the former document said last, if it was left during a call.
	left lastWords
}

// document is one page load in a frame.
type document struct {
	serial      uint64
	loader      cdp.LoaderID
	url, origin string
	status      int
	// unreachable marks the browser's own error page.
	unreachable bool
	parsing     bool
	tools       []*registration
	world       world
	entries     entryPoints
	// unlisted says why a tool of this document was left out.
	unlisted string
	// unasked are the tools whose schema may be missing, and asking is set while that is being looked into.
	unasked []*registration
	asking  bool
	// permit, and registering, the stack of the tool about to be announced, are for the shim's tools.
	permit      permit
	registering *stack
	// scriptError is the first uncaught exception.
	scriptError string
	scripts     scriptLoads
	began       time.Time
	// started says that its start has been waited for.
	started bool
	// watched says that inpage/watch.js is installed, and marked that it has opened a call.
	watched, marked bool
	// work is what calls had pending in the document at workAt, and sum stands for all that it showed then.
	sum    string
	work   []pageWork
	workAt time.Time
}

// leaving reports whether f's document is about to be replaced.
func (f *frame) leaving() bool {
	return f != nil && (f.requested != 0 || f.loading != "" || f.parent.leaving())
}

func (f *frame) steady() bool { return !f.leaving() && !f.doc.parsing }

// frame returns the frame with that id, which is new if s is the first to speak of it.
func (c *Context) frame(s *session, id cdp.FrameID) *frame {
	f := c.frames[id]
	if f == nil {
		f = &frame{id: id, serial: serials.Add(1), session: s, doc: &document{serial: serials.Add(1), url: "about:blank"}}
		c.frames[id] = f
	}
	return f
}

func (c *Context) top() *frame { return c.frame(c.main, cdp.FrameID(c.main.target)) }

type frameEvent struct {
	FrameID        cdp.FrameID  `json:"frameId"`
	ParentID       cdp.FrameID  `json:"parentFrameId"`
	LoaderID       cdp.LoaderID `json:"loaderId"`
	URL            string       `json:"url"`
	Name           string       `json:"name"`
	Reason         string       `json:"reason"`
	Disposition    string       `json:"disposition"`
	NavigationType string       `json:"navigationType"`
}

func (c *Context) onFrameAttached(s *session, event frameEvent) {
	f := c.frame(s, event.FrameID)
	if f.parent = c.frames[event.ParentID]; f.parent != nil && f.doc.origin == "" {
		f.doc.origin = f.parent.doc.origin
	}
}

func (c *Context) onFrameDetached(_ *session, event frameEvent) {
	// A swapped frame lives on in another session.
	if f := c.frames[event.FrameID]; f != nil && event.Reason != "swap" {
		c.removeFrame(f, "the tool's frame was removed")
	}
}

func (c *Context) removeFrame(f *frame, why string) {
	delete(c.frames, f.id)
	f.requested, f.loading, f.parent, f.doc.parsing = 0, "", nil, false
	for _, call := range c.calls {
		if call.frame == f {
			call.finish(Answer{Ending: NoAnswer, Message: why})
		}
	}
	c.leaveDocument(f, why)
}

// leaveDocument drops what belonged to f's document. The browser sends no toolsRemoved for it.
func (c *Context) leaveDocument(f *frame, why string) {
	for _, child := range c.frames {
		if child.parent == f {
			c.removeFrame(child, why)
		}
	}
	c.abandonRequests(func(r *request) bool { return r.doc == f.doc && !r.navigation })
	if len(f.doc.tools) > 0 || f.parent == nil {
		c.toolsChanged()
	}
	f.doc.tools = nil
}

func (c *Context) onNavigationRequested(s *session, event frameEvent) {
	if event.Disposition != "currentTab" {
		return
	}
	if strings.HasPrefix(event.Reason, "formSubmission") {
		c.sawFormLeave()
	}
	c.expectNavigation(c.frame(s, event.FrameID))
}

func (c *Context) expectNavigation(f *frame) {
	request := serials.Add(1)
	f.requested = request
	c.updateAfter(navigationStartLimit, func() {
		if f.requested == request {
			f.requested = 0
		}
	})
	c.followNavigation(f)
}

func (c *Context) onNavigationStarted(s *session, event frameEvent) {
	f := c.frame(s, event.FrameID)
	f.requested = 0
	if !strings.HasSuffix(strings.ToLower(event.NavigationType), "samedocument") {
		f.loading, f.status = event.LoaderID, 0
		c.followNavigation(f)
	}
}

type navigatedEvent struct {
	Frame struct {
		ID          cdp.FrameID  `json:"id"`
		ParentID    cdp.FrameID  `json:"parentId"`
		LoaderID    cdp.LoaderID `json:"loaderId"`
		URL         string       `json:"url"`
		Origin      string       `json:"securityOrigin"`
		Unreachable string       `json:"unreachableUrl"`
	} `json:"frame"`
}

func (c *Context) onNavigated(s *session, event navigatedEvent) {
	to := event.Frame
	f := c.frame(s, to.ID)
	c.leaveDocument(f, "the page left before the tool replied")
	f.session, f.parent, f.requested = s, c.frames[to.ParentID], 0
	f.doc = &document{
		serial: serials.Add(1), loader: to.LoaderID, url: cmp.Or(to.Unreachable, to.URL), origin: to.Origin,
		status: f.status, unreachable: to.Unreachable != "", parsing: true, began: time.Now(),
	}
	if strings.HasPrefix(to.URL, "about:") && f.parent != nil {
		f.doc.origin = f.parent.doc.origin
	}
	if f == c.top() {
		c.forgetEarlierPages(to.LoaderID)
	}
	if f.loading == to.LoaderID {
		f.loading = ""
	}
	for _, call := range c.calls {
		call.sawCommit(f)
	}
}

func (c *Context) onNavigatedWithin(_ *session, event frameEvent) {
	if f := c.frames[event.FrameID]; f != nil {
		f.requested, f.doc.url = 0, event.URL
	}
}

func (c *Context) onLifecycle(_ *session, event frameEvent) {
	if f := c.frames[event.FrameID]; f != nil && event.Name == "DOMContentLoaded" && event.LoaderID == f.doc.loader {
		f.doc.parsing = false
	}
}

func (c *Context) onStoppedLoading(_ *session, event frameEvent) {
	if f := c.frames[event.FrameID]; f != nil {
		f.loading, f.doc.parsing = "", false
	}
}
