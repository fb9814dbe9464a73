package browser

import (
	"errors"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp/jsonv2"
)

const (
	// Past this backlog console messages are dropped, so that a chatty page keeps its session.
	busyInbox     = 5_000
	maxInbox      = 100_000
	maxInboxBytes = 128 << 20
)

var errFlooded = errors.New("the page sent more events than can be followed")

// delivery is an event, or with awaited a response. from is nil for the browser's own session.
type delivery struct {
	from    *session
	message *cdproto.Message
	awaited *exchange
}

type handler func(c *Context, from *session, params jsonv2.Value)

func on[E any](handle func(*Context, *session, E)) handler {
	return func(c *Context, from *session, params jsonv2.Value) {
		if event, err := decode[E](params); err == nil {
			handle(c, from, event)
		}
	}
}

// handlers run under the Context's lock, and never wait.
var handlers = map[cdproto.MethodType]handler{
	"Target.attachedToTarget":            on((*Context).onAttached),
	"Target.targetCreated":               on((*Context).onTargetCreated),
	"Target.detachedFromTarget":          on((*Context).onDetached),
	"Inspector.targetCrashed":            (*Context).onCrashed,
	"Inspector.targetReloadedAfterCrash": (*Context).onRestarted,

	"Page.frameAttached":            on((*Context).onFrameAttached),
	"Page.frameDetached":            on((*Context).onFrameDetached),
	"Page.frameRequestedNavigation": on((*Context).onNavigationRequested),
	"Page.frameStartedNavigating":   on((*Context).onNavigationStarted),
	"Page.frameNavigated":           on((*Context).onNavigated),
	"Page.navigatedWithinDocument":  on((*Context).onNavigatedWithin),
	"Page.lifecycleEvent":           on((*Context).onLifecycle),
	"Page.frameStoppedLoading":      on((*Context).onStoppedLoading),
	"Page.javascriptDialogOpening":  on((*Context).onDialogOpening),
	"Page.javascriptDialogClosed":   on((*Context).onDialogClosed),

	"Runtime.executionContextCreated": on((*Context).onWorldCreated),
	"Runtime.bindingCalled":           on((*Context).onBinding),
	"Runtime.consoleAPICalled":        on((*Context).onConsole),
	"Runtime.exceptionThrown":         on((*Context).onException),

	"Network.requestWillBeSent": on((*Context).onRequest),
	"Network.responseReceived":  on((*Context).onResponse),
	"Network.loadingFinished":   on((*Context).onRequestFinished),
	"Network.loadingFailed":     on((*Context).onRequestFailed),

	"Network.webSocketCreated":       on((*Context).onSocketCreated),
	"Network.webSocketClosed":        on((*Context).onSocketClosed),
	"Network.webSocketFrameSent":     on((*Context).onMessageSent),
	"Network.webSocketFrameReceived": on((*Context).onMessageReceived),
	"Network.webTransportCreated":    on((*Context).onSocket),
	"Fetch.authRequired":             on((*Context).onChallenge),
	"Security.certificateError":      on((*Context).onCertError),
	"Fetch.requestPaused":            on((*Context).onPaused),

	"Network.eventSourceMessageReceived":        (*Context).onPushed,
	"Network.webSocketWillSendHandshakeRequest": func(*Context, *session, jsonv2.Value) {}, // only learnFrom reads it

	"DOMStorage.domStorageItemAdded":    on((*Context).onStorageItem),
	"DOMStorage.domStorageItemUpdated":  on((*Context).onStorageItem),
	"DOMStorage.domStorageItemRemoved":  on((*Context).onStorageItem),
	"DOMStorage.domStorageItemsCleared": on((*Context).onStorageCleared),

	"WebMCP.toolsAdded":    on((*Context).onToolsAdded),
	"WebMCP.toolsRemoved":  on((*Context).onToolsRemoved),
	"WebMCP.toolInvoked":   on((*Context).onToolInvoked),
	"WebMCP.toolResponded": on((*Context).onToolResponded),
}

// receive queues a message. The pipe's reader calls it, so it takes no lock that a page could keep busy.
func (c *Context) receive(d delivery) {
	backlog := c.inbox.len()
	switch method := d.message.Method; {
	case d.awaited == nil && handlers[method] == nil:
	case d.awaited == nil && d.message.Error != nil:
		if !canBeMissed(method) {
			c.giveUp(errOversized)
		}
	case isConsole(method) && (backlog > busyInbox || c.inboxBytes.Load() > maxInboxBytes/2):
	case backlog > maxInbox || c.inboxBytes.Load() > maxInboxBytes:
		c.giveUp(errFlooded)
	default:
		c.inboxBytes.Add(int64(len(d.message.Params)))
		c.inbox.push(d)
	}
}

// heardFromServiceWorker leaves out what only learnFrom reads.
func heardFromServiceWorker(method cdproto.MethodType) bool {
	return method == "Runtime.consoleAPICalled" || method.Domain() != "Network" && method.Domain() != "Runtime"
}

func (c *Context) giveUp(why error) {
	if !c.flooded.Swap(true) {
		go c.crash(why)
	}
}

func (c *Context) applyMessages() {
	for d := range c.inbox.all() {
		c.inboxBytes.Add(-int64(len(d.message.Params)))
		c.learnFrom(d.message)
		c.update(func() {
			if d.awaited == nil && reportsChange(d.message.Method) {
				c.changes++
			}
			switch {
			case c.err != nil:
			case d.awaited != nil:
				d.awaited.finish(d.message)
			case d.from != nil && d.from.isServiceWorker() && d.message.Method == "Network.requestWillBeSent":
				on((*Context).onServiceWorkerRequest)(c, d.from, d.message.Params)
			case d.from != nil && d.from.isServiceWorker() && !heardFromServiceWorker(d.message.Method):
			case d.from == nil || c.sessions[d.from.id] != nil:
				handlers[d.message.Method](c, d.from, d.message.Params)
			}
		})
	}
}
