package console

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/record"
)

const (
	bell = "\a"
	// xterm's title stack, which tmux and most terminals have too.
	saveTitle, restoreTitle = "\x1b[22;0t", "\x1b[23;0t"
	titleSubjectWidth       = 60
)

// setTitle ends in ST, since the other ending is the bell's own byte.
func setTitle(title string) string { return "\x1b]2;" + title + "\x1b\\" }

// alarm tells someone who looks elsewhere that a request waits, or that an incident needs them.
type alarm struct {
	output *output
	// untitled marks a terminal that would print a title as text.
	untitled bool
	// rung, wanted and turn belong to the event loop.
	rung   []witness.EvidenceID
	wanted string
	turn   int

	mu      sync.Mutex
	written int
	shown   string
}

func newAlarm(output *output, environ []string) *alarm {
	return &alarm{output: output, untitled: slices.Contains(environ, "TERM=dumb") || slices.Contains(environ, "TERM=linux")}
}

// alert rings once for each alarm and each request that is not this operator's own, and keeps the title up to date.
func (m *model) alert() tea.Cmd {
	a, requests := m.alarm, m.Board.Requests
	var waiting []witness.EvidenceID
	ring, title := false, ""
	for _, run := range m.Board.Runs {
		if run.IsOver() {
			continue
		}
		for _, raised := range []*board.Alarm{run.Alarm, run.Blindness} {
			if raised != nil {
				waiting = append(waiting, raised.ID)
				ring = ring || !slices.Contains(a.rung, raised.ID)
			}
		}
		switch {
		case a.untitled:
		case run.Alarm != nil && run.Signals.Health() == record.Failing:
			title = "(!) Crosscheck: " + inASCII(widget.Cell(run.Incident.Title, titleSubjectWidth))
		case run.Blindness != nil && title == "":
			title = "(?) Crosscheck: the signals cannot be read"
		}
	}
	for _, request := range requests {
		waiting = append(waiting, request.ID)
		ring = ring || request.Actor != m.Operator && !slices.Contains(a.rung, request.ID)
	}
	if len(requests) > 0 && !a.untitled {
		title = fmt.Sprintf("(%d) Crosscheck: %s waits", len(requests),
			inASCII(widget.Cell(requests[0].Subject(), titleSubjectWidth)))
	}
	if a.rung = waiting; !ring && title == a.wanted {
		return nil
	}
	a.wanted = title
	a.turn++
	turn := a.turn
	return func() tea.Msg {
		a.write(turn, title, ring)
		return nil
	}
}

// inASCII keeps a byte of a longer character from ending the title on a terminal that does not read UTF-8.
func inASCII(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf {
			return '?'
		}
		return r
	}, text)
}

// write may block, and so runs off the event loop, where turns can overtake each other. No title means the user's own.
func (a *alarm) write(turn int, title string, ring bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	var out string
	if turn > a.written {
		if a.shown == "" && title != "" {
			out = saveTitle
		}
		if title != a.shown {
			out += setTitle(title)
		}
		if a.shown != "" && title == "" {
			out += restoreTitle
		}
		a.written, a.shown = turn, title
	}
	if ring {
		out += bell
	}
	if out != "" {
		// A terminal that has gone ends its console through the keyboard.
		_ = a.output.signal(out)
	}
}

// close gives the title back, once the event loop has ended.
func (a *alarm) close() { a.write(a.turn+1, "", false) }
