package browser

import (
	"cmp"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"

	"crosscheck/witness"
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
	errors   []string
	dialogs  []*witness.Dialog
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
		Storage:       storageChanges(i.effects.storage),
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
	return seen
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
	if event.Type == "debug" && event.Stack != nil && len(event.Stack.Frames) > 0 && event.Stack.Frames[0].ours() {
		c.onShimTrace(s, event)
	}
	if event.Type != "error" && event.Type != "assert" {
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
}

func (c *Context) noteError(text string) {
	text = clip(text, maxText)
	if call := c.currentCall(); call != nil && len(call.effects.errors) < maxEffects && !slices.Contains(call.effects.errors, text) {
		call.effects.errors = append(call.effects.errors, text)
	}
}

// clip cuts text to about limit bytes.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

func tidy(errorText string) string { return clip(strings.TrimRight(errorText, ". "), maxText) }
