package console

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"crosscheck/tui/cells"
	"crosscheck/tui/console/view"
	"crosscheck/tui/marks"
	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/escape"
	"crosscheck/witness/problem"
)

const (
	minWidth, minHeight = 60, 16
	// A message below the view wraps to this many lines.
	messageLines = 2
)

func (m *model) tooSmall() bool { return m.width < minWidth || m.height < minHeight }

func (m *model) frame() []string {
	if m.tooSmall() {
		text := fmt.Sprintf("The console needs %dx%d, and this terminal is %dx%d. Enlarge it, or press Ctrl+C to quit.",
			minWidth, minHeight, m.width, m.height)
		return widget.Block(widget.Wrap(text, m.width), m.width, m.height)
	}
	footer := m.footer()
	height := m.height - m.headerHeight() - len(footer)
	body := m.shown.Draw(m.width, height)
	if len(m.Overlays) > 0 {
		body = m.cover(body, m.top().Draw(m.width, height))
	}
	return slices.Concat(m.header(), body, footer)
}

// cover dims the view and puts an overlay in its middle.
func (m *model) cover(body, overlay []string) []string {
	top := (len(body) - len(overlay)) / 2
	var beside []string
	for y, line := range body {
		if body[y] = m.Theme.Faint.Draw(ansi.Strip(line)); y >= top && y < top+len(overlay) {
			beside = append(beside, m.Theme.Faint.Draw(cells.Undisputed(line)))
		}
	}
	above := lipgloss.NewLayer(strings.Join(overlay, "\n")).X((m.width - widget.Width(overlay[0])) / 2).Z(1)
	covered := lipgloss.NewCompositor(lipgloss.NewLayer(strings.Join(beside, "\n")), above).Render()
	copy(body[max(0, top):], strings.Split(covered, "\n"))
	return body
}

func (m *model) footer() []string {
	t := m.Theme
	var lines []string
	say := func(lead, text string, draw func(string) string) {
		indent := widget.Width(lead)
		wrapped := widget.Wrap(escape.Line(escape.Clip(text, 2*messageLines*m.width)), m.width-indent)
		if len(wrapped) > messageLines {
			wrapped = append(wrapped[:messageLines-1], strings.Join(wrapped[messageLines-1:], ""))
		}
		for _, line := range wrapped {
			lines = append(lines, widget.Fit(lead+draw(line), m.width))
			lead = widget.Spaces(indent)
		}
	}
	if m.feedErr != nil {
		say(t.BadBadge.Draw(" Stale ")+" ", problem.Sentence(m.feedErr), t.Bad.Draw)
	} else {
		lines = m.caption()
	}
	if m.replay != nil {
		lines = append(lines, m.transport())
	} else {
		// The mark keeps the role from reading as the sentence's subject.
		who, do := m.guidance()
		say(who+t.Faint.Draw("› "), do, t.Strong.Draw)
	}
	switch {
	case m.Status.Failed:
		say(t.Bad.Draw(" "+marks.Cross+" "), m.Status.Text, t.Bad.Draw)
	case m.Status.Working:
		say(" "+m.Busy(""), m.Status.Text, t.Plain.Draw)
	case m.Status.Text != "":
		say(t.Key.Draw(" • "), m.Status.Text, t.Plain.Draw)
	default:
		lines = append(lines, m.hintBar())
	}
	return lines
}

func (m *model) guidance() (who, do string) {
	t, next := m.Theme, m.next()
	switch {
	case next.Who == witness.Operator && m.Controls == nil:
		return t.AccentBadge.Draw(" Next: Operator "), actingKey.ReplaceAllString(next.Do, "")
	case next.Who == witness.Operator:
		return t.WarnBadge.Draw(" Next: You "), next.Do
	case next.Who == witness.Agent:
		return t.AccentBadge.Draw(" Next: Agent "), next.Do
	default:
		return t.AccentBadge.Draw(" Next: Crosscheck "), next.Do
	}
}

func (m *model) next() board.Guidance {
	yours := func(do string) board.Guidance { return board.Guidance{Who: witness.Operator, Do: do} }
	requests, run := m.Board.Requests, m.Run()
	if guide, ok := m.top().(view.Guide); ok && guide.Guidance() != "" && (len(m.Overlays) > 0 || len(requests) == 0) {
		return yours(guide.Guidance())
	}
	if len(requests) > 0 {
		return m.review(m.request())
	}
	if guide, ok := m.shown.(view.Guide); ok && guide.Guidance() != "" {
		// The view's keys lie under an overlay.
		return yours("press Esc to go back")
	}
	if run.IsOver() && m.Session != m.Home {
		return yours(fmt.Sprintf("the run has ended (%s); press [ to go back to %s", run.Verdict, view.RunName(m.RunOf(m.Home))))
	}
	next := m.Board.Next(m.Session)
	if next.Who == witness.Operator && m.Controls != nil {
		next.Do = m.viaTab(next.Do)
	}
	next.Do = m.withoutShell(next.Do)
	return next
}

// actingKey is how guidance names a key that a viewer does not have.
var actingKey = regexp.MustCompile(`press [aRcDvnstmo] (in the console )?to `)

// withoutShell puts this console's keys in the place of commands, since over SSH there is no shell.
func (m *model) withoutShell(do string) string {
	if do == board.Export && m.exporter.Export != nil {
		return "the incident is resolved; press E for the proof and post-mortem"
	}
	// Links and agents are served by the same HTTP server.
	admin := slices.Index(m.views, m.viewCalled("Admin", nil))
	if m.exporter.Link == nil || admin < 0 {
		return do
	}
	issue := "issue an agent's credential"
	if m.Controls != nil {
		issue = fmt.Sprintf("press %d for Admin, then n to %s", admin+1, issue)
	}
	return strings.Replace(do, board.Attach, issue, 1)
}

// review leads to a waiting request, and says on every tab who is looking at it already.
func (m *model) review(request *board.Request) board.Guidance {
	next := board.Guidance{Who: witness.Operator, Do: "press a to review " + request.Subject()}
	if session := m.Whose(request); session != "" {
		next.Do += " in " + session
	}
	for _, viewer := range request.Viewers {
		if viewer != m.Operator {
			next.Do += " · " + view.Brief(viewer).Name() + " has it open"
		}
	}
	return next
}

// viaTab names the tab to go to first, if the guidance's key belongs to one that is not on show.
func (m *model) viaTab(do string) string {
	owner, run := m.live, m.Run()
	if run.Watched() && !run.IsOver() {
		owner = m.incident
	}
	if owner == m.shown {
		return do
	}
	return strings.Replace(do, "press ",
		fmt.Sprintf("press %d for the %s tab, then ", slices.Index(m.views, owner)+1, owner.Title()), 1)
}
