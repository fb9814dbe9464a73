// Package incident is the console's view of rehearsals: an incident's signals, its forks, their comparison, the
// proposal and the evidence that closes it. With no incident section it sets forks side by side.
package incident

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/view"
	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/record"
)

type incident struct {
	*view.Context
	charts, forks, ranking, sides, proposal, closing, logs, activity *pane

	focus *pane
	// lower is the pane under the charts where there is room for only one.
	lower  *pane
	zoomed bool
	// chosen names the fork that the operator moved to, and metric counts the first chart on show.
	chosen string
	metric int
	// seen is the stage that the focus last followed.
	seen stage
}

// stage differs whenever the story has moved on.
type stage struct {
	pane     *pane
	revision int
	compared *record.Compared
}

// New returns the incident view.
func New(c *view.Context) view.View {
	v := &incident{Context: c}
	v.charts, v.forks, v.ranking, v.sides = v.chartsPane(), v.forksPane(), v.rankingPane(), v.sidesPane()
	v.proposal, v.closing, v.logs, v.activity = v.proposalPane(), v.closingPane(), v.logsPane(), v.activityPane()
	return v
}

// Declared reports whether a run's scenario has an incident section.
func Declared(run *board.Run) bool {
	return run.Incident != nil || len(run.Playbook.Recovered)+len(run.Playbook.Actions) > 0
}

func (v *incident) Title() string {
	if Declared(v.Run()) {
		return "Incident"
	}
	return "Forks"
}

// panes lists those on offer, in the order that Tab visits them.
func (v *incident) panes() []*pane {
	if Declared(v.Run()) {
		return []*pane{v.charts, v.forks, v.ranking, v.proposal, v.closing, v.logs, v.activity}
	}
	return []*pane{v.forks, v.sides, v.proposal, v.activity}
}

// follow moves the focus to what matters now, each time that changes.
func (v *incident) follow() {
	run := v.Run()
	now := stage{pane: v.current(), compared: run.Compared}
	if run.Incident != nil {
		now.revision = run.Incident.Revision
	}
	if now == v.seen {
		return
	}
	if now.compared != nil && now.compared != v.seen.compared {
		v.chosen = ""
	}
	v.focusOn(now.pane)
	if now.pane == v.seen.pane && now.revision != v.seen.revision && run.Incident != nil && run.Incident.Status == record.IncidentHandedOff {
		v.focusOn(v.closing)
	}
	v.seen = now
}

// current is the pane about the latest step.
func (v *incident) current() *pane {
	run := v.Run()
	latest, at := v.logs, int64(0)
	consider := func(p *pane, id witness.EvidenceID) {
		if seq(id) > at {
			latest, at = p, seq(id)
		}
	}
	rehearsing := v.forks
	switch {
	case !Declared(run):
		latest, rehearsing = v.sides, v.sides
	case run.Compared != nil:
		rehearsing = v.ranking
	}
	for _, fork := range run.Forks {
		consider(rehearsing, fork.ID)
		consider(rehearsing, fork.ForecastID)
	}
	if run.Receipt != nil {
		consider(v.closing, run.Receipt.ID)
	}
	if p := run.Proposal(); p != nil {
		consider(v.proposal, p.ProposalID)
		for _, id := range p.CallIDs {
			consider(v.proposal, id)
		}
	}
	if n := len(run.Activity); n > 0 && run.Activity[n-1].Code != "" {
		consider(v.activity, run.Activity[n-1].ID)
	}
	if run.Incident != nil && run.Incident.Status == record.IncidentResolved {
		return v.closing
	}
	return latest
}

func seq(id witness.EvidenceID) int64 {
	n, _ := record.SeqOf(id)
	return n
}

func (v *incident) focusOn(p *pane) {
	if v.focus = p; p != v.charts {
		v.lower = p
	}
}

func (v *incident) neighbour(by int) *pane {
	panes := v.panes()
	return panes[(slices.Index(panes, v.focus)+by+len(panes))%len(panes)]
}

func (v *incident) Actions() []view.Action {
	v.follow()
	sideways := v.charts.move
	if !Declared(v.Run()) {
		sideways = v.forks.move
	}
	return slices.Concat(v.operatorActions(), []view.Action{
		{Keys: []string{"tab"}, Label: "Tab", Hint: "pane", Help: "go to the next pane; Shift+Tab goes back", Run: view.Now(func() { v.focusOn(v.neighbour(1)) })},
		{Keys: []string{"shift+tab"}, Run: view.Now(func() { v.focusOn(v.neighbour(-1)) })},
		{Keys: []string{"enter"}, Label: "Enter", Hint: "detail", Help: "open the selected fork, or all of the pane", Run: view.Now(v.open)},
		{Keys: []string{"z"}, Hint: "zoom", Help: "give the pane the whole screen, or take it back", Run: view.Now(func() { v.zoomed = !v.zoomed })},
		{Keys: []string{"esc"}, Run: view.Now(func() { v.zoomed = false })},
		{Keys: []string{"right", "l"}, Label: "h l ← →", Help: "go to the previous, the next metric; with no metrics, fork", Run: view.Now(func() { sideways(1) })},
		{Keys: []string{"left", "h"}, Run: view.Now(func() { sideways(-1) })},
	}, view.Moves(v.focus.moveBy, v.focus.scroll.Page(), true))
}

// open shows the selected fork, or all that the focused pane has.
func (v *incident) open() {
	p := v.focus
	if fork := v.selected(); fork != nil && (p == v.forks || p == v.ranking) {
		v.Page("Fork "+fork.Name, func(doc *widget.Doc) { v.describeFork(doc, fork) }).Live = true
		return
	}
	v.Page(p.title, func(doc *widget.Doc) { p.write(&page{Doc: doc, whole: true}) }).Live = true
}

func (v *incident) Mouse(event tea.Mouse) tea.Cmd {
	v.follow()
	for _, p := range v.panes() {
		if !p.place.Holds(event.X, event.Y) {
			continue
		}
		hadFocus := v.focus == p
		v.focusOn(p)
		switch fork := p.forkAt(event.Y); {
		case event.Button == tea.MouseWheelUp:
			p.moveBy(-1)
		case event.Button == tea.MouseWheelDown:
			p.moveBy(1)
		case event.Button != tea.MouseLeft:
		case fork != nil && fork != v.selected():
			v.chosen = fork.Name
		case hadFocus:
			v.open()
		}
	}
	return nil
}
