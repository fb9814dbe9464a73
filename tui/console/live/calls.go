package live

import (
	"fmt"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/list"
	"crosscheck/tui/console/view"
	"crosscheck/tui/marks"
	"crosscheck/tui/theme"
	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/plural"
)

// The columns of the calls pane. Below tableWidth a call takes two lines.
const (
	tableWidth                                                = 140
	timeWidth, whoWidth, toolWidth, statusWidth, latencyWidth = 10, 16, 24, 18, 8
	beforeSaidWidth                                           = timeWidth + whoWidth + toolWidth +
		statusWidth + latencyWidth + 2
	narrowWhoWidth, narrowStatusAndLatencyWidth, saidLabelWidth = 9, 24, 5
)

func (l *live) callsPane() *pane {
	p := &pane{Title: "Calls", Tails: true, List: l.callRows,
		Empty: list.Fixed("No calls yet. Each one shows here, with what the tool said beside what Crosscheck saw.")}
	p.Shape = func(width int) (string, int) {
		if width < tableWidth {
			return "", 2
		}
		return widget.Fit("TIME", timeWidth) + widget.Fit("WHO", whoWidth) + widget.Fit("TOOL",
			toolWidth) + widget.Fit("STATUS", statusWidth) +
			widget.Spread("", "TOOK", latencyWidth) + "  " + widget.Fit("TOOL SAID",
			(width-beforeSaidWidth)/2) + "CROSSCHECK SAW", 1
	}
	p.Note = func() string {
		if p.Held == "" {
			return ""
		}
		return l.Theme.Key.Draw("G") + " follows the latest"
	}
	return p
}

func (l *live) callRows() []row {
	calls := l.Run().Calls
	if len(l.searched) > 2*len(calls) {
		clear(l.searched)
	}
	rows := make([]row, len(calls))
	for i, call := range calls {
		rows[i] = l.callRow(call)
	}
	return rows
}

func (l *live) callRow(call *board.Call) row {
	return row{Key: string(call.CallID), ID: string(call.CallID), Item: subject{call: call},
		Title: call.Tool, Describe: func(doc *widget.Doc) { l.describeCall(doc, call) },
		Text:  func() string { return l.searchText(call) },
		Draw:  func(width int) []string { return l.drawCall(call, width) },
		Open:  func() tea.Cmd { return l.openCall(call) },
		Clips: func() []view.Clip { return []view.Clip{l.replyClip(call), view.ClipJSON("arguments", call.Arguments)} }}
}

// callVersion differs whenever what is shown of a call does.
type callVersion struct {
	call                *board.Call
	status              witness.Status
	result, amendment   witness.EvidenceID
	findings, decisions int
}

func versionOf(call *board.Call) callVersion {
	return callVersion{call, call.Status, call.Result, call.Amendment, len(call.Findings), len(call.Decisions)}
}

// searchText is kept, since a filter goes through every call again for each entry that comes.
func (l *live) searchText(call *board.Call) string {
	text, kept := l.searched[versionOf(call)]
	if !kept {
		_, status := l.status(call)
		text = strings.Join([]string{string(call.CallID), l.Name(call.Actor), call.Tool, status,
			call.Arguments.String(), call.Said(), call.Saw()}, " ")
		l.searched[versionOf(call)] = text
	}
	return text
}

func (l *live) drawCall(call *board.Call, width int) []string {
	t := l.Theme
	style, status := l.status(call)
	saidStyle, sawStyle, between := t.Plain, t.Plain, t.Faint.Draw(" │ ")
	if _, contradicted := call.Contradiction(); contradicted {
		saidStyle, sawStyle, between = t.Strong, t.Bad, t.Bad.Draw(" ≠ ")
	} else if !call.Seen().Changed() {
		sawStyle = t.Faint
	}
	if width >= tableWidth {
		half, said := (width-beforeSaidWidth)/2, call.Said()
		if !call.IsOver() {
			said, saidStyle = progress(call), t.Faint
		}
		outcome := widget.Fit(saidStyle.Draw(widget.Cell(said, half-3)),
			half-3) + between + sawStyle.Draw(widget.Cell(call.Saw(), half))
		if call.IsOver() && !call.Sent {
			outcome = t.Faint.Draw(widget.Cell(progress(call), 2*half))
		}
		return []string{t.Faint.Draw(widget.Fit(call.Started.Local().Format(time.TimeOnly), timeWidth)) +
			widget.Fit(widget.Cell(l.Name(call.Actor), whoWidth-1),
				whoWidth) + widget.Fit(t.Strong.Draw(widget.Cell(call.Tool, toolWidth-1)), toolWidth) +
			widget.Fit(style.Draw(status), statusWidth) + widget.Spread("", t.Faint.Draw(latency(call, l.Now())),
			latencyWidth) + "  " + outcome}
	}
	who := l.Name(call.Actor)
	if call.Actor != l.Operator {
		who = string(call.Actor.Role())
	}
	first := widget.Fit(widget.Cell(who, narrowWhoWidth-1),
		max(6, min(narrowWhoWidth, len(who)+1))) + t.Strong.Draw(widget.Cell(call.Tool, width/2))
	if call.Arguments.Len() > 0 {
		first += " " + t.Faint.Draw(widget.Cell(call.Arguments.String(), width))
	}
	first = widget.Spread(first,
		widget.Spread(style.Draw(status), t.Faint.Draw(latency(call, l.Now())), narrowStatusAndLatencyWidth), width)
	if !call.IsOver() || !call.Sent {
		return []string{first, t.Faint.Draw("      " + widget.Cell(progress(call), width))}
	}
	// What was seen gets two thirds of the room, if it needs that much.
	room := width - 8 - 2*saidLabelWidth
	said := widget.Cell(call.Said(), max(room/3, room-widget.Width(widget.Cell(call.Saw(), room-room/3))))
	saidWidth := max(widget.Width(said), room/3)
	return []string{first, t.Faint.Draw("      said ") + widget.Fit(saidStyle.Draw(said), saidWidth) + between +
		t.Faint.Draw("saw ") + sawStyle.Draw(widget.Cell(call.Saw(), room-saidWidth))}
}

// progress stands in for said and saw where the tool has said nothing. It is not yet escaped.
func progress(call *board.Call) string {
	if call.IsOver() {
		return strings.TrimSuffix("not sent: "+call.Message, ": ")
	}
	if call.Sent {
		return "sent; waiting for its reply and its effects"
	}
	return "not sent yet"
}

// status is a call's state as a glyph and a word.
func (l *live) status(call *board.Call) (theme.Style, string) {
	t := l.Theme
	if _, contradicted := call.Contradiction(); contradicted {
		return t.Mark(marks.Fail("false success"))
	}
	switch call.Status {
	case witness.StatusOK:
		if len(call.Findings) > 0 {
			return t.Warn, "! ok, " + plural.Count(len(call.Findings), "finding")
		}
		return t.Mark(marks.Pass("ok"))
	case witness.StatusRunning:
		return t.Accent, "● running"
	case witness.StatusPending:
		return t.Warn, "◆ pending"
	case witness.StatusAwaitingSubmit:
		return t.Warn, "◆ awaiting submit"
	case witness.StatusError:
		return t.Mark(marks.Fail("error"))
	case witness.StatusUnknown:
		return t.Mark(marks.Unknown("unknown"))
	default:
		return t.Warn, "⊘ " + widget.Cell(string(call.Status), statusWidth)
	}
}

func latency(call *board.Call, now time.Time) string {
	switch {
	case call.Status == witness.StatusRunning:
		return fmt.Sprintf("%.0fs", max(0, now.Sub(call.Started).Seconds()))
	case call.LatencyMS == 0:
		return ""
	case call.LatencyMS < 1:
		return "<1ms"
	case call.LatencyMS < 1000:
		return fmt.Sprintf("%.0fms", call.LatencyMS)
	default:
		return fmt.Sprintf("%.1fs", call.LatencyMS/1000)
	}
}
