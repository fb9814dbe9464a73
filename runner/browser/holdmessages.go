package browser

import (
	"net/http"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"crosscheck/runner/network"
	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/value"
)

const (
	messageMethod = "MESSAGE"
	holdOnScript  = `performance[Symbol.for('crosscheck.hold')]?.()`
	// A longer heartbeat has room for data, so it does not leave unasked.
	maxUnaskedBytes = 40
)

var workerHoldScript = "(() => {'use strict';\n" + joinScripts("hold") + "installHold()})()\n//# sourceURL=" + inPageURL

// holdMessages turns inpage/hold.js on in every document and worker, now and later.
func (c *Context) holdMessages() {
	if c.holdsMessages {
		return
	}
	c.holdsMessages = true
	for _, s := range c.sessions {
		runFirst(s, holdOnScript)
	}
	for _, f := range c.frames {
		if in := f.pageWorld; in.session != nil {
			post(in.session, runtime.Evaluate, runtime.EvaluateParams{Expression: holdOnScript, UniqueContextID: in.unique})
		}
	}
}

// holdMessagesOf readies a target that has not run yet. A worker may take its socket's methods long before the first hold.
func (c *Context) holdMessagesOf(s *session) {
	if s.worker || s.isServiceWorker() {
		runFirst(s, workerHoldScript)
	}
	if c.holdsMessages {
		runFirst(s, holdOnScript)
	}
}

// runFirst runs a script now in a worker, and before the scripts of each later document in any other session.
func runFirst(s *session, script string) {
	if s.worker || s.isServiceWorker() {
		post(s, runtime.Evaluate, runtime.EvaluateParams{Expression: script})
	} else if s.tab != nil {
		post(s, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: script})
	}
}

// onMessageHeld takes the trace that inpage/hold.js logs: a function that decides, the channel's address and the message.
// One with a single word tells of a new worker.
func (c *Context) onMessageHeld(s *session, event consoleEvent) {
	if len(event.Args) == 1 {
		c.noteWorkerMade()
	}
	if len(event.Args) != 3 {
		return
	}
	address, _ := decode[string](event.Args[1].Value)
	text, _ := decode[string](event.Args[2].Value)
	decide := func(passes string) {
		id := runtime.RemoteObjectID(event.Args[0].ID)
		post(s, runtime.CallFunctionOn,
			runtime.CallFunctionOnParams{ObjectID: id, FunctionDeclaration: "function () { this(" + passes + ") }"})
		post(s, runtime.ReleaseObject, runtime.ReleaseObjectParams{ObjectID: id})
	}
	known, cause := &s.entries, event.Stack.trace()
	if f := c.frameOfWorld(s, event.World); f != nil {
		known = &f.doc.entries
	}
	call, _ := c.attribute(cause, known, s.worker)
	block := func() {
		decide("false")
		r := &request{session: s, call: call, sure: true}
		r.Method, r.URL = messageMethod, escape.ClipBytes(address, maxText)
		if r.block(text); call != nil {
			r.collect()
		}
	}
	switch hold := c.holdOf(cause, call, known, s.worker); {
	case c.refuses(network.Outgoing{Method: http.MethodGet, URL: address, Writes: true}) != nil:
		block()
	case hold == nil || onlyReads(text):
		decide("true")
	default:
		hold.ask(Write{messageMethod, address, parseText(text)}, func() { decide("true") }, block)
	}
}

// onlyReads reports whether a message is a heartbeat, or a GraphQL query, bare or as graphql-ws wraps it.
func onlyReads(text string) bool {
	if text != "" && len(text) <= maxUnaskedBytes && witness.IsHeartbeat(text) {
		return true
	}
	message := value.ParseOrText(text)
	return isGraphQLQuery([]byte(message.Get("payload").Or(message).String()))
}
