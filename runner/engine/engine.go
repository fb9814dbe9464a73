// Package engine holds the sessions, and the one path that every call takes through them.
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
	// toolsChanged fires when any session's tools, or the access to them, change.
	toolsChanged wake.Signal
	// sessionsChanged fires when a session has opened, failed to, or crashed.
	sessionsChanged wake.Signal
	// draining is guarded by calls.starting.
	draining bool

	// recording keeps the board in ledger order.
	recording sync.Mutex
	board     *board.Board
	first     int64
	// writeErr is how the last write failed, if it did.
	writeErr error
	backlog  backlog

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
	e := &Engine{options: options, masker: mask.New(), board: board.NewLive(), started: map[*context.CancelFunc]witness.Actor{}, sessions: map[string]*Session{}, reopening: map[string]bool{}}
	if e.connected() {
		for _, secret := range options.Browser.Connect.Secrets() {
			e.masker.AddSecret(secret)
		}
	}
	e.servers.Retry = options.Attended
	e.backlog.incomplete = map[string]bool{}
	e.gate = gate.New(e.Record, options.Attended, cmp.Or(options.RequestLifetime, gate.DefaultLifetime))
	return e
}

// Close finishes every session and ends the browser.
func (e *Engine) Close() error {
	e.mu.Lock()
	sessions := slices.Collect(maps.Values(e.sessions))
	e.mu.Unlock()
	var err error
	for _, session := range sessions {
		err = errors.Join(err, session.Finish(context.Background()))
	}
	e.retryBacklog()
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
	entry, err := record.New(scope, actor, mask.Deep(e.masker, payload))
	if err != nil {
		return entry, err
	}
	e.recording.Lock()
	defer e.recording.Unlock()
	if entry, err = e.commitInOrder(entry, always); err != nil {
		if standIn, isResult := standInFor(payload); isResult {
			return e.keep(entry, standIn, err)
		}
	}
	return entry, err
}

// recordTogether masks what Crosscheck has seen, and an actor's result that follows from it, and commits all or none.
func (e *Engine) recordTogether(scope record.Scope, seen []record.Payload, actor witness.Actor, result record.Payload) error {
	entries := make([]record.Entry, len(seen)+1)
	for i, payload := range append(seen, result) {
		var err error
		if entries[i], err = record.New(scope, witness.System, mask.Deep(e.masker, payload)); err != nil {
			return err
		}
	}
	entries[len(seen)].Actor = actor
	e.recording.Lock()
	defer e.recording.Unlock()
	if err := e.writeBacklog(scope.Run); err != nil {
		return err
	}
	_, err := e.commitAll(entries, always)
	return err
}

func always(ledger.Reader) error { return nil }

// RecordIf is Record, unless guard refuses. No process can write between the two.
func (e *Engine) RecordIf(scope record.Scope, actor witness.Actor, payload record.Payload, guard func(ledger.Reader) error) (record.Entry, error) {
	entry, err := record.New(scope, actor, mask.Deep(e.masker, payload))
	if err != nil {
		return entry, err
	}
	e.recording.Lock()
	defer e.recording.Unlock()
	return e.commitInOrder(entry, guard)
}

// commitInOrder is commit, after the results that the entry's run has yet to write.
func (e *Engine) commitInOrder(entry record.Entry, guard func(ledger.Reader) error) (record.Entry, error) {
	if err := e.writeBacklog(entry.Run); err != nil {
		return entry, err
	}
	return e.commit(entry, guard)
}

// commit appends an entry and folds it into the board. e.recording is held.
func (e *Engine) commit(entry record.Entry, guard func(ledger.Reader) error) (record.Entry, error) {
	entry, err := e.asStored(entry)
	if err != nil {
		return entry, err
	}
	stored, err := e.commitAll([]record.Entry{entry}, guard)
	if err != nil {
		return entry, err
	}
	return stored[0], nil
}

func (e *Engine) commitAll(entries []record.Entry, guard func(ledger.Reader) error) ([]record.Entry, error) {
	var refusal error
	stored, err := e.options.Ledger.AppendIf(func(r ledger.Reader) error { refusal = guard(r); return refusal }, entries...)
	if refusal == nil {
		e.writeErr = err
	}
	for _, entry := range stored {
		e.first = cmp.Or(e.first, entry.Seq)
		e.board.Apply(entry)
	}
	return stored, err
}

// firstSeq is the sequence number of this engine's first entry.
func (e *Engine) firstSeq() int64 {
	e.recording.Lock()
	defer e.recording.Unlock()
	return e.first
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
	e.recording.Lock()
	defer e.recording.Unlock()
	return e.board.Next(session)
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

// A crashed browser refuses commands a moment before its process is seen to have gone.
const exitPatience = 2 * time.Second

// newContext opens a browser context, in a new browser if this one turns out to be dying.
func (e *Engine) newContext(ctx context.Context, options browser.ContextOptions) (*browser.Context, error) {
	for retried := false; ; retried = true {
		chromium, err := e.runningBrowser(ctx)
		if err != nil {
			return nil, err
		}
		opening, cancel := context.WithTimeout(ctx, openTimeout)
		page, err := chromium.NewContext(opening, options)
		cancel()
		if err == nil || retried || ctx.Err() != nil {
			return page, err
		}
		select {
		case <-chromium.Done():
		case <-time.After(exitPatience):
			return nil, err
		}
	}
}

// runningBrowser starts the browser, or starts it again after it has died.
func (e *Engine) runningBrowser(ctx context.Context) (*browser.Browser, error) {
	e.launching.Lock()
	defer e.launching.Unlock()
	if e.browser != nil {
		if !wake.Closed(e.browser.Done()) {
			return e.browser, nil
		}
		_ = e.browser.Close() // only its profile is left to remove
	}
	var err error
	e.browser, err = browser.Launch(ctx, e.options.Browser)
	return e.browser, err
}

func newID() string { return strings.ToLower(rand.Text()[:10]) }
