package browser

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"

	"crosscheck/witness/value"
)

// The browser's stand-in response comes once the next document is parsed, which a slow script can put off.
const standInLimit = 2 * time.Second

// Ending is the way in which a call ended.
type Ending int

// The endings of a call.
const (
	Replied        Ending = iota
	Threw                 // the tool threw, or the browser reported its failure
	Navigated             // a form's navigation committed
	AwaitingSubmit        // a form is filled in and waits for a person
	NoAnswer              // cancelled, crashed, or a script tool whose page left without replying
	Refused               // the browser's own check of a form's arguments failed
)

func (e Ending) String() string {
	return [...]string{"replied", "threw", "navigated", "awaiting submit", "no answer", "refused"}[e]
}

// Answer is what came back from a call.
type Answer struct {
	Ending Ending
	// Reply is absent when the tool said nothing. After a form's navigation it is the next page's JSON-LD.
	Reply value.Value
	// Message is the exception's text, or says why there is no answer, or that a form's server refused it.
	Message string
	Latency time.Duration
}

// Wait returns the call's answer. It fails only when ctx ends, and may then be called again. A form that is
// filled in but not submitted gives AwaitingSubmit once; the next Wait waits for the real answer.
func (i *Invocation) Wait(ctx context.Context) (Answer, error) {
	if i.awaitsSubmit(ctx) {
		return Answer{Ending: AwaitingSubmit, Latency: time.Since(i.began)}, nil
	}
	select {
	case <-i.done:
	case <-ctx.Done():
	}
	i.context.mu.Lock()
	defer i.context.mu.Unlock()
	if i.answer == nil {
		return Answer{}, ctx.Err()
	}
	return *i.answer, nil
}

// finish gives the call its answer, unless it has one.
func (i *Invocation) finish(answer Answer) {
	if i.answer == nil {
		answer.Latency = time.Since(i.began)
		i.answer = &answer
		close(i.done)
	}
}

// completed takes a successful response. When any frame of the tab navigates, the browser sends one of its own
// in the tool's name: the list of the new document's JSON-LD blocks. The tool's may come before, after or never.
func (i *Invocation) completed(output []byte) {
	answer := readReply(output)
	switch reply := answer.Reply; {
	case reply.Kind() != value.List:
		i.finish(answer)
	case i.left != nil:
		i.finishByLeaving(reply)
	case i.commits > 0 && !i.heldBack && isLinkedData(reply):
		i.heldBack = true
	default:
		i.finish(answer)
	}
}

func readReply(output []byte) Answer {
	if len(output) > maxReplyBytes {
		return Answer{Ending: NoAnswer, Message: fmt.Sprintf("the reply is larger than %d MB", maxReplyBytes>>20)}
	}
	reply, err := parseOutput(output)
	switch {
	case err != nil && len(output) > 0:
		return Answer{Ending: NoAnswer, Message: "the reply cannot be read: " + err.Error()}
	case reply.Str() == "undefined":
		return Answer{Ending: Replied}
	}
	return Answer{Ending: Replied, Reply: reply}
}

// parseOutput reads JSON from the browser, which leaves it as a string when it has letters such as ë.
func parseOutput(output []byte) (value.Value, error) {
	parsed, err := value.Parse(output)
	if strings.ContainsFunc(parsed.Str(), func(r rune) bool { return r > unicode.MaxASCII }) {
		parsed = value.ParseOrText(parsed.Str())
	}
	return parsed, err
}

func isLinkedData(v value.Value) bool {
	if v.Kind() == value.List {
		return !slices.ContainsFunc(v.Items(), func(item value.Value) bool { return !isLinkedData(item) })
	}
	return slices.ContainsFunc(v.Keys(), func(key string) bool { return strings.HasPrefix(key, "@") })
}

// sawCommit notes that f has a new document.
func (i *Invocation) sawCommit(f *frame) {
	if i.answer != nil {
		return
	}
	if f.session.tab == i.session.tab {
		i.commits++
	}
	if f == i.frame || i.tool.Form && i.submitted && slices.Contains(i.navigations, f) {
		i.left = f.doc
		limit := standInLimit
		switch {
		case f.doc.unreachable || f.session.tab != i.session.tab:
			// No stand-in comes for a popup or an error page.
			limit = chainGrace
		case i.native():
		case i.tool.Form && f.doc.origin == i.tool.Origin:
			go i.finishWithLinkedData(f, f.doc)
		default:
			limit = chainGrace
		}
		i.context.updateAfter(limit, func() { i.finishByLeaving(value.Value{}) })
	}
}

func (i *Invocation) finishByLeaving(linkedData value.Value) {
	switch {
	case !i.tool.Form:
		i.finish(Answer{Ending: NoAnswer, Message: "the page left before the tool replied"})
	case !i.submitted && !i.tool.Hints.Autosubmit:
		i.finish(Answer{Ending: NoAnswer, Message: "the page left before the form was submitted"})
	case i.left.unreachable && i.left.status == 0:
		i.finish(Answer{Ending: NoAnswer, Message: "the form was submitted, but no response came"})
	case i.left.status >= http.StatusBadRequest:
		refusal := fmt.Sprintf("the form was answered with %d %s", i.left.status, http.StatusText(i.left.status))
		i.finish(Answer{Ending: Navigated, Message: refusal})
	case linkedData.Len() == 0:
		i.finish(Answer{Ending: Navigated})
	default:
		i.finish(Answer{Ending: Navigated, Reply: linkedData})
	}
}
