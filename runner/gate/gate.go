// Package gate decides whether a call may leave, and holds the questions that only an operator answers.
//
// Policy.For says whether a call is allowed, refused or asked about. Gate.Ask then waits for the answer, which can come only
// from a console, through the Desk that Gate.Desk has given it.
package gate

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/record"
)

// Limits of waiting requests.
const (
	DefaultLifetime = 10 * time.Minute
	CodeLifetime    = 120 * time.Second
	MaxWaiting      = 64
)

// ErrBusy refuses a question while MaxWaiting others wait.
var ErrBusy = errors.New("too many requests are waiting for the operator")

// Recorder commits one ledger entry.
type Recorder func(record.Scope, witness.Actor, record.Payload) (record.Entry, error)

// Question is what an operator is asked. Its values are not masked.
type Question struct {
	record.RequestOpened
	record.Scope
	Actor witness.Actor
	// State is the observed state that an approval is bound to.
	State witness.Observation
	// Default is the answer that a page's prompt() suggests.
	Default string
	// Allowable lets the operator allow the tool for the session along with approving this call.
	Allowable bool
	// Scripted is a scenario's decision. It counts only where nobody can be asked.
	Scripted record.Decision
}

// Ruling is how a question ended.
type Ruling struct {
	Decision record.Decision
	By       witness.Actor
	// Text answers a page's prompt().
	Text string
	// Allow allows the tool for the session too.
	Allow bool
	// Reason is why the operator denied, if they said.
	Reason string
}

// ReasonLead comes before the operator's reason in a message.
const ReasonLead = "; their reason: "

// Denial says who denied, and why if they said.
func (r Ruling) Denial() string {
	text := "denied (" + string(r.By) + ")"
	if r.Reason != "" {
		text += ReasonLead + r.Reason
	}
	return text
}

// Gate holds waiting requests.
type Gate struct {
	record   Recorder
	attended bool
	lifetime time.Duration

	mu      sync.Mutex
	waiting map[witness.EvidenceID]*request
	closed  bool
}

type request struct {
	id       witness.EvidenceID
	question Question
	asker    context.Context
	codes    map[*Desk]*code
	// ruled receives the one ruling.
	ruled chan Ruling
}

// New returns a gate. One that is not attended has nobody to ask.
func New(recorder Recorder, attended bool, lifetime time.Duration) *Gate {
	return &Gate{record: recorder, attended: attended, lifetime: lifetime, waiting: map[witness.EvidenceID]*request{}}
}

// Ask waits until q is decided, expires or ctx ends. An approval is in the ledger before Ask returns it.
func (g *Gate) Ask(ctx context.Context, q Question) (Ruling, error) {
	r, err := g.open(ctx, q)
	if err != nil {
		return Ruling{}, err
	}
	expiry := time.NewTimer(g.lifetime)
	defer expiry.Stop()
	for {
		select {
		case ruling := <-r.ruled:
			return ruling, nil
		case <-ctx.Done():
			g.end(r, record.Canceled)
		case <-expiry.C:
			if grace := g.codeTimeLeft(r); grace > 0 {
				expiry.Reset(grace)
			} else {
				g.end(r, record.Expired)
			}
		}
	}
}

func (g *Gate) open(ctx context.Context, q Question) (*request, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.waiting) >= MaxWaiting {
		return nil, ErrBusy
	}
	q.Expires = time.Now().Add(g.lifetime)
	entry, err := g.record(q.Scope, q.Actor, q.RequestOpened)
	if err != nil {
		return nil, err
	}
	r := &request{id: entry.ID(), question: q, asker: ctx, codes: map[*Desk]*code{}, ruled: make(chan Ruling, 1)}
	g.waiting[r.id] = r
	switch {
	case g.closed:
		return r, g.rule(r, Ruling{Decision: record.Canceled, By: witness.System})
	case g.attended:
		return r, nil
	case q.Scripted != "":
		return r, g.rule(r, Ruling{Decision: q.Scripted, By: witness.Scripted})
	default:
		return r, g.rule(r, Ruling{Decision: record.Unasked, By: witness.System})
	}
}

// Close voids every request that waits, and each that comes later.
func (g *Gate) Close() {
	g.mu.Lock()
	g.closed = true
	waiting := slices.Collect(maps.Values(g.waiting))
	g.mu.Unlock()
	for _, r := range waiting {
		g.end(r, record.Canceled)
	}
}

// An operator who is reading the prompt keeps the request alive for as long as the code lasts.
func (g *Gate) codeTimeLeft(r *request) time.Duration {
	g.mu.Lock()
	defer g.mu.Unlock()
	var left time.Duration
	for _, c := range r.codes {
		left = max(left, time.Until(c.expires))
	}
	return left
}

func (g *Gate) end(r *request, decision record.Decision) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.waiting[r.id] == r {
		// Nothing is sent either way, so a refusal that cannot be recorded still stands.
		_ = g.rule(r, Ruling{Decision: decision, By: witness.System})
	}
}

// rule ends a waiting request, once. A decision that cannot be recorded becomes a cancellation.
func (g *Gate) rule(r *request, ruling Ruling) error {
	delete(g.waiting, r.id)
	_, err := g.record(r.question.Scope, ruling.By,
		record.RequestClosed{RequestID: r.id, Decision: ruling.Decision, Reason: ruling.Reason})
	if err != nil {
		ruling = Ruling{Decision: record.Canceled, By: witness.System}
	}
	r.ruled <- ruling
	return err
}
