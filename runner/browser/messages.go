package browser

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/value"
)

const (
	maxSockets = 256
	textFrame  = 1
)

type messageEvent struct {
	ID    string `json:"requestId"`
	Frame struct {
		Opcode int    `json:"opcode"`
		Data   string `json:"payloadData"`
	} `json:"response"`
}

func (c *Context) onSocketCreated(s *session, event socketEvent) {
	if len(c.sockets) < maxSockets {
		c.sockets[event.ID] = escape.ClipBytes(event.URL, maxText)
	}
	c.noteStarting()
	c.onSocket(s, event)
}

func (c *Context) onSocketClosed(_ *session, event socketEvent) { delete(c.sockets, event.ID) }

// onMessageSent puts a message down to the call that may have sent it. The protocol gives no stack to tell by.
func (c *Context) onMessageSent(_ *session, event messageEvent) {
	if call := c.currentCall(); call != nil && call.takeMessage(event, true) {
		call.effects.unanswered = time.Now()
	}
}

// onMessageReceived lists what may answer a call's own message or write. All else is the server's own news.
func (c *Context) onMessageReceived(s *session, event messageEvent) {
	c.onPushed(s, nil)
	call := c.currentCall()
	if call == nil {
		return
	}
	wrote := slices.ContainsFunc(call.effects.requests, func(r *request) bool { return r.Writes() })
	if (wrote || len(call.effects.messages) > 0) && call.takeMessage(event, false) {
		if !call.effects.unanswered.IsZero() {
			call.effects.unanswered, call.effects.heard = time.Time{}, time.Now()
		}
	}
}

func (i *Invocation) takeMessage(event messageEvent, sent bool) bool {
	// Once a call has its result, only work of its own can send more.
	over := i.answered && len(i.work()) == 0
	if over || len(i.effects.messages) >= maxEffects || witness.IsHeartbeat(event.Frame.Data) {
		return false
	}
	size := len(event.Frame.Data)
	if event.Frame.Opcode != textFrame {
		size = base64.RawStdEncoding.DecodedLen(len(strings.TrimRight(event.Frame.Data, "=")))
	}
	data := value.Text(fmt.Sprintf("(%d bytes)", size))
	if event.Frame.Opcode == textFrame && len(event.Frame.Data) <= maxChangeBytes {
		data = parseText(event.Frame.Data)
	}
	i.effects.messages = append(i.effects.messages,
		witness.SocketMessage{URL: i.context.sockets[event.ID], Sent: sent, Data: data})
	return true
}
