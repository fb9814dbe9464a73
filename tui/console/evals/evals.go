// Package evals is the console's view of evals: the scenarios on offer, past and running runs, and what agents do with
// them. Start with New.
package evals

import (
	"errors"
	"slices"

	tea "charm.land/bubbletea/v2"

	"crosscheck/runner/evals"
	"crosscheck/tui/console/list"
	"crosscheck/tui/console/view"
	"crosscheck/tui/widget"
	"crosscheck/witness/board"
	"crosscheck/witness/explore"
	"crosscheck/witness/report"
)

const listedRuns = 100

// subject is what a row stands for.
type subject struct {
	scenario *evals.Listed
	run      *report.Run
}

type (
	pane = list.Pane[subject]
	row  = list.Row[subject]
)

type runs struct {
	*view.Context
	list.Group[subject]
	scenarios, history, activity *pane

	cache cache
	// fetched is what news returned at the last read of the cache, and fetching says that a read is under way.
	fetched  news
	fetching bool
	// loadedAt is the board's sequence number that the rows were made at, or stale.
	loadedAt int64
	// followed holds this operator's runs that have had the selection, and starting is the message that one is on its way.
	followed map[string]bool
	starting view.Status
	// marked holds up to two runs to compare.
	marked []report.Run
	// exploring says that this operator has an exploration under way, and exploration is the latest that ended.
	exploring   bool
	exploration *explore.Document
}

const stale = -1

// cache is what Evals has beyond the board.
type cache struct {
	read                  bool
	scenarios             []evals.Listed
	runs                  []report.Run
	scenariosErr, runsErr error
}

// news returns a key that changes whenever the cache may be stale.
type news struct{ ended, acted int64 }

// New returns the runs view.
func New(c *view.Context) view.View {
	v := &runs{Context: c, loadedAt: stale, followed: map[string]bool{}}
	v.scenarios, v.history, v.activity = v.scenariosPane(), v.historyPane(), v.activityPane()
	v.Console, v.Panes, v.Focus = c, v.panes, v.scenarios
	v.Detail.Blank = func(doc *widget.Doc) { doc.Text(v.Theme.Faint, "The selected scenario or run shows here.") }
	return v
}

func (v *runs) Title() string { return "Runs" }

func (v *runs) panes() []*pane {
	if v.news().acted == 0 {
		return []*pane{v.scenarios, v.history}
	}
	return []*pane{v.scenarios, v.history, v.activity}
}

func (v *runs) news() news {
	var n news
	for _, run := range v.Board.Runs {
		if run.IsOver() {
			n.ended = max(n.ended, run.Ended.UnixNano())
		}
		if last := len(run.Activity) - 1; last >= 0 {
			n.acted = max(n.acted, run.Activity[last].Time.UnixNano())
		}
	}
	return n
}

// Fetch implements view.Fetcher.
func (v *runs) Fetch(arrived bool) tea.Cmd {
	if arrived {
		v.fetched = news{ended: stale}
	}
	now := v.news()
	if v.fetching || v.fetched == now {
		return nil
	}
	v.fetching, v.fetched = true, now
	return view.Await(func() (cache, error) {
		s := cache{read: true}
		s.scenarios, s.scenariosErr = v.Evals.Scenarios()
		s.runs, s.runsErr = v.Evals.Runs(listedRuns)
		return s, errors.Join(s.scenariosErr, s.runsErr)
	}, func(s cache, err error) tea.Cmd {
		if err != nil {
			v.Fail(err)
		}
		v.cache, v.fetching, v.loadedAt = s, false, stale
		return nil
	})
}

// load brings the rows up to date, and selects a run that this operator has just started.
func (v *runs) load() {
	if v.loadedAt == v.Board.Seq {
		return
	}
	if v.Session != v.Home {
		v.follow(v.Run().Run)
	}
	v.loadedAt = v.Board.Seq
	v.Reload()
}

// follow selects a run of this operator's, once.
func (v *runs) follow(id string) {
	if v.followed[id] || v.Typing() {
		return
	}
	v.followed[id], v.history.Held, v.loadedAt = true, id, stale
	v.FocusOn(v.history)
	if v.Status == v.starting {
		v.Status = view.Status{}
	}
}

func (v *runs) Actions() []view.Action {
	v.load()
	return v.Keys(slices.Concat(v.operatorActions(), v.diffActions()))
}

func (v *runs) activityPane() *pane {
	return &pane{Title: "Agent activity", Tails: true, Shape: list.Uneven, Empty: list.Fixed(""), List: func() (rows []row) {
		var acts []board.Activity
		for _, run := range v.Board.Runs {
			acts = append(acts, run.Activity...)
		}
		slices.SortStableFunc(acts, func(a, b board.Activity) int { return a.Time.Compare(b.Time) })
		for _, act := range acts {
			rows = append(rows, list.ActivityRow[subject](v.Context, act))
		}
		return rows
	}}
}
