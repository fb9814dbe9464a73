package browser

import (
	"context"
	"errors"
	"fmt"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/domstorage"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
)

const (
	asyncStackDepth = 32
	maxPopups       = 20
)

// New targets wait for us, so that nothing registers a tool or sends a request unseen.
var autoAttach = target.SetAutoAttachParams{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true)}

type asyncStackParams struct {
	MaxDepth int `json:"maxDepth"`
}

// cdproto has only the Debugger domain's twin of this command, which needs the debugger on.
var setAsyncStackDepth = cdp.Command[asyncStackParams, cdp.Empty]{Method: "Runtime.setAsyncCallStackDepth"}

type attachment struct {
	SessionID  target.SessionID `json:"sessionId"`
	TargetID   target.ID        `json:"targetId"`
	TargetInfo struct {
		TargetID  target.ID            `json:"targetId"`
		Type      string               `json:"type"`
		OpenerID  target.ID            `json:"openerId"`
		ContextID cdp.BrowserContextID `json:"browserContextId"`
	} `json:"targetInfo"`
}

// belongsWith reports whether the new target is part of the Context that s is in.
func (a attachment) belongsWith(s *session) bool {
	return s.target == a.TargetInfo.OpenerID || s.owner.id != "" && s.owner.id == a.TargetInfo.ContextID
}

func (c *Context) onAttached(parent *session, event attachment) {
	switch info := event.TargetInfo; info.Type {
	case "page":
		c.adoptPopup(event)
	case "iframe":
		c.adopt(parent, event.SessionID, info.TargetID, false)
	case "worker", "shared_worker":
		c.awaitStartOf(c.adopt(parent, event.SessionID, info.TargetID, true))
	case "service_worker":
		c.adoptServiceWorker(parent, event)
	default:
		post(&session{conn: c.browser.conn, id: event.SessionID}, runtime.RunIfWaitingForDebugger, cdp.Empty{})
	}
}

// adoptServiceWorker learns the secrets in its requests and holds its writes. It does not list them, as most repeat its pages'.
func (c *Context) adoptServiceWorker(parent *session, event attachment) {
	s := &session{conn: c.browser.conn, id: event.SessionID, target: event.TargetInfo.TargetID,
		owner: c, parent: parent, gone: make(chan struct{})}
	c.sessions[s.id] = s
	s.conn.add(s)
	// It is attached through each of its pages as well, and one session is enough to relay its reads.
	if parent == nil {
		c.intercept(s)
		post(s, runtime.Enable, cdp.Empty{})
		post(s, setAsyncStackDepth, asyncStackParams{MaxDepth: asyncStackDepth})
		post(s, network.Enable,
			network.EnableParams{MaxTotalBufferSize: new(int64(0)), MaxPostDataSize: new(int64(maxLessonBytes))})
		c.holdMessagesOf(s)
	}
	c.resumeServiceWorker(s)
}

// isServiceWorker reports whether s is a service worker's own session, and not the one through a page of its.
func (s *session) isServiceWorker() bool { return s.tab == nil && s.parent == nil }

// onRestarted lets a service worker that had gone idle run: it waits for us each time that it starts.
func (c *Context) onRestarted(s *session, _ jsonv2.Value) {
	if s.isServiceWorker() {
		c.holdMessagesOf(s)
	}
	post(s, runtime.RunIfWaitingForDebugger, cdp.Empty{})
}

func (c *Context) adoptPopup(event attachment) {
	tabs := 0
	for _, s := range c.sessions {
		if s.tab == s {
			tabs++
		}
	}
	popup := c.adopt(nil, event.SessionID, event.TargetInfo.TargetID, false)
	if tabs > maxPopups {
		c.tellOnce(Overrun{fmt.Sprintf("the page has more than %d popups, so later ones are closed", maxPopups)})
		post(c.browser.conn.root, target.CloseTarget, target.CloseTargetParams{TargetID: popup.target})
		return
	}
	f := c.frame(popup, cdp.FrameID(popup.target))
	f.prompted = c.currentCall() != nil
	c.sawFormLeave()
	c.expectNavigation(f)
	c.catchUp(popup)
}

// adopt starts to follow a target, and lets it run.
func (c *Context) adopt(parent *session, id target.SessionID, of target.ID, worker bool) *session {
	s := &session{conn: c.browser.conn, id: id, target: of, owner: c, worker: worker, parent: parent, gone: make(chan struct{})}
	if s.tab = s; parent != nil {
		s.tab = parent.tab
	}
	c.sessions[id] = s
	s.conn.add(s)
	post(s, runtime.Enable, cdp.Empty{})
	post(s, setAsyncStackDepth, asyncStackParams{MaxDepth: asyncStackDepth})
	post(s, network.Enable, network.EnableParams{
		MaxTotalBufferSize: new(int64(32 << 20)), MaxResourceBufferSize: new(int64(16 << 20)),
		MaxPostDataSize: new(int64(64 << 10)),
	})
	c.intercept(s)
	c.askAboutCerts(s)
	c.attachChildren(s)
	if !worker {
		c.frame(s, cdp.FrameID(of))
		post(s, inspector.Enable, cdp.Empty{})
		post(s, page.Enable, page.EnableParams{})
		post(s, page.SetLifecycleEventsEnabled, page.SetLifecycleEventsEnabledParams{Enabled: true})
		post(s, domstorage.Enable, cdp.Empty{})
		c.watchTools(s)
		c.emulate(s)
	}
	c.holdMessagesOf(s)
	c.dropUnboundedAPIs(s)
	c.standInForFlags(s)
	post(s, runtime.RunIfWaitingForDebugger, cdp.Empty{})
	return s
}

func (c *Context) emulate(s *session) {
	post(s, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	if zone := c.opts.Timezone; zone != "" {
		post(s, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: zone})
	}
	if locale := c.opts.Locale; locale != "" {
		post(s, emulation.SetLocaleOverride, emulation.SetLocaleOverrideParams{Locale: locale})
		post(s, emulation.SetUserAgentOverride,
			emulation.SetUserAgentOverrideParams{UserAgent: c.UserAgent(), AcceptLanguage: locale})
	}
}

func (c *Context) onDetached(_ *session, event attachment) {
	if s := c.sessions[event.SessionID]; s != nil {
		c.drop(s, errors.New("the tab was closed"))
	}
}

func (c *Context) onCrashed(s *session, _ jsonv2.Value) {
	if s.tab == nil {
		// A service worker has only gone idle.
		return
	}
	if s.parent == nil {
		// A shared worker may start again, and would wait for a session that nobody follows.
		post(s.conn.root, target.DetachFromTarget, target.DetachFromTargetParams{SessionID: s.id})
		c.drop(s, errors.New("the tab crashed"))
		return
	}
	// A crashed frame keeps its session, and may load again.
	if f := c.frames[cdp.FrameID(s.target)]; f != nil {
		c.removeFrame(f, "the tool's frame crashed")
	}
}

// drop lets go of a session and all that lived in it.
func (c *Context) drop(s *session, why error) {
	if s == c.main {
		c.endLocked(why, true)
		go c.disposal.Do(c.dispose)
		return
	}
	delete(c.sessions, s.id)
	s.end(why)
	c.closeDialog(s, false)
	for _, child := range c.sessions {
		if child.parent == s {
			c.drop(child, why)
		}
	}
	for _, f := range c.frames {
		if f.session == s {
			c.removeFrame(f, why.Error())
		}
	}
	c.abandonRequests(func(r *request) bool { return r.session == s })
}

// barrier returns once all that the session's scripts had done when it was sent has been applied.
func barrier(ctx context.Context, s *session) error {
	_, err := command(ctx, s, returning[cdp.Empty](runtime.Evaluate), runtime.EvaluateParams{Expression: "0"})
	return err
}
