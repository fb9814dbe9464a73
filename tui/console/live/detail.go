package live

import (
	"fmt"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"crosscheck/tui/console/view"
	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// openCall shows all of a call. What the board has dropped of a large one is read from the ledger.
func (l *live) openCall(call *board.Call) tea.Cmd {
	pager := l.Page(call.Tool, func(doc *widget.Doc) { l.describeCall(doc, call) })
	pager.Live = !call.IsOver() || call.Status == witness.StatusAwaitingSubmit
	if !call.Abridged {
		return nil
	}
	whole := *call
	return view.Await(func() (bool, error) {
		entry, err := l.Feed.Entry(whole.Result)
		ended, readable := record.Decode[record.CallEnded](entry)
		whole.Reply, whole.Changes, whole.Effects, whole.Abridged = ended.Reply, ended.Changes, ended.Effects, false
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
		doc.JSON(call.Reply)
	}
	if call.IsOver() && call.Sent && len(call.Changes) == 0 {
		doc.Heading("Changes (what Crosscheck saw)")
		doc.Item("  ", t.Faint, "none seen")
	}
	section(doc, "Changes (what Crosscheck saw)", call.Changes, wholeChange)
	if len(call.Checks) > 0 {
		doc.Heading("Checks")
	}
	for _, check := range call.Checks {
		style, mark := l.Outcome(check.Outcome)
		doc.Item("  "+style.Draw(mark)+" ", t.Plain, view.CheckText(check))
	}
	effects, same := call.Effects, func(text string) string { return text }
	section(doc, "Requests", effects.Requests, func(r witness.Request) string {
		switch {
		case r.Beacon:
			return r.String() + " beacon"
		case r.ThirdParty:
			return r.String() + " third party"
		default:
			return r.String()
		}
	})
	section(doc, "Storage", effects.Storage, wholeChange)
	section(doc, "Console errors", effects.ConsoleErrors, same)
	section(doc, "Dialogs", effects.Dialogs, func(d witness.Dialog) string {
		if d.Accepted {
			return d.Type + ", accepted: " + d.Message
		}
		return d.Type + ", dismissed: " + d.Message
	})
	section(doc, "Tools added", effects.ToolsAdded, same)
	section(doc, "Tools removed", effects.ToolsRemoved, same)
}

func section[T any](doc *widget.Doc, heading string, items []T, text func(T) string) {
	if len(items) > 0 {
		doc.Heading(heading)
	}
	for _, item := range items {
		doc.Item("  ", doc.Theme.Plain, text(item))
	}
}

func wholeChange(change value.Change) string {
	return fmt.Sprintf("%s %s → %s", change.Path, change.Before, change.After)
}
