package console

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"crosscheck/tui/console/view"
	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/problem"
)

const (
	minWidth, minHeight = 60, 16
	roomyHeader         = 110
	headerHeight        = 1
	// A message below the view wraps to this many lines.
	messageLines = 2
)

func (m *model) tooSmall() bool { return m.width < minWidth || m.height < minHeight }

func (m *model) View() string {
	if m.tooSmall() {
		text := fmt.Sprintf("The console needs %dx%d, and this terminal is %dx%d. Enlarge it, or press Ctrl+C to quit.", minWidth, minHeight, m.width, m.height)
		return strings.Join(widget.Block(widget.Wrap(text, m.width), m.width, m.height), "\n")
	}
	footer := m.footer()
	height := m.height - headerHeight - len(footer)
	body := m.shown.Draw(m.width, height)
	if len(m.Overlays) > 0 {
		body = m.cover(body, m.top().Draw(m.width, height))
	}
	return strings.Join(slices.Concat([]string{m.header()}, body, footer), "\n")
}

// cover dims the view and puts an overlay in its middle.
func (m *model) cover(body, overlay []string) []string {
	faint, width := m.Theme.Faint, widget.Width(overlay[0])
	left, top := (m.width-width)/2, (len(body)-len(overlay))/2
	for y, line := range body {
		line = ansi.Strip(line)
		if y < top || y >= top+len(overlay) {
			body[y] = faint.Draw(line)
			continue
		}
		room := m.width - left - width
		right := ansi.TruncateLeft(line, left+width, "")
		if widget.Width(right) > room {
			// The edge fell within a wide character.
			right = ansi.TruncateLeft(line, left+width+1, "")
		}
		body[y] = faint.Draw(widget.Fit(ansi.Truncate(line, left, ""), left)) + overlay[y-top] +
			faint.Draw(widget.Fit(widget.Spaces(room-widget.Width(right))+right, room))
	}
	return body
}

func (m *model) header() string {
	t, run := m.Theme, m.Run()
	left := t.AccentBadge.Draw(" Crosscheck ")
	// On a narrow screen the tabs give way to the counts, until there is something on the second.
	if m.width >= roomyHeader || m.shown != m.live || m.declared || len(run.Forks) > 0 {
		for i, v := range m.views {
			if tab := fmt.Sprintf("%d %s", i+1, v.Title()); v == m.shown {
				left += " " + t.Key.Draw("["+tab+"]")
			} else {
				left += " " + t.Faint.Draw(tab)
			}
		}
	}
	left += " " + t.Strong.Draw(escape.Line(run.Site))
	counts := m.counts(true)
	if len(m.Requests()) > 0 && widget.Width(left+counts) >= m.width {
		counts = m.counts(false)
	}
	if m.Session != "" {
		about := "session " + m.Session
		if run.Name != "" && run.Name != run.Site {
			about += " · " + run.Name
		}
		if more := left + t.Faint.Draw(" · "+escape.Line(about)); widget.Width(more+counts)+2 < m.width {
			left = more
		}
	}
	return widget.Spread(left, counts, m.width)
}

func (m *model) counts(withCalls bool) string {
	t, run := m.Theme, m.Run()
	var parts []string
	if m.Controls == nil {
		parts = append(parts, t.Warn.Draw("view only"))
	}
	switch agents := m.Board.Agents(); {
	case len(agents) == 0:
		parts = append(parts, t.Faint.Draw("○ no agent"))
	case len(agents) == 1 && m.width >= roomyHeader:
		parts = append(parts, t.Good.Draw("●")+" "+widget.Clip(escape.Line(m.Name(agents[0])), 28))
	default:
		parts = append(parts, t.Good.Draw("●")+" "+widget.Count(len(agents), "agent"))
	}
	waiting := len(m.Requests())
	if withCalls {
		parts = append(parts, widget.Count(run.CallCount, "call"))
	}
	if primary, found := witness.Primary(run.Findings); found {
		style := t.Warn
		if primary.Severity == witness.Critical {
			style = t.Bad
		}
		parts = append(parts, style.Draw(widget.Count(len(run.Findings), "finding")))
	}
	if waiting > 0 {
		parts = append(parts, t.WarnBadge.Draw(fmt.Sprintf(" %d waiting ", waiting)))
	}
	return strings.Join(parts, "  ")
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
	} else if m.Board.Caption != "" {
		say(t.Key.Draw(" » "), m.Board.Caption, t.Accent.Draw)
	}
	who, do := m.guidance()
	say(who+" ", do, t.Strong.Draw)
	switch {
	case m.Status.Failed:
		say(t.Bad.Draw(" ✗ "), m.Status.Text, t.Bad.Draw)
	case m.Status.Text != "":
		say(t.Key.Draw(" • "), m.Status.Text, t.Plain.Draw)
	default:
		lines = append(lines, m.hints())
	}
	return lines
}

func (m *model) guidance() (who, do string) {
	t, next := m.Theme, m.Board.Next(m.Session)
	if guide, ok := m.top().(view.Guide); ok && guide.Guidance() != "" {
		next.Who, next.Do = witness.Operator, guide.Guidance()
	} else if next.Who == witness.Operator && m.Controls != nil {
		next.Do = m.viaTab(next.Do)
	}
	switch {
	case next.Who == witness.Operator && m.Controls == nil:
		return t.AccentBadge.Draw(" Next: Operator "), next.Do
	case next.Who == witness.Operator:
		return t.WarnBadge.Draw(" Next: You "), next.Do
	case next.Who == witness.Agent:
		return t.AccentBadge.Draw(" Next: Agent "), next.Do
	default:
		return t.AccentBadge.Draw(" Next: Crosscheck "), next.Do
	}
}

// viaTab names the tab to go to first, if the guidance's key belongs to one that is not on show.
func (m *model) viaTab(do string) string {
	owner, run := m.live, m.Run()
	if run.Incident != nil && !run.IsOver() {
		owner = m.incident
	}
	if owner == m.shown || len(m.Requests()) > 0 {
		return do
	}
	return strings.Replace(do, "press ", fmt.Sprintf("press %d for the %s tab, then ", slices.Index(m.views, owner)+1, owner.Title()), 1)
}

// hints lists the keys that work now. When room runs out the last two, help and quit, stay.
func (m *model) hints() string {
	var hints []string
	for _, action := range m.actions() {
		if action.Hint != "" && action.Disabled == "" {
			hints = append(hints, " "+m.Theme.Key.Draw(action.Name())+" "+m.Theme.Faint.Draw(action.Hint))
		}
	}
	for len(hints) > 2 && widget.Width(strings.Join(hints, " ")) > m.width {
		hints = slices.Delete(hints, len(hints)-3, len(hints)-2)
	}
	return widget.Fit(strings.Join(hints, " "), m.width)
}
