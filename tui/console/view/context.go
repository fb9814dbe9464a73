// Package view is what the console's tabs and overlays are written against. A tab implements View. It is given a
// Context, which has the board, the theme and the controls.
package view

import (
	"context"
	"slices"
	"strings"
	"time"

	"charm.land/bubbles/v2/spinner"
	tea "charm.land/bubbletea/v2"

	"crosscheck/runner/gate"
	"crosscheck/tui/theme"
	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/escape"
	"crosscheck/witness/mask"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// Feed is where a console's entries come from. Its methods may block.
type Feed interface {
	// Follow waits until there are entries after that sequence number.
	Follow(ctx context.Context, after int64) ([]record.Entry, error)
	// Entry returns one whole entry.
	Entry(id witness.EvidenceID) (record.Entry, error)
}

// Controls is what an operator can do. Its methods may block, so they are called only through Await and Do.
type Controls interface {
	Open(id witness.EvidenceID) (gate.Prompt, error)
	Approve(id witness.EvidenceID, approval gate.Approval) error
	Deny(id witness.EvidenceID) error
	DenyWithReason(id witness.EvidenceID, reason string) error
	Leave(id witness.EvidenceID) error
	// Call starts a call and returns its id.
	Call(session string, call witness.ToolCall) (witness.EvidenceID, error)
	Cancel(session string, call witness.EvidenceID) error
	// CheckNow's result arrives as a Checked entry.
	CheckNow(ctx context.Context, session string) error
	Reset(ctx context.Context, session string) error
	// Allow opens a request to allow a tool, and returns at once.
	Allow(session, tool string) error
	Disallow(session, tool string) error
	// AgentPrompt is a ready prompt to paste into an agent.
	AgentPrompt(session string) string
}

// Terminal is what a view may know of, and ask of, the console's own terminal.
type Terminal interface {
	// Mark marks the frame that is being laid out, and Shown reports whether that or a later one has gone to the terminal.
	Mark() int64
	Shown(mark int64) bool
	// Copy offers text to the clipboard. It may block.
	Copy(text string) error
}

// Context is one console's shared state. Only that console's event loop touches it.
type Context struct {
	// Lifetime ends when the console closes.
	Lifetime context.Context
	Feed     Feed
	// Controls is nil for a viewer.
	Controls Controls
	// Incidents is nil for a viewer.
	Incidents IncidentControls
	// Archive is nil in a replay.
	Archive Archive
	// EvalControls is nil for a viewer.
	Evals        Evals
	EvalControls EvalControls
	Terminal     Terminal
	Operator     witness.Actor
	Theme        *theme.Theme
	Board        *board.Board
	// Now is the time from which entries' ages are counted. In a replay it is the recording's time.
	Now func() time.Time
	// Session is the one on show, and Home the one that the operator works in while a run of theirs is on show.
	Session, Home string
	// Burst says that the key being handled came in one read with more characters than a person types at once.
	Burst bool

	// Wanted is the title of a view that is to come on show.
	Wanted string

	// Decided is the request that the prompt last decided. The board learns of that a moment later.
	Decided witness.EvidenceID
	// Edit opens text in the operator's editor, and hands then the result. It is nil unless the terminal is local.
	Edit func(text, extension string, then func(edited string)) tea.Cmd
	// Arguments are those that each tool's form last sent, less any secret.
	Arguments map[string]value.Value

	Overlays []Overlay
	Status   Status
	// Spinner turns while the status line or a Worker is at work.
	Spinner spinner.Model

	expected  []expectation
	grants    map[grant]bool
	masked    map[argument]bool
	histories map[string]*widget.History
}

type grant struct{ session, tool string }

type argument struct{ tool, name string }

// Status is a message that shows for a while. Its text is not yet escaped.
type Status struct {
	Text   string
	Failed bool
	Until  time.Time
	// Working keeps the message, with a spinner, until its work is done.
	Working bool
}

const (
	statusLifetime = 4 * time.Second
	// A request that comes later than this may find the operator busy with something else.
	expectationLifetime = 5 * time.Second
)

type expectation struct {
	matches func(*board.Request) bool
	until   time.Time
}

// Apply folds in one entry. The first session to start a run goes on show, unless it is a fork.
func (c *Context) Apply(entry record.Entry) {
	c.Board.Apply(entry)
	if started, ok := record.Decode[record.RunStarted](entry); ok && c.Session == "" && started.Parent == "" {
		c.Show(entry.Session)
	}
	if change, ok := record.Decode[record.ToolAllowed](entry); ok {
		if c.grants == nil {
			c.grants = map[grant]bool{}
		}
		c.grants[grant{entry.Session, change.Tool}] = change.Allowed
	}
	if entry.Actor == c.Operator {
		c.noteMasked(entry)
	}
}

func (c *Context) noteMasked(entry record.Entry) {
	call, _ := record.Decode[record.CallStarted](entry)
	for _, member := range call.Arguments.Members() {
		if c.masked == nil {
			c.masked = map[argument]bool{}
		}
		c.masked[argument{call.Tool, member.Key}] = member.Value.Str() == mask.Masked
	}
}

// WasMasked reports whether the ledger masked an argument when this operator last sent it. The ledger knows more than
// a schema says, such as which of a page's fields take passwords.
func (c *Context) WasMasked(tool, name string) bool { return c.masked[argument{tool, name}] }

// Rewind forgets every entry, for a replay that goes back.
func (c *Context) Rewind() { c.Board, c.grants, c.Session, c.Home = board.NewLive(), nil, "", "" }

// Granted reports whether agents may call a tool because an operator allowed it for the session on show.
func (c *Context) Granted(tool record.ListedTool) bool {
	return tool.Access == witness.AccessAllow && c.grants[grant{c.Session, tool.Name}]
}

// Name is what this console calls an actor. It is not yet escaped.
func (c *Context) Name(actor witness.Actor) string {
	switch {
	case actor == c.Operator:
		return "you"
	case actor == actor.Role():
		return string(actor)
	default:
		// The role comes first, so that an agent cannot name itself "you".
		return string(actor.Role()) + " " + actor.Name()
	}
}

// Brief is an operator without their key's fingerprint, for where room is short. The list of sessions has it.
func Brief(actor witness.Actor) witness.Actor {
	if name, _, found := strings.Cut(actor.Name(), " SHA256:"); found && actor.Role() == witness.Operator {
		return witness.Operator.Named(name)
	}
	return actor
}

// Push opens an overlay.
func (c *Context) Push(overlay Overlay) { c.Overlays = append(c.Overlays, overlay) }

// Close closes an overlay, if it is open.
func (c *Context) Close(overlay Overlay) {
	c.Overlays = slices.DeleteFunc(c.Overlays, func(o Overlay) bool { return o == overlay })
}

// Say shows a message in the status line.
func (c *Context) Say(text string) {
	c.Status = Status{Text: text, Until: time.Now().Add(statusLifetime)}
}

// SayHowToRun shows the command that runs a new file, for long enough to copy it.
func (c *Context) SayHowToRun(done, command, path string) {
	c.Status = Status{Text: done + " Run it with: " + command + " " + escape.Shell(path), Until: time.Now().Add(time.Minute)}
}

// Fail shows an error and its hint in the status line.
func (c *Context) Fail(err error) {
	c.Status = Status{Text: inKeys(err), Failed: true, Until: time.Now().Add(2 * statusLifetime)}
}

// Expect lets a request that the operator has just asked for open by itself.
func (c *Context) Expect(matches func(*board.Request) bool) {
	c.expected = append(c.expected, expectation{matches, time.Now().Add(expectationLifetime)})
}

// TakeExpected returns a waiting request that was expected, once, or nil.
func (c *Context) TakeExpected() *board.Request {
	c.expected = slices.DeleteFunc(c.expected, func(e expectation) bool { return time.Now().After(e.until) })
	for i, e := range c.expected {
		for _, request := range c.Board.Requests {
			if e.matches(request) {
				c.expected = slices.Delete(c.expected, i, i+1)
				return request
			}
		}
	}
	return nil
}

// Resume is a message that the event loop runs.
type Resume func() tea.Cmd

// Await runs work off the event loop, and then hands its result to then on the loop.
func Await[T any](work func() (T, error), then func(T, error) tea.Cmd) tea.Cmd {
	return func() tea.Msg {
		result, err := work()
		return Resume(func() tea.Cmd { return then(result, err) })
	}
}

// After runs then on the loop after a while. Unlike tea.Tick, it does not keep a closed console in memory until then.
func (c *Context) After(wait time.Duration, then func()) tea.Cmd {
	due := time.After(wait)
	return func() tea.Msg {
		select {
		case <-due:
			return Resume(Now(then))
		case <-c.Lifetime.Done():
			return nil
		}
	}
}

// Do runs work off the event loop, and then shows its error, or else done if that is not empty.
func (c *Context) Do(work func() error, done string) tea.Cmd {
	return Await(func() (string, error) { return done, work() }, c.report)
}

// Slowly is Do for work that takes a while. Until that is done, the status line says what is going on.
func (c *Context) Slowly(doing string, work func() error, done string) tea.Cmd {
	shown := Status{Text: doing, Working: true}
	c.Status = shown
	return Await(func() (string, error) { return done, work() }, func(done string, err error) tea.Cmd {
		if c.Status == shown {
			c.Status = Status{}
		}
		return c.report(done, err)
	})
}

func (c *Context) report(done string, err error) tea.Cmd {
	if err != nil {
		c.Fail(err)
	} else if done != "" {
		c.Say(done)
	}
	return nil
}

// Busy draws the spinner before a few words on what is being waited for.
func (c *Context) Busy(doing string) string {
	return c.Theme.Accent.Draw(c.Spinner.View() + " " + doing)
}
