package view

import (
	"cmp"
	"fmt"
	"slices"

	"crosscheck/witness/board"
)

// Run returns the run on show. Before there is one, it is empty.
func (c *Context) Run() *board.Run { return c.RunOf(c.Session) }

// RunOf returns a session's latest run. If there is none, it is empty.
func (c *Context) RunOf(session string) *board.Run {
	if run := c.Board.Current(session); run != nil {
		return run
	}
	return &board.Run{}
}

// Show puts a session on show, as the one that the operator works in.
func (c *Context) Show(session string) { c.Session, c.Home = session, session }

// Sessions returns the latest run of each session that is open, on show or home, the oldest session first.
// Forks are left out.
func (c *Context) Sessions() []*board.Run {
	var runs []*board.Run
	at := map[string]int{}
	for _, run := range c.Board.Runs {
		if i, seen := at[run.Session]; seen {
			runs[i] = run
		} else if run.Parent == "" {
			at[run.Session], runs = len(runs), append(runs, run)
		}
	}
	return slices.DeleteFunc(runs, func(run *board.Run) bool {
		return run.IsOver() && run.Session != c.Session && run.Session != c.Home
	})
}

// Whose names a request's session, unless that is on show and the only one. It is not yet escaped.
func (c *Context) Whose(request *board.Request) string {
	if request.Session == c.Session && len(c.Sessions()) < 2 {
		return ""
	}
	run, sessions := c.RunOf(request.Session), c.Sessions()
	if run.Parent != "" {
		return "a fork of " + RunName(c.RunOf(run.Parent))
	}
	if i := slices.Index(sessions, run); i >= 0 && slices.ContainsFunc(sessions, func(other *board.Run) bool {
		return other != run && RunName(other) == RunName(run)
	}) {
		return fmt.Sprintf("‹%d› %s", i+1, RunName(run))
	}
	return cmp.Or(RunName(run), request.Session)
}

// RunName is what a run and its session are called. It is not yet escaped.
func RunName(run *board.Run) string { return cmp.Or(run.Name, run.Site, run.Session) }
