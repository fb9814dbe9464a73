package browser

import (
	"strconv"
	"strings"
)

const (
	maxEntryPoints = 2_000
	// This many timeouts in a row are an interval by another name.
	pollRounds = 3
)

// stack is a script's call stack, with the stacks that scheduled it as parents.
type stack struct {
	Description string      `json:"description"`
	Frames      []callFrame `json:"callFrames"`
	Parent      *stack      `json:"parent"`
	// Elsewhere is set when the parent is in another thread.
	Elsewhere *struct{} `json:"parentId"`
}

type callFrame struct {
	Function string `json:"functionName"`
	Script   string `json:"scriptId"`
	URL      string `json:"url"`
	Line     int    `json:"lineNumber"`
	Column   int    `json:"columnNumber"`
}

func (f callFrame) function() callFrame { return callFrame{Function: f.Function, Script: f.Script} }

// trace is what a stack says about the cause of a request.
type trace struct {
	// entry is the outermost frame: the code that the browser itself called. For a tool, that is its execute.
	entry callFrame
	// timed and repeating say that a timer, or an interval, lies between the entry and the request.
	timed, repeating bool
	// posted says that another thread's message began it.
	posted bool
	// owner is the mark of the call whose timer, frame or message ran the code, or 0 for the page's own. It counts only
	// where owned is set. again says that the work repeats, and shared that it may be the page's own as well.
	owner                uint64
	owned, again, shared bool
	// heard is shared work that an answer to the page's own request, or a server's message, has set off.
	heard bool
	// withoutAnswer marks a no-cors fetch, whose answer the page cannot read.
	withoutAnswer bool
}

func (s *stack) trace() (t trace) {
	timeouts := 0
	for ; s != nil; s = s.Parent {
		// Our own script stands where the browser would, and is nobody's entry.
		for _, frame := range s.Frames {
			if !frame.ours() || t.entry.Script == "" {
				t.entry = frame
			}
			t.withoutAnswer = t.withoutAnswer || frame.ours() && frame.Function == "withoutAnswer"
			// inpage/work.js runs each callback in a function that is named for its owner.
			if name, marks := strings.CutPrefix(frame.Function, "owner "); marks && frame.ours() && !t.owned {
				name, t.again = strings.CutSuffix(name, " again")
				name, t.shared = strings.CutSuffix(name, " shared")
				name, t.heard = strings.CutSuffix(name, " heard")
				t.shared = t.shared || t.heard
				t.owner, _ = strconv.ParseUint(name, 10, 64)
				t.owned = true
			}
		}
		switch s.Description {
		case "setInterval":
			t.timed, t.repeating = true, true
		case "setTimeout":
			timeouts++
			t.timed, t.repeating = true, t.repeating || timeouts >= pollRounds
		case "requestAnimationFrame", "requestIdleCallback", "postTask":
			t.timed = true
		}
		t.posted = s.Elsewhere != nil
	}
	return t
}

// entryPoints is what is known of the code that the browser calls in one document.
type entryPoints struct {
	// background holds the places, and their functions, that ran with no call under way.
	background map[callFrame]bool
	// tools holds the named functions that ran as a tool.
	tools map[callFrame]bool
}

func (e *entryPoints) isTool(entry callFrame) bool {
	return entry.Function == "execute" || e.tools[entry.function()]
}

// learn notes code that ran with no call under way.
func (e *entryPoints) learn(entry callFrame) {
	if e.background == nil {
		e.background = map[callFrame]bool{}
	}
	if entry.Script != "" && len(e.background) < maxEntryPoints {
		e.background[entry], e.background[entry.function()] = true, true
	}
}

func (e *entryPoints) learnTool(entry callFrame) {
	if e.tools == nil {
		e.tools = map[callFrame]bool{}
	}
	if entry.Function != "" && len(e.tools) < maxEntryPoints && !e.background[entry.function()] {
		e.tools[entry.function()] = true
	}
}

// attribute returns the call that caused a script's request, or nil. Where no owner is in the stack, as in a worker,
// some requests cannot be told from the first round of a poll: for those, sure is false.
func (c *Context) attribute(t trace, known *entryPoints, worker bool) (call *Invocation, sure bool) {
	call = c.currentCall()
	// A worker's news comes by another way than the page's, and may pass the word that a call has been accepted.
	if next := c.marked; worker && t.posted && next != nil && next.serial == 0 && next.answer == nil {
		call = next
	}
	switch {
	case call == nil:
	case t.owner != 0:
		return c.callByMark(t.owner), !t.shared || known.isTool(t.entry)
	case t.owned && call.mark != 0 && !call.byPage:
	case known.isTool(t.entry):
		return call, true
	case worker && t.posted && !t.repeating && !call.settled:
		return call, !t.timed
	case known.background[t.entry] || t.repeating:
	case t.timed && !known.background[t.entry.function()]:
		return call, false
	case !t.timed && !call.settled:
		if call.answer == nil {
			known.learnTool(t.entry)
		}
		return call, true
	case !t.timed:
		return nil, false
	}
	if call == nil || t.repeating {
		known.learn(t.entry)
	}
	return nil, false
}
