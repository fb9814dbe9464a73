// Package engine holds the sessions, and the one path that every call takes through them.
//
// Call [New], then [Engine.Open] for one run of a scenario, or [Engine.OpenLive] for a session that agents work in.
// [Session.Make] makes a call and returns it judged. [Session.Finish] makes the final checks and records the verdict.
//
// The call path is in path.go (record, preflight, gate, observe, invoke) and finish.go (rest, observe, judge, record).
// Each other job of a session is a small type in a file of its own, and session.go lists them.
// Other packages reach some of these through parts.go.
package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"crosscheck/data/ledger"
	"crosscheck/runner/browser"
	"crosscheck/runner/engine/wake"
	"crosscheck/runner/gate"
	"crosscheck/runner/site"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/mask"
	"crosscheck/witness/record"
)

// Options configure an engine.
type Options struct {
	Ledger  *ledger.Ledger
	Browser browser.Options
	// StepsUseLogins has runs, and not only live sessions, open among a connected browser's own logins.
	StepsUseLogins bool
	// Attended says that an operator can be asked.
	Attended      bool
	AllowCommands bool
	// Server is a command line that starts every session's site, in place of its scenario's.
	Server string
	// Allow names tools that agents may call without being asked about.
	Allow []string
	// Strict has warnings count as critical.
	Strict bool
	// RequestLifetime is how long an unopened request waits.
	RequestLifetime time.Duration
}

// Engine holds many sessions in one browser, and serves many consoles and agents.
type Engine struct {
	options Options
	gate    *gate.Gate
	masker  *mask.Masker
	journal *journal
	// toolsChanged fires when any session's tools, or the access to them, change.
	toolsChanged wake.Signal
	// sessionsChanged fires when a session has opened, failed to, or crashed.
	sessionsChanged wake.Signal
	// draining is guarded by calls.starting.
	draining bool

	launching sync.Mutex
	browser   *browser.Browser

	servers site.Servers

	prepare []func(context.Context, *Session) error

	mu sync.Mutex
	// started is the work that Withdraw ends, with whose it is.
	started  map[*context.CancelFunc]witness.Actor
	sessions map[string]*Session
	// reopening has the sessions that are kept alive, and whether each is being opened again now.
	reopening map[string]bool
	calls     calls
}

// New returns an engine. It starts its browser when the first session opens.
func New(options Options) *Engine {
	e := &Engine{options: options, masker: mask.New(), started: map[*context.CancelFunc]witness.Actor{},
		sessions: map[string]*Session{}, reopening: map[string]bool{}}
	e.journal = newJournal(options.Ledger, e.masker)
	if e.connected() {
		for _, secret := range options.Browser.Connect.Secrets() {
			e.masker.AddSecret(secret)
		}
	}
	e.servers.Retry = options.Attended
	e.gate = gate.New(e.Record, options.Attended, cmp.Or(options.RequestLifetime, gate.DefaultLifetime))
	return e
}

// Close finishes every session and ends the browser.
func (e *Engine) Close() error {
	var err error
	for _, session := range e.allSessions() {
		err = errors.Join(err, session.Finish(context.Background()))
	}
	e.journal.retryBacklog()
	e.servers.Close()
	e.launching.Lock()
	defer e.launching.Unlock()
	if e.browser != nil {
		err = errors.Join(err, e.browser.Close())
	}
	return err
}

// Record masks a payload and commits it to the ledger. A result that cannot be written is kept until it can.
func (e *Engine) Record(scope record.Scope, actor witness.Actor, payload record.Payload) (record.Entry, error) {
	return e.journal.Record(scope, actor, payload)
}

// RecordIf is Record, unless guard refuses. No process can write between the two.
func (e *Engine) RecordIf(scope record.Scope, actor witness.Actor, payload record.Payload,
	guard func(ledger.Reader) error) (record.Entry, error) {
	return e.journal.RecordIf(scope, actor, payload, guard)
}

// Entry returns the ledger entry that an evidence id names.
func (e *Engine) Entry(id witness.EvidenceID) (record.Entry, error) {
	seq, ok := record.SeqOf(id)
	if !ok {
		return record.Entry{}, ledger.ErrNoEntry
	}
	return e.options.Ledger.Entry(seq)
}

// Ledger returns the ledger, for reading. Entries are written through Record.
func (e *Engine) Ledger() ledger.Reader { return e.options.Ledger }

// Follow waits for this engine's entries after a sequence number. It reads the ledger, so a slow follower holds up nobody.
func (e *Engine) Follow(ctx context.Context, after int64) ([]record.Entry, error) {
	const batch = 500
	store := e.options.Ledger
	for {
		appended := store.Appended()
		var entries []record.Entry
		for entry, err := range store.Entries(ledger.Query{After: max(after, e.journal.firstSeq()-1),
			Owner: store.Owner(), Limit: batch}) {
			if err != nil {
				return nil, err
			}
			entries = append(entries, entry)
		}
		if len(entries) > 0 {
			return entries, nil
		}
		select {
		case <-appended:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Waits reports whether a request still waits for an operator.
func (e *Engine) Waits(request witness.EvidenceID) bool {
	e.journal.mu.Lock()
	defer e.journal.mu.Unlock()
	return e.journal.board.Request(request) != nil
}

// SharesProfile reports whether sessions have one profile's cookies and storage, in place of their own.
func (e *Engine) SharesProfile() bool {
	return e.options.Browser.Profile != "" || e.connected() && e.options.StepsUseLogins
}

// Attend records that an agent or operator is here, and returns the function that records its leaving.
func (e *Engine) Attend(actor witness.Actor) (leave func()) { return e.AttendAs(actor, "") }

// AttendAs is Attend for a person at a console.
func (e *Engine) AttendAs(actor witness.Actor, role record.ConsoleRole) (leave func()) {
	// Presence decides nothing, and a ledger that fails here refuses the first call too.
	_, _ = e.Record(record.Scope{}, actor, record.Present{Here: true, Role: role})
	return func() { _, _ = e.Record(record.Scope{}, actor, record.Present{}) }
}

// Next returns who acts next in a session.
func (e *Engine) Next(session string) board.Guidance {
	e.journal.mu.Lock()
	defer e.journal.mu.Unlock()
	return e.journal.board.Next(session)
}

// Masker returns the masker that knows this engine's secrets.
func (e *Engine) Masker() *mask.Masker { return e.masker }

// ToolsChanged returns a channel that closes at the next change of any session's tools.
func (e *Engine) ToolsChanged() <-chan struct{} { return e.toolsChanged.Next() }

// Session returns the session that now has that id. A reset gives an id a new session.
func (e *Engine) Session(id string) (*Session, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if session := e.sessions[id]; session != nil {
		return session, nil
	}
	return nil, errors.New("that session is closed")
}

// register gives a session's id to it, in place of any earlier session with that id.
func (e *Engine) register(s *Session) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.sessions[s.Scope.Session] = s
}

func (e *Engine) unregister(id string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.sessions, id)
}

func (e *Engine) allSessions() []*Session {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Collect(maps.Values(e.sessions))
}

func newID() string { return strings.ToLower(rand.Text()[:10]) }
