// Package board turns ledger entries into what panes and reports show. Start with New, hand each entry to Board.Apply,
// and read Board.Run.
package board

import (
	"slices"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/record"
)

// Board is the state that a sequence of entries leaves. It is not safe for concurrent use.
type Board struct {
	// Runs are in the order that they started.
	Runs []*Run
	// Requests are those that still wait, the oldest first.
	Requests []*Request
	// Present lists the agents and operators who are attached, once for each connection.
	Present []witness.Actor
	// Roles has the latest role of each operator who is attached.
	Roles   map[witness.Actor]record.ConsoleRole
	Notes   []Note
	Caption string
	// CaptionView is the view that the caption is about, if any.
	CaptionView string
	// Seq and Time are those of the last entry.
	Seq  int64
	Time time.Time

	bounded bool
	runs    map[string]*Run
}

// Request is a question that waits for an operator.
type Request struct {
	record.RequestOpened
	record.Scope
	ID     witness.EvidenceID
	Actor  witness.Actor
	Opened time.Time
	// Viewers are the operators who have its prompt open.
	Viewers []witness.Actor
	// Call is the call that waits on it, or nil.
	Call *Call
	// End is nil while it waits.
	End *Decision
}

// Note is a record.Noted with its place.
type Note struct {
	record.Noted
	record.Scope
	ID   witness.EvidenceID
	Time time.Time
}

// What a live board keeps. The ledger has the rest.
const (
	keptCalls    = 1000
	keptFindings = 1000
	keptNotes    = 200
	keptRuns     = 200
	// Larger replies are dropped from memory, and marked Abridged.
	keptPayloadBytes = 32 << 10
)

// New returns a board that keeps everything, for reports.
func New() *Board { return &Board{runs: map[string]*Run{}} }

// NewLive returns a board whose memory is bounded, for views that stay open.
func NewLive() *Board {
	b := New()
	b.bounded = true
	return b
}

// Run returns the run with that id, or nil.
func (b *Board) Run(id string) *Run { return b.runs[id] }

// Current returns a session's latest run, or nil.
func (b *Board) Current(session string) *Run {
	for _, run := range slices.Backward(b.Runs) {
		if run.Session == session {
			return run
		}
	}
	return nil
}

// Request returns the waiting request with that id, or nil.
func (b *Board) Request(id witness.EvidenceID) *Request {
	for _, request := range b.Requests {
		if request.ID == id {
			return request
		}
	}
	return nil
}

// Agents lists the attached agents.
func (b *Board) Agents() []witness.Actor {
	var agents []witness.Actor
	for _, actor := range b.Present {
		if actor.Role() == witness.Agent && !slices.Contains(agents, actor) {
			agents = append(agents, actor)
		}
	}
	return agents
}

// Apply folds in one entry.
func (b *Board) Apply(e record.Entry) {
	b.Seq, b.Time = e.Seq, e.Time
	on(e, b.startRun)
	on(e, b.openRequest)
	on(e, b.viewRequest)
	on(e, b.closeRequest)
	on(e, b.note)
	on(e, b.attend)
	on(e, func(_ record.Entry, p record.Caption) { b.Caption, b.CaptionView = p.Text, p.View })
	if run := b.runs[e.Run]; run != nil {
		run.apply(e)
	}
}

func on[P record.Payload](e record.Entry, fold func(record.Entry, P)) {
	if payload, ok := record.Decode[P](e); ok {
		fold(e, payload)
	}
}

func (b *Board) startRun(e record.Entry, p record.RunStarted) {
	run := &Run{RunStarted: p, Scope: e.Scope, Actor: e.Actor, Owner: e.Owner, Started: e.Time, bounded: b.bounded}
	b.Runs = append(b.Runs, run)
	b.runs[e.Run] = run
	if !b.bounded || len(b.Runs) <= keptRuns {
		return
	}
	if i := slices.IndexFunc(b.Runs, (*Run).IsOver); i >= 0 {
		delete(b.runs, b.Runs[i].Run)
		b.Runs = slices.Delete(b.Runs, i, i+1)
	}
}

func (b *Board) openRequest(e record.Entry, p record.RequestOpened) {
	request := &Request{RequestOpened: p, Scope: e.Scope, ID: e.ID(), Actor: e.Actor, Opened: e.Time}
	if run := b.runs[e.Run]; run != nil {
		request.Call = run.Call(p.CallID)
	}
	if request.Call != nil && p.About == record.RequestCall {
		request.Call.Status, request.Call.Sent = witness.StatusPending, false
	}
	b.Requests = append(b.Requests, request)
}

func (b *Board) viewRequest(e record.Entry, p record.RequestViewed) {
	if request := b.Request(p.RequestID); request != nil {
		request.Viewers = toggle(request.Viewers, e.Actor, p.Open)
	}
}

func (b *Board) closeRequest(e record.Entry, p record.RequestClosed) {
	request := b.Request(p.RequestID)
	if request == nil {
		return
	}
	request.End = &Decision{request.About, p.Decision, e.Actor, p.Reason}
	if request.Call != nil {
		request.Call.Decisions = append(request.Call.Decisions, *request.End)
	}
	b.Requests = slices.DeleteFunc(b.Requests, func(r *Request) bool { return r == request })
}

func (b *Board) note(e record.Entry, p record.Noted) {
	b.Notes = append(b.Notes, Note{p, e.Scope, e.ID(), e.Time})
	if b.bounded {
		b.Notes = tail(b.Notes, keptNotes)
	}
}

func (b *Board) attend(e record.Entry, p record.Present) {
	b.Present = toggle(b.Present, e.Actor, p.Here)
	if b.Roles == nil {
		b.Roles = map[witness.Actor]record.ConsoleRole{}
	}
	if p.Role != "" {
		b.Roles[e.Actor] = p.Role
	} else if !slices.Contains(b.Present, e.Actor) {
		delete(b.Roles, e.Actor)
	}
}

func toggle(actors []witness.Actor, actor witness.Actor, here bool) []witness.Actor {
	if here {
		return append(actors, actor)
	}
	if i := slices.Index(actors, actor); i >= 0 {
		return slices.Delete(actors, i, i+1)
	}
	return actors
}

func tail[T any](items []T, keep int) []T { return items[max(0, len(items)-keep):] }
