package console

import (
	"fmt"
	"slices"
	"strings"

	"crosscheck/tui/console/view"
	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/escape"
)

// From this width on the header has room for names.
const roomyHeader = 110

func (m *model) header() string {
	t, run, sessions := m.Theme, m.Run(), m.Sessions()
	brand, place, about := t.AccentBadge.Draw(" Crosscheck "), " "+t.Strong.Draw(escape.Line(run.Site)), run.Name
	if len(sessions) > 1 {
		place, about = t.Key.Draw(fmt.Sprintf(" ‹%d/%d› ", slices.Index(sessions, run)+1, len(sessions)))+t.Strong.Draw(escape.Line(view.RunName(run))), run.Site
	}
	left, counts := brand+m.tabs()+place, m.counts(true)
	fits := func(left string) bool { return widget.Width(left+counts) < m.width }
	plain := m.tabsGiveWay()
	if plain && !fits(left) {
		left = brand + place
	}
	if !fits(left) && (!plain || len(m.Board.Requests) > 0) {
		counts = m.counts(false)
	}
	if !fits(left) && !plain {
		left = m.tabs() + place
	}
	if m.Session != "" {
		more := " · session " + m.Session
		if run.Name != "" && run.Name != run.Site {
			more += " · " + about
		}
		if more = left + t.Faint.Draw(escape.Line(more)); fits(more + "  ") {
			left = more
		}
	}
	return widget.Spread(left, counts, m.width)
}

// tabsGiveWay reports whether the header may leave the tabs out: on a narrow screen, until there is something on the second.
func (m *model) tabsGiveWay() bool {
	return m.width < roomyHeader && m.shown == m.live && !m.declared && len(m.Run().Forks) == 0
}

func (m *model) tabs() string {
	var tabs string
	for i, v := range m.views {
		if tab := fmt.Sprintf("%d %s", i+1, v.Title()); v == m.shown {
			tabs += " " + m.Theme.Key.Draw("["+tab+"]")
		} else {
			tabs += " " + m.Theme.Faint.Draw(tab)
		}
	}
	return tabs
}

func (m *model) counts(withCalls bool) string {
	t, run := m.Theme, m.Run()
	var parts []string
	if m.Controls == nil {
		parts = append(parts, t.Warn.Draw("view only"))
	}
	parts = append(parts, m.company())
	if withCalls {
		parts = append(parts, widget.Count(run.CallCount, "call"))
	}
	if len(run.Findings) > 0 {
		parts = append(parts, m.findingCount(run))
	}
	if requests := m.Board.Requests; len(requests) > 0 {
		text := fmt.Sprintf(" %d waiting ", len(requests))
		elsewhere := slices.ContainsFunc(requests, func(r *board.Request) bool { return r.Session != requests[0].Session })
		if session := m.Whose(requests[0]); session != "" && !elsewhere {
			text += "in " + widget.Cell(session, m.width/6) + " "
		}
		parts = append(parts, t.WarnBadge.Draw(text))
	}
	return strings.Join(parts, "  ")
}

func (m *model) findingCount(run *board.Run) string {
	style := m.Theme.Faint
	if primary, found := witness.Primary(run.Findings); found {
		if style = m.Theme.Warn; primary.Severity == witness.Critical {
			style = m.Theme.Bad
		}
	}
	return style.Draw(widget.Count(len(run.Findings), "finding"))
}

// others lists who else is connected: agents, then operators.
func (m *model) others() (agents, operators []witness.Actor) {
	for _, actor := range m.Board.Present {
		if actor.Role() == witness.Operator && actor != m.Operator && !slices.Contains(operators, actor) {
			operators = append(operators, actor)
		}
	}
	return m.Board.Agents(), operators
}

// company names who else is connected, or counts them where the names do not fit.
func (m *model) company() string {
	t := m.Theme
	agents, operators := m.others()
	var parts []string
	for _, group := range []struct {
		role   string
		actors []witness.Actor
	}{{"agent", agents}, {"operator", operators}} {
		if len(group.actors) == 0 {
			continue
		}
		text := escape.Line(m.names(group.actors))
		if m.width < roomyHeader || widget.Width(text) > max(28, m.width/5) {
			text = widget.Count(len(group.actors), group.role)
		}
		parts = append(parts, t.Good.Draw("●")+" "+text)
	}
	if len(parts) == 0 {
		return t.Faint.Draw("○ no agent")
	}
	return strings.Join(parts, "  ")
}

// names is not yet escaped.
func (m *model) names(actors []witness.Actor) string {
	names := make([]string, len(actors))
	for i, actor := range actors {
		names[i] = m.Name(actor)
	}
	return strings.Join(names, ", ")
}
