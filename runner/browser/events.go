package browser

import (
	"slices"

	"crosscheck/witness"
	"crosscheck/witness/value"
)

// Past this backlog, alerts and the page's own calls go unreported.
const maxEvents = 1_000

// Event is news from a Context.
type Event interface{ event() }

// ToolsChanged says that Tools may differ, or that there is a new document. Several changes may give one event.
type ToolsChanged struct{}

// DialogOpened is a confirm or prompt. The page is blocked until Answer is called, which the handler leaves for later.
type DialogOpened struct {
	Type, Message, Default, Origin string
	Answer                         func(accept bool, text string) error
	// Closed is closed when the dialog has gone, answered or not.
	Closed <-chan struct{}
}

// Alerted is an alert, which has been dismissed.
type Alerted struct{ Message string }

// PageCalled is a call that we did not make. The handler releases its Invocation.
type PageCalled struct {
	Tool       witness.Tool
	Arguments  value.Value
	Invocation *Invocation
}

// ToolsUnlisted says, once, that Tools leaves some out. Unlisted has the same Reason.
type ToolsUnlisted struct{ Reason string }

// Overrun says, once for each limit, that something which the page did went unreported.
type Overrun struct{ Message string }

// Crashed says that the main tab crashed or was closed, or that the browser has gone. It is the last event.
// Close causes none.
type Crashed struct{ Reason string }

func (ToolsChanged) event()  {}
func (DialogOpened) event()  {}
func (Alerted) event()       {}
func (PageCalled) event()    {}
func (Crashed) event()       {}
func (ToolsUnlisted) event() {}
func (Overrun) event()       {}

// listening reports whether a handler is there and keeps up.
func (c *Context) listening() bool {
	if c.events.len() >= maxEvents {
		c.tellOnce(Overrun{"the page makes calls or alerts faster than they can be recorded, so some are missing"})
		return false
	}
	return c.opts.OnEvent != nil
}

// tellOnce takes an event of fixed wording.
func (c *Context) tellOnce(event Event) {
	if !slices.Contains(c.told, event) {
		c.told = append(c.told, event)
		c.events.push(event)
	}
}

func (c *Context) deliverEvents() {
	for event := range c.events.all() {
		if _, ok := event.(ToolsChanged); ok {
			c.toolNews.Store(false)
		}
		if c.opts.OnEvent != nil {
			c.opts.OnEvent(event)
		}
	}
}
