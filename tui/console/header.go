package console

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"crosscheck/tui/console/view"
	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/escape"
	"crosscheck/witness/plural"
	"crosscheck/witness/record"
)

func (m *model) brand() string {
	if m.replay != nil {
		return m.Theme.WarnBadge.Draw(" Crosscheck REPLAY ")
	}
	return m.Theme.AccentBadge.Draw(" Crosscheck ")
}

// header is one line, or two with the tabs and who is connected on the second.
func (m *model) header() []string {
	tabs := strings.Join(m.tabs(), "")
	if m.headerHeight() == 1 {
		return []string{m.headline(m.brand()+tabs, m.whoElse(m.width/3)+"  ")}
	}
	room := m.width - widget.Width(tabs) - 2
	whoElse := m.whoElse(room)
	if widget.Width(whoElse) > room {
		return []string{m.headline(m.brand(), whoElse+"  "), widget.Fit(tabs, m.width)}
	}
	return []string{m.headline(m.brand(), ""), widget.Spread(tabs, whoElse+" ", m.width)}
}

// headline draws the header: lead, the session, who else is connected, and the session's counts.
func (m *model) headline(lead, whoElse string) string {
	t, run, sessions := m.Theme, m.Run(), m.Sessions()
	place, about := " "+t.Strong.Draw(escape.Line(run.Site)), run.Name
	if len(sessions) > 1 {
		place, about = t.Key.Draw(fmt.Sprintf(" ‹%d/%d› ", slices.Index(sessions, run)+1, len(sessions)))+
			t.Strong.Draw(escape.Line(view.RunName(run))), run.Site
	}
	left, counts := lead+place, whoElse+m.counts(true)
	fits := func(left string) bool { return widget.Width(left+counts) < m.width }
	if !fits(left) && len(m.Board.Requests) > 0 {
		counts = whoElse + m.counts(false)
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

func (m *model) counts(withCalls bool) string {
	t, run := m.Theme, m.Run()
	var parts []string
	switch {
	case m.Controls != nil:
		parts = append(parts, t.Faint.Draw("you: approver"))
	case m.replay == nil:
		parts = append(parts, t.Warn.Draw("viewer: view only"))
	}
	if withCalls {
		parts = append(parts, plural.Count(run.CallCount, "call"))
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
	return style.Draw(plural.Count(len(run.Findings), "finding"))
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

// whoElse names who else is connected, or counts them where the names do not fit in room.
func (m *model) whoElse(room int) string {
	agents, operators := m.others()
	if len(agents)+len(operators) == 0 {
		return m.Theme.Faint.Draw("○ no agent")
	}
	var named, counted []string
	for _, actors := range [][]witness.Actor{agents, operators} {
		if dot := m.Theme.Good.Draw("●") + " "; len(actors) > 0 {
			named = append(named, dot+escape.Line(m.names(actors, view.Brief)))
			counted = append(counted, dot+m.countRoles(actors))
		}
	}
	if text := strings.Join(named, "  "); widget.Width(text) <= room {
		return text
	}
	return strings.Join(counted, "  ")
}

// role is approver or viewer where the ledger tells, and else agent or operator.
func (m *model) role(actor witness.Actor) string {
	return string(cmp.Or(m.Board.Roles[actor], record.ConsoleRole(actor.Role())))
}

func (m *model) countRoles(actors []witness.Actor) string {
	counts := map[string]int{}
	for _, actor := range actors {
		counts[m.role(actor)]++
	}
	var parts []string
	for _, role := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, plural.Count(counts[role], role))
	}
	return escape.Line(strings.Join(parts, ", "))
}

// names puts each role before its name, which cannot then pose as one. It is not yet escaped.
func (m *model) names(actors []witness.Actor, shorten func(witness.Actor) witness.Actor) string {
	names := make([]string, len(actors))
	for i, actor := range actors {
		if names[i] = "you"; actor != m.Operator {
			names[i] = strings.Replace(m.Name(shorten(actor)), string(actor.Role()), m.role(actor), 1)
		}
	}
	return strings.Join(names, ", ")
}
