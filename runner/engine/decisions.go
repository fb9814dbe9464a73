package engine

import (
	"strings"

	"crosscheck/runner/gate"
	"crosscheck/witness/judge"
	"crosscheck/witness/record"
)

func (c *Call) approve() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.approved = true
}

func (c *Call) decline(how judge.Declined) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.declined = how
}

// keepDenial keeps the reason for which a dialog of the call was denied, if one was given.
func (c *Call) keepDenial(ruling gate.Ruling) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if ruling.Reason != "" {
		c.denial = "the page's dialog was " + ruling.Denial()
	}
}

// tellDenial adds that reason to the call's message, since the page's own reply cannot have it.
func (c *Call) tellDenial() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.denial != "" {
		c.known.Message, c.denial = strings.TrimPrefix(c.known.Message+"; "+c.denial, "; "), ""
	}
}

// learnDecisions copies what the gate has decided about the call and its dialogs.
func (c *Call) learnDecisions() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.known.Declined, c.known.Approved = c.declined, c.approved || c.intent.grant != nil
	c.known.DenialUnused = c.intent.Scripted == record.Denied && !c.asked
}
