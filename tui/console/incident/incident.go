// Package incident is the console's view of rehearsals: an incident's signals, its forks, their comparison, the
// proposal and the evidence that closes it. With no incident section it sets forks side by side. Start with New.
package incident

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/list"
	"crosscheck/tui/console/view"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/record"
)

// Rows need no item: a fork's row has its name as the key.
type (
	pane = list.Pane[struct{}]
	row  = list.Row[struct{}]
)

type incident struct {
	*view.Context
	list.Group[struct{}]
	charts, forks, ranking, sides, proposal, closing, logs, activity *pane

	// lower is the pane under the charts where there is room for only one.
	lower *pane
	// chosen names the fork that the operator moved to, and metric counts the first chart on show.
	chosen string
	metric int
	// seen is the stage that the focus last followed, and loaded what the panes were made from.
	seen   stage
	loaded source
	age    list.Age
	looking
}

type source struct {
	run    *board.Run
	seq    int64
	read   int
	chosen string
	metric int
	looking
}

// stage changes each time that the incident reaches another step.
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
	v.Console, v.Panes, v.Focus, v.lower = c, v.panes, v.forks, v.forks
	v.Refocused = func() {
		if v.Focus != v.charts {
			v.lower = v.Focus
		}
	}
	return v
}

// Declared reports whether a run's scenario has an incident section.
func Declared(run *board.Run) bool { return run.Watched() }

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

// load brings the focus and the panes up to date with the board.
func (v *incident) load() {
	v.follow()
	if now := (source{v.Run(), v.Board.Seq, v.Run().Refreshes, v.chosen, v.metric, v.looking}); now != v.loaded {
		v.loaded = now
		v.Reload()
	}
}

// follow moves the focus to what matters now, each time that changes. It leaves alone a pane that is being searched.
func (v *incident) follow() {
	run := v.Run()
	now := stage{pane: v.current(), compared: run.Compared}
	if run.Incident != nil {
		now.revision = run.Incident.Revision
	}
	if now == v.seen || v.Typing() || v.Focus.Filtered() {
		v.seen = now
		return
	}
	if now.compared != nil && now.compared != v.seen.compared {
		v.chosen = ""
	}
	v.FocusOn(now.pane)
	if now.pane == v.seen.pane && now.revision != v.seen.revision && run.Incident != nil &&
		run.Incident.Status == record.IncidentHandedOff {
		v.FocusOn(v.closing)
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

// Fetch implements view.Fetcher, to keep the signals' age true.
func (v *incident) Fetch(bool) tea.Cmd { return v.age.Wake(v.Context, v.Run().SignalsRead) }

func (v *incident) Actions() []view.Action {
	v.load()
	sideways := v.charts.Move
	if !Declared(v.Run()) {
		sideways = v.forks.Move
	}
	return v.Keys(slices.Concat(v.operatorActions(), v.pastActions(), v.noteActions(), v.lookingActions(), []view.Action{
		{Keys: []string{"right", "l"}, Label: "h l ← →", Help: "go to the previous, the next metric; with no metrics, fork",
			Run: view.Now(func() { sideways(1) })},
		{Keys: []string{"left", "h"}, Run: view.Now(func() { sideways(-1) })},
	}))
}
