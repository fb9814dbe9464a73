package console

import (
	"fmt"
	"slices"

	"crosscheck/tui/console/view"
	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/record"
)

func (m *model) sessionActions() []view.Action {
	sessions := m.Sessions()
	alone := view.Unless(len(sessions) > 1, "this is the only session")
	step := func(by int) {
		if m.Run().IsOver() && m.Session != m.Home {
			m.Show(m.Home)
			return
		}
		m.Show(sessions[(slices.Index(sessions, m.Run())+by+len(sessions))%len(sessions)].Session)
	}
	list := view.Action{Keys: []string{"S"}, Help: "list the sessions, and who is connected",
		Run: view.Now(func() { m.Push(&switcher{m: m, chosen: m.Session}) })}
	if len(sessions) > 1 {
		list.Hint = "sessions"
	}
	return []view.Action{
		{Keys: []string{"]"}, Help: "show the next session", Disabled: alone, Run: view.Now(func() { step(1) })},
		{Keys: []string{"["}, Help: "show the previous session", Disabled: alone, Run: view.Now(func() { step(-1) })},
		list,
	}
}

// followOwnRun shows a run that this operator has just started, unless they are in the middle of something.
// Once it ends they go back home, unless they are watching it.
func (m *model) followOwnRun(entry record.Entry) {
	if started, ok := record.Decode[record.RunStarted](entry); ok && started.Parent == "" && entry.Actor == m.Operator &&
		entry.Time.After(m.opened) && len(m.Overlays) == 0 && m.typist() == nil {
		m.Session = entry.Session
	}
	if _, ended := record.Decode[record.RunEnded](entry); ended && entry.Session == m.Session && m.shown != m.live {
		m.Session = m.Home
	}
}

// switcher is the overlay that lists the sessions as they are now.
type switcher struct {
	m      *model
	chosen string
}

func (s *switcher) at(sessions []*board.Run) int {
	return max(0, slices.IndexFunc(sessions, func(run *board.Run) bool { return run.Session == s.chosen }))
}

func (s *switcher) Actions() []view.Action {
	m, sessions := s.m, s.m.Sessions()
	leave := view.Action{Keys: []string{"esc", "q", "S"}, Label: "Esc", Hint: "close", Run: view.Now(func() { m.Close(s) })}
	if len(sessions) == 0 {
		return []view.Action{leave}
	}
	at := s.at(sessions)
	actions := view.Moves(func(by int) { s.chosen = sessions[max(0, min(at+by, len(sessions)-1))].Session }, 10, true)
	actions[0].Label, actions[0].Hint = "j/k", "choose"
	return append(actions, view.Action{Keys: []string{"enter"}, Label: "Enter", Hint: "show", Run: view.Now(func() {
		m.Close(s)
		m.Show(sessions[at].Session)
	})}, leave)
}

func (s *switcher) Draw(width, height int) []string {
	const byWidth, callsWidth, findingsWidth, waitingWidth = 16, 7, 13, 12
	m, t, sessions := s.m, s.m.Theme, s.m.Sessions()
	width = view.OverlayWidth(width, 100)
	nameWidth := width - widget.BoxMargin - 2 - byWidth - callsWidth - findingsWidth - waitingWidth
	line := func(name, by, calls, findings, waiting string) string {
		return widget.Fit(name, nameWidth-1) + " " + widget.Fit(by, byWidth-1) + " " + widget.Fit(calls,
			callsWidth) + widget.Fit(findings, findingsWidth) + waiting
	}
	agents, operators := m.others()
	var you []witness.Actor
	if m.replay == nil {
		you = append(you, m.Operator)
	}
	whoElse := widget.Doc{Theme: t, Width: width - widget.BoxMargin, Lines: []string{""}}
	whoElse.Field("Connected", t.Plain,
		m.names(slices.Concat(you, operators, agents), func(whole witness.Actor) witness.Actor { return whole }))
	whoElse.Lines = whoElse.Lines[:min(len(whoElse.Lines), 4)]

	lines := []string{t.Faint.Draw("  " + line("SESSION", "STARTED BY", "CALLS", "FINDINGS", "WAITING"))}
	at, room := s.at(sessions), height-3-len(whoElse.Lines)
	top := max(0, at-room+1)
	for i, run := range sessions[top:min(len(sessions), top+room)] {
		note := ""
		if run.IsOver() {
			note = t.Faint.Draw("ended")
		}
		if n := len(slices.DeleteFunc(slices.Clone(m.Board.Requests), func(r *board.Request) bool {
			return r.Session != run.Session
		})); n > 0 {
			note = t.Warn.Draw(fmt.Sprintf("◆ %d waiting", n))
		}
		lines = append(lines,
			m.Row(line(t.Faint.Draw(fmt.Sprintf("‹%d› ", top+i+1))+widget.Cell(view.RunName(run),
				nameWidth)+t.Faint.Draw(" "+widget.Cell(run.Session, nameWidth)),
				widget.Cell(m.Name(run.Actor), byWidth), fmt.Sprint(run.CallCount), m.findingCount(run),
				note), width-widget.BoxMargin, top+i == at))
	}
	lines = append(lines, whoElse.Lines...)
	return widget.Box{Title: t.Strong.Draw("Sessions"),
		Note:   t.Faint.Draw(fmt.Sprintf("%d of %d", min(at+1, len(sessions)), len(sessions))),
		Border: t.Accent, Heavy: true}.Draw(lines, width, len(lines)+2)
}
