package browser

import (
	"net/http"
	"regexp"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"crosscheck/runner/network"
	"crosscheck/witness/value"
)

const (
	messageMethod = "MESSAGE"
	holdOnScript  = `performance[Symbol.for('crosscheck.hold')]?.()`
	// A longer message carries more than a heartbeat needs.
	maxHeartbeatBytes = 40
	heartbeatWord     = `(p[io]ng|heartbeat|keep.?alive)`
)

// onlyHeartbeat is stricter than heartbeat, since what it matches leaves unasked: the word must be the message's kind,
// and not its data. The digits are Engine.IO's.
var onlyHeartbeat = regexp.MustCompile(`(?i)^[23]$|^"?` + heartbeatWord + `"?\s*$|^\{\s*"` + heartbeatWord + `"\s*:|` +
	`("(type|event|action|op|method|msg|cmd)"\s*:|"phoenix"\s*,)\s*"` + heartbeatWord + `"`)

var workerHoldScript = "(() => {'use strict';\n" + joinScripts("hold") + "installHold()})();" + holdOnScript + "\n//# sourceURL=" + inPageURL

// holdMessages turns inpage/hold.js on in every document and worker, now and later.
func (c *Context) holdMessages() {
	if c.holdsMessages {
		return
	}
	c.holdsMessages = true
	for _, s := range c.sessions {
		c.holdMessagesOf(s)
	}
	for _, f := range c.frames {
		if in := f.pageWorld; in.session != nil {
			post(in.session, runtime.Evaluate, runtime.EvaluateParams{Expression: holdOnScript, UniqueContextID: in.unique})
		}
	}
}

func (c *Context) holdMessagesOf(s *session) {
	if c.holdsMessages && s.worker {
		runFirst(s, workerHoldScript)
	} else if c.holdsMessages {
		runFirst(s, holdOnScript)
	}
}

// runFirst runs a script now in a worker, and before the scripts of each later document in any other session.
func runFirst(s *session, script string) {
	if s.worker {
		post(s, runtime.Evaluate, runtime.EvaluateParams{Expression: script})
	} else if s.tab != nil {
		post(s, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: script})
	}
}

// onMessageHeld takes the trace that inpage/hold.js logs: a function that decides, the socket's address and the message.
func (c *Context) onMessageHeld(s *session, event consoleEvent) {
	if len(event.Args) != 3 {
		return
	}
	address, _ := decode[string](event.Args[1].Value)
	text, _ := decode[string](event.Args[2].Value)
	decide := func(passes string) {
		id := runtime.RemoteObjectID(event.Args[0].ID)
		post(s, runtime.CallFunctionOn, runtime.CallFunctionOnParams{ObjectID: id, FunctionDeclaration: "function () { this(" + passes + ") }"})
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
		r.Method, r.URL = messageMethod, clip(address, maxText)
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
	if len(text) <= maxHeartbeatBytes && onlyHeartbeat.MatchString(text) {
		return true
	}
	message := value.ParseOrText(text)
	return isGraphQLQuery([]byte(message.Get("payload").Or(message).String()))
}
