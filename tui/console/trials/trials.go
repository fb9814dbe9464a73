// Package trials is the console's view of benchmarks, and where an operator hands the built-in agent a task.
package trials

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/form"
	"crosscheck/tui/console/list"
	"crosscheck/tui/console/view"
	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/record"
	"crosscheck/witness/trials"
	"crosscheck/witness/value"
)

// Tasks is the built-in agent. Start may block.
type Tasks interface {
	// Name is empty where there is no agent.
	Name() string
	Start(operator witness.Actor, session, task string) error
	Working(session string) bool
	Stop(session string)
}

// Options are where the view's data comes from.
type Options struct {
	// Benchmarks returns the latest, newest first. It may block.
	Benchmarks func() ([]trials.Benchmark, error)
	// Tasks is nil for a viewer.
	Tasks Tasks
}

// subject is what a row stands for.
type subject struct {
	benchmark *trials.Benchmark
	trial     *record.TrialEnded
}

type (
	pane = list.Pane[subject]
	row  = list.Row[subject]
)

type tab struct {
	*view.Context
	Options
	list.Group[subject]
	benchmarks, results, attempts *pane

	all      []trials.Benchmark
	err      error
	fetched  time.Time
	fetching bool
	// listed is the benchmark whose results and trials the rows are of.
	listed *trials.Benchmark
}

// New returns the view for one console.
func New(c *view.Context, options Options) view.View {
	v := &tab{Context: c, Options: options}
	v.benchmarks, v.results, v.attempts = v.benchmarksPane(), v.resultsPane(), v.attemptsPane()
	v.Console, v.Panes, v.Focus = c, func() []*pane { return []*pane{v.benchmarks, v.results, v.attempts} }, v.benchmarks
	return v
}

func (v *tab) Title() string { return "Trials" }

// Ticking implements view.Ticker: trials are made by other processes, whose entries the feed does not bring.
func (v *tab) Ticking() bool { return true }

// Fetch implements view.Fetcher.
func (v *tab) Fetch(arrived bool) tea.Cmd {
	const stale = 2 * time.Second
	if v.fetching || !arrived && time.Since(v.fetched) < stale {
		return nil
	}
	v.fetching = true
	return view.Await(v.Benchmarks, func(all []trials.Benchmark, err error) tea.Cmd {
		v.all, v.err, v.fetched, v.fetching = all, err, time.Now(), false
		v.benchmarks.Reload()
		return nil
	})
}

func (v *tab) load() {
	if selected := v.benchmarks.Selected().Item.benchmark; selected != v.listed {
		v.listed = selected
		v.Reload()
	}
}

func (v *tab) Actions() []view.Action {
	v.load()
	selected := v.Focus.Selected().Item.trial
	return v.Keys(append(v.ActionsEverywhere(),
		view.Action{Keys: []string{"C"}, Hint: "case", Help: "make a regression case from the selected trial", Acts: true,
			Disabled: view.Unless(selected != nil && selected.Verdict == witness.Failed && v.EvalControls != nil,
				"select a failed trial"),
			Run: func() tea.Cmd { return v.MakeCase(selected.RunID) }}))
}

// ActionsEverywhere implements view.Everywhere with the key that starts and stops the built-in agent.
func (v *tab) ActionsEverywhere() []view.Action {
	session := v.Home
	switch {
	case v.Tasks == nil:
		return nil
	case v.Tasks.Working(session):
		return []view.Action{{Keys: []string{"T"}, Hint: "stop agent", Help: "stop the built-in agent",
			Acts: true, Run: view.Now(func() { v.Tasks.Stop(session) })}}
	default:
		return []view.Action{{Keys: []string{"T"}, Hint: "task",
			Help: "type a task for the built-in agent, and watch it work", Acts: true,
			Disabled: view.Unless(v.Tasks.Name() != "", "there is no agent: start Crosscheck with --agent PROVIDER:MODEL"),
			Run:      view.Now(func() { v.askForTask(session) })}}
	}
}

func (v *tab) askForTask(session string) {
	fields := []form.Field{{Name: "task",
		About: "It goes to the model, with the page's tools and replies. Its writes wait for you.", Required: true}}
	form.Ask(v.Context, "Task for "+v.Tasks.Name(), "start", fields, func(answers value.Value) tea.Cmd {
		v.Wanted = "Live"
		return v.Do(func() error {
			return v.Tasks.Start(v.Operator, session, answers.Get("task").Str())
		}, "The agent is at work. T stops it.")
	})
}

// Guidance implements view.Guide.
func (v *tab) Guidance() string {
	switch selected := v.Focus.Selected().Item.trial; {
	case selected != nil && selected.Verdict == witness.Failed && v.Tasks != nil:
		return "press Enter to read the trial, or C to make a case of it"
	case len(v.all) > 0:
		return "press Enter to read it in full, or Tab for the next pane"
	default:
		return ""
	}
}

func (v *tab) Draw(width, height int) []string {
	const leastForPanes, frame = 15, 3
	v.load()
	return v.Lay(nil, width, height, leastForPanes, func(room widget.Rect) {
		if len(v.all) == 0 {
			v.Focus.Place = room
			return
		}
		v.benchmarks.Place, room = room.Top(min(len(v.all)+frame, height/4))
		v.results.Place, v.attempts.Place = room.Top(min(2*len(v.results.Rows)+frame, room.Height*3/5))
	})
}
