package live

import (
	"fmt"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/view"
	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/record"
	"crosscheck/witness/reply"
	"crosscheck/witness/value"
)

// openCall shows all of a call. What the board has dropped of a large one is read from the ledger.
func (l *live) openCall(call *board.Call) tea.Cmd {
	pager := l.Page(call.Tool, func(doc *widget.Doc) { l.describeCall(doc, call) })
	pager.Clips = l.callRow(call).Copies
	// Effects may still land on the latest call.
	pager.Live = !call.IsOver() || call.Status == witness.StatusAwaitingSubmit || l.isLatest(call) && !call.Abridged
	if !call.Abridged {
		return nil
	}
	whole := *call
	return view.Await(func() (bool, error) {
		entry, err := l.Feed.Entry(whole.Result)
		ended, readable := record.Decode[record.CallEnded](entry)
		whole.Reply, whole.Changes, whole.Effects, whole.Abridged = ended.Reply, ended.Changes, ended.Effects, false
		if err != nil || !readable || whole.Amendment == "" {
			return readable, err
		}
		entry, err = l.Feed.Entry(whole.Amendment)
		amended, readable := record.Decode[record.CallAmended](entry)
		whole.Effects = amended.Effects
		return readable, err
	}, func(readable bool, err error) tea.Cmd {
		if err != nil {
			l.Fail(err)
		} else if readable {
			call = &whole
			pager.Rewrite()
		}
		return nil
	})
}

// replyClip reads a reply from the ledger if the board has only its start.
func (l *live) replyClip(call *board.Call) view.Clip {
	clip := func(said value.Value) view.Clip {
		if !said.IsZero() {
			said = reply.Of(said).Unwrapped()
		}
		return view.ClipJSON("reply", said)
	}
	start, result := clip(call.Reply), call.Result
	if call.Abridged {
		start.Whole = func() (string, error) {
			entry, err := l.Feed.Entry(result)
			ended, readable := record.Decode[record.CallEnded](entry)
			if err == nil && !readable {
				err = fmt.Errorf("the reply in %s cannot be read", result)
			}
			return clip(ended.Reply).Text, err
		}
	}
	return start
}

func (l *live) isLatest(call *board.Call) bool {
	run := l.Run()
	return !run.IsOver() && len(run.Calls) > 0 && run.Calls[len(run.Calls)-1] == call
}

func (l *live) describeCall(doc *widget.Doc, call *board.Call) {
	t := l.Theme
	style, status := l.status(call)
	doc.Field("Status", style, strings.TrimSpace(status+" "+string(call.Code)))
	doc.Field("Message", t.Plain, call.Message)
	about := fmt.Sprintf("%s by %s at %s", call.CallID, l.Name(call.Actor), call.Started.Local().Format(time.TimeOnly))
	if call.IsOver() && call.LatencyMS > 0 {
		about += ", took " + latency(call, l.Now())
	}
	doc.Field("Call", t.Plain, about)
	for _, decision := range call.Decisions {
		doc.Field("Decision", t.Plain, fmt.Sprintf("%s: %s by %s", decision.About, decision.Decision, l.Name(decision.By)))
	}
	if call.Abridged {
		doc.Field("Abridged", t.Warn, "this is the start of a large result; opening the call reads it whole")
	}
	for _, finding := range call.Findings {
		doc.Gap()
		l.DescribeFinding(doc, finding)
	}
	doc.Heading("Arguments")
	doc.JSON(call.Arguments.Or(value.ObjectOf()))
	if !call.Reply.IsZero() {
		doc.Heading("Reply (what the tool said)")
		doc.JSON(reply.Of(call.Reply).Unwrapped())
	}
	if call.IsOver() && call.Sent {
		doc.Heading("What Crosscheck saw")
		doc.Item("  ", t.Strong, call.Saw())
		view.DescribeSeen(doc, "  ", call.Seen().Detail())
	}
	if len(call.Checks) > 0 {
		doc.Heading("Checks")
	}
	for _, check := range call.Checks {
		style, mark := l.Outcome(check.Outcome)
		doc.Item("  "+style.Draw(mark)+" ", t.Plain, view.CheckText(check))
	}
}
