package console

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"crosscheck/witness/plural"
)

// quitting reports whether the operator is being asked whether to quit.
func (m *model) quitting() bool { return slices.Contains(m.Overlays, m.quitQuestion) }

// askToQuit quits at once if nothing is open, or if it has asked already.
func (m *model) askToQuit() tea.Cmd {
	open := m.stillOpen()
	if open == "" || m.Controls == nil || m.quitting() || m.tooSmall() {
		return tea.Quit
	}
	text := "Still open: " + open + ". "
	if m.local {
		text += "Quitting ends what is open. "
	}
	m.quitQuestion = m.Confirm("Quit?", text+"Ctrl+C quits too.", func() tea.Cmd { return tea.Quit })
	return nil
}

// stillOpen counts the waiting requests, the open forks and the runs beside the first session, which is always open.
// On a server, other people's runs do not count.
func (m *model) stillOpen() string {
	requests, forks, runs := len(m.Board.Requests), 0, 0
	if m.Board.Request(m.Decided) != nil {
		requests--
	}
	for i, run := range m.Sessions() {
		if run.IsOver() {
			continue
		}
		if i > 0 && (m.local || run.Actor == m.Operator) {
			runs++
		}
		for _, fork := range run.Forks {
			if !fork.Closed {
				forks++
			}
		}
	}
	var parts []string
	count := func(n int, noun string) {
		if n > 0 {
			parts = append(parts, plural.Count(n, noun))
		}
	}
	count(requests, "waiting request")
	count(forks, "fork")
	count(runs, "run")
	return strings.Join(parts, ", ")
}
