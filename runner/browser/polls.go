package browser

import (
	"net/url"
	"regexp"

	"crosscheck/witness/escape"
)

// A page that polls by POST sends each round when the last is answered, which may be during a held call.
// This file tells those rounds from the call's writes.

var counterOrID = regexp.MustCompile(`[\w-]*\d[\w-]*`)

// roundOf is what the rounds of one poll have in common: all but the counters and ids in their queries and bodies.
func roundOf(event requestEvent) string {
	address, err := url.Parse(event.Request.URL)
	if err != nil {
		return event.Request.URL
	}
	varying := escape.ClipBytes(address.RawQuery, maxText) + " " + escape.ClipBytes(event.Request.Body, maxText)
	return event.Request.Method + " " + address.Host + address.Path + " " + counterOrID.ReplaceAllString(varying, "0")
}

// noteOwnWrite remembers an open write of the page's own.
func (c *Context) noteOwnWrite(event requestEvent) {
	if len(c.ownWrites) < maxEffects {
		c.ownWrites[event.ID] = roundOf(event)
	}
}

// endOwnWrite lets one more round pass the open hold.
func (c *Context) endOwnWrite(id string) {
	round, own := c.ownWrites[id]
	delete(c.ownWrites, id)
	if hold := c.openHold(); own && hold != nil {
		hold.dueRounds[round] = true
	}
}

// isNextRound reports whether a write repeats the page's own, whose answer has set it off.
func (h *Hold) isNextRound(event requestEvent, cause trace) bool {
	if !cause.heard {
		return false
	}
	round := roundOf(event)
	defer delete(h.dueRounds, round)
	return h.dueRounds[round]
}
