// Package suite runs many scenarios side by side, each in its own context of one browser.
package suite

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"

	"crosscheck/data/history"
	"crosscheck/data/ledger"
	"crosscheck/runner/engine"
	"crosscheck/runner/steps"
	"crosscheck/witness"
	"crosscheck/witness/mask"
	"crosscheck/witness/report"
)

// MaxJobs is the most runs that may be under way at once.
const MaxJobs = 64

// Options configure a suite.
type Options struct {
	// Steps applies to every run.
	Steps steps.Options
	// Jobs is how many runs may be under way at once. Zero picks a number by the CPUs, and makes runs that
	// can reach one backend take turns. Any other number leaves that to the scenarios' serial key.
	Jobs int
	// Screenshots keeps a picture of the page in each run that does not pass.
	Screenshots bool
	// Progress, if set, hears of each start and end, on Run's own goroutine.
	Progress func(Progress)
}

// Progress is how far a suite has come.
type Progress struct {
	Total, Running, Done int
	// Ended is the run that has just ended, or nil at a start.
	Ended *report.Run
	// Item is the index of that run's item.
	Item int
}

var errInterrupted = errors.New("the suite was interrupted before this run started")

// Run returns one run for each item, in the items' order. Book is the engine's ledger.
// Once ctx has ended, the runs under way stop, and they and the rest are inconclusive.
func Run(ctx context.Context, e *engine.Engine, book *ledger.Ledger, items []Item, options Options) []report.Run {
	// Runs mostly wait, and each open page costs memory.
	jobs := cmp.Or(max(options.Jobs, 0), min(3*runtime.GOMAXPROCS(0), 8))
	runs, turns, waiting := make([]report.Run, len(items)), make([][]turn, len(items)), make([]int, len(items))
	for i, item := range items {
		turns[i], waiting[i] = turnsOf(item.Scenario, options.Jobs > 0), i
	}
	taken := holders{map[turn]int{}, map[turn]bool{}}
	free := func(i int) bool { return taken.admits(turns[i], isBlind(items[i].Scenario)) }
	progress, ended := Progress{Total: len(items)}, make(chan int)
	for progress.Done < progress.Total {
		if next := slices.IndexFunc(waiting, free); next >= 0 && progress.Running < jobs {
			i := waiting[next]
			waiting = slices.Delete(waiting, next, next+1)
			taken.take(turns[i], isBlind(items[i].Scenario))
			go func() {
				runs[i] = runOne(ctx, e, book, items[i], options)
				ended <- i
			}()
			progress.Running, progress.Ended = progress.Running+1, nil
		} else {
			i := <-ended
			taken.release(turns[i])
			progress.Running, progress.Done, progress.Ended, progress.Item = progress.Running-1, progress.Done+1, &runs[i], i
		}
		if options.Progress != nil {
			options.Progress(progress)
		}
	}
	return runs
}

func runOne(ctx context.Context, e *engine.Engine, book *ledger.Ledger, item Item, options Options) report.Run {
	notRun := func(err error) report.Run { return mask.Deep(e.Masker(), report.NotRun(item.name(), item.Source, err)) }
	if item.Err != nil {
		return notRun(item.Err)
	}
	if ctx.Err() != nil {
		// Its name may hold one.
		for _, secret := range item.Scenario.Secrets {
			e.Masker().AddSecret(secret)
		}
		return notRun(errInterrupted)
	}
	options.Steps.Label, options.Steps.Started = item.Label, item.Work
	var screenshot []byte
	if options.Screenshots {
		options.Steps.Screenshot = func(png []byte) { screenshot = png }
	}
	id, err := steps.Run(ctx, e, item.Scenario, options.Steps)
	if err != nil {
		return notRun(err)
	}
	folded, err := history.Run(book, id)
	if err != nil {
		return notRun(err)
	}
	run := report.Of(folded)
	if run.Verdict != witness.Passed {
		run.Screenshot = screenshot
	}
	return run
}
