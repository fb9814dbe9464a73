package engine

import (
	"slices"
	"sync"

	"crosscheck/witness"
	"crosscheck/witness/judge"
	"crosscheck/witness/reply"
	"crosscheck/witness/value"
)

// Limits on the calls that an engine holds.
const (
	MaxOpenCalls = 256
	keptResults  = 128
)

// calls are an engine's open calls and its latest results. Older results are in the ledger.
type calls struct {
	// starting makes looking for an identical call and starting a new one a single step.
	starting sync.Mutex
	mu       sync.Mutex
	list     []*Call
}

func (cs *calls) add(c *Call) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	// Most calls end before a few more have started, so only the latest are looked at.
	recent := max(0, len(cs.list)-8)
	cs.list = append(cs.list[:recent+len(slices.DeleteFunc(cs.list[recent:], (*Call).hasDeliveredBulk))], c)
	if len(cs.list) <= keptResults {
		return
	}
	i := slices.IndexFunc(cs.list, func(c *Call) bool { return c.isDone() && !c.retriedBy(c.session, c.intent) })
	if i < 0 && len(cs.list) > 4*MaxOpenCalls {
		i = slices.IndexFunc(cs.list, (*Call).isDone)
	}
	if i >= 0 {
		cs.list = slices.Delete(cs.list, i, i+1)
	}
}

// hasDeliveredBulk reports whether the call's caller has had its result, which is too large to keep for another asking.
func (c *Call) hasDeliveredBulk() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.delivered && c.unrecorded == nil && c.isDone() && c.published.Reply.Size() >= reply.Bulky
}

// dropBulk empties the reply of an agent's call that can no longer be asked for, since the hold on its writes keeps the call.
func (e *Engine) dropBulk(c *Call) {
	if c.intent.Actor.Role() != witness.Agent || c.intent.grant != nil || !c.hasDeliveredBulk() || e.Call(c.ID) != nil {
		return
	}
	c.revise(func(published *judge.Call) { published.Reply, c.known.Reply = value.Value{}, value.Value{} })
}

func (cs *calls) find(wanted func(*Call) bool) *Call {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if i := slices.IndexFunc(cs.list, wanted); i >= 0 {
		return cs.list[i]
	}
	return nil
}

func (cs *calls) open() int {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	count := 0
	for _, c := range cs.list {
		if !c.isDone() {
			count++
		}
	}
	return count
}

// Call returns an open or recent call, or nil.
func (e *Engine) Call(id witness.EvidenceID) *Call {
	return e.calls.find(func(c *Call) bool { return c.ID == id })
}

func (cs *calls) all() []*Call {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return slices.Clone(cs.list)
}
