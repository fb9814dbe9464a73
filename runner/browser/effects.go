package browser

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"

	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/value"
)

const (
	// maxEffects bounds each kind of effect of one call, and maxText each text in them.
	maxEffects = 100
	maxText    = 2_000
)

// effects is what has been collected for a call.
type effects struct {
	requests []*request
	storage  []*storageWrite
	// writers has whose work wrote a key of storage during the call, where that is known. nil is the page's own.
	writers map[string]*Invocation
	// records are the writes to IndexedDB.
	records []value.Change
	cookies cookieReadings
	// reports has the last report of each frame, and late what the call's timers have changed during later calls.
	reports []frameReport
	late    []witness.PageChange
	// unread is what the last Look could not read.
	outOfSight, unread []string
	messages           []witness.SocketMessage
	// unanswered is when a message was sent to which none has come back.
	unanswered time.Time
	// heard is when the last answer came that was waited for.
	heard              time.Time
	errors, exceptions []string
	dialogs            []*witness.Dialog
	// toolsAfter is nil for as long as changes to the tools are put down to the call.
	toolsBefore, toolsAfter []Tool
}

// Effects returns what the call has done so far. Until Release it grows with what the call's timers do.
func (i *Invocation) Effects() witness.Effects {
	i.context.mu.Lock()
	defer i.context.mu.Unlock()
	after := i.effects.toolsAfter
	if after == nil {
		after = i.context.tools()
	}
	seen := witness.Effects{
		Storage:       slices.Concat(storageChanges(i.storageWrites()), i.effects.cookies.changes(), i.effects.records),
		Messages:      slices.Clone(i.effects.messages),
		OutOfSight:    slices.Concat(i.effects.outOfSight, i.effects.unread),
		Exceptions:    slices.Clone(i.effects.exceptions),
		ConsoleErrors: slices.Clone(i.effects.errors),
		ToolsAdded:    namesOnlyIn(after, i.effects.toolsBefore),
		ToolsRemoved:  namesOnlyIn(i.effects.toolsBefore, after),
	}
	for _, r := range i.effects.requests {
		// A failure is held against a tool only when the request was surely its own.
		if r.listed && (r.sure || !r.Failed()) {
			seen.Requests = append(seen.Requests, r.Request)
		}
	}
	for _, d := range i.effects.dialogs {
		seen.Dialogs = append(seen.Dialogs, *d)
	}
	i.effects.addPage(&seen)
	return seen
}

// addPage adds the changes to the page, those of the main tab's top frame first.
func (e *effects) addPage(seen *witness.Effects) {
	slices.SortFunc(e.reports, func(a, b frameReport) int { return cmp.Compare(a.frame.serial, b.frame.serial) })
	for _, report := range e.reports {
		inFrame := func(changes []witness.PageChange) []witness.PageChange {
			changes = slices.Clone(changes)
			for n := range changes {
				changes[n].Frame = report.address
			}
			return changes
		}
		seen.Page, seen.Passing = append(seen.Page, inFrame(report.Changes)...), append(seen.Passing, inFrame(report.Passing)...)
		seen.Looks, seen.MorePage = append(seen.Looks, report.Looks...), seen.MorePage+report.More
		if report.Drawn {
			seen.OutOfSight = appendNew(seen.OutOfSight, "a canvas was drawn on")
		}
	}
	for _, late := range e.late {
		undone := slices.IndexFunc(seen.Page, func(c witness.PageChange) bool {
			return c.Before == late.After && c.After == late.Before
		})
		if undone < 0 {
			seen.Page = append(seen.Page, late)
			continue
		}
		seen.Passing = append(seen.Passing, seen.Page[undone])
		seen.Page = slices.Delete(seen.Page, undone, undone+1)
	}
}

func (i *Invocation) freezeTools() {
	if i.effects.toolsAfter != nil {
		return
	}
	// An ended Context lists nothing, which is not the call's doing.
	if i.effects.toolsAfter = i.context.tools(); i.context.err != nil {
		i.effects.toolsAfter = i.effects.toolsBefore
	}
}

func namesOnlyIn(these, others []Tool) (names []string) {
	known := make(map[string]bool, len(others))
	for _, tool := range others {
		known[tool.Name] = true
	}
	for _, tool := range these {
		if !known[tool.Name] {
			names = append(names, tool.Name)
		}
	}
	return names
}

type consoleEvent struct {
	Type  string                     `json:"type"`
	Args  []remoteObject             `json:"args"`
	World runtime.ExecutionContextID `json:"executionContextId"`
	Stack *stack                     `json:"stackTrace"`
}

func (c *Context) onConsole(s *session, event consoleEvent) {
	if event.Type == "trace" && event.Stack != nil && len(event.Stack.Frames) > 0 && event.Stack.Frames[0].ours() {
		c.onMessageHeld(s, event)
	}
	if event.Type == "debug" && event.Stack != nil && len(event.Stack.Frames) > 0 && event.Stack.Frames[0].ours() {
		c.onShimTrace(s, event)
	}
	if event.Type != "error" && event.Type != "assert" || s.isServiceWorker() {
		return
	}
	var parts []string
	for _, arg := range event.Args {
		parts = append(parts, arg.text())
	}
	c.noteError(strings.Join(parts, " "))
}

type exceptionEvent struct {
	Details exception `json:"exceptionDetails"`
}

func (c *Context) onException(s *session, event exceptionEvent) {
	text := event.Details.Error()
	c.noteError("Uncaught " + text)
	if f := c.frames[cdp.FrameID(s.target)]; f != nil {
		f.doc.scriptError = cmp.Or(f.doc.scriptError, text)
	}
	if f := c.frameOfWorld(s, event.Details.World); f != nil && event.Details.Stack != nil {
		if call, sure := c.attribute(event.Details.Stack.trace(), &f.doc.entries, false); call != nil &&
			sure && f.doc.serial < call.serial {
			call.effects.exceptions = appendNew(call.effects.exceptions, text)
		}
	}
}

func (c *Context) noteError(text string) {
	if call := c.currentCall(); call != nil {
		call.effects.errors = appendNew(call.effects.errors, escape.ClipBytes(text, maxText))
	}
}

func tidy(errorText string) string {
	return escape.ClipBytes(strings.TrimRight(errorText, ". "), maxText)
}
