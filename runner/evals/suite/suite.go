// Package suite runs many scenarios side by side, each in its own context of one browser. Call Load to read them, then
// Run. Shard.Pick takes one machine's part of them in between.
package suite

import (
	"cmp"
	"context"
	"errors"
	"runtime"

	"crosscheck/data/history"
	"crosscheck/data/ledger"
	"crosscheck/runner/engine"
	"crosscheck/runner/evals/regress"
	"crosscheck/runner/evals/steps"
	"crosscheck/witness"
	"crosscheck/witness/compare"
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
	// Inputs adds to each scenario's run what diff needs of it.
	Inputs bool
	// Cases applies to every regression case.
	Cases regress.RunOptions
	// Progress, if set, hears of each start and end, on Run's own goroutine.
	Progress func(Progress)
}

// Progress is how far a suite has come.
type Progress struct {
	Total, Running, Done int
	// Ended is the run that has just ended, or nil at a start.
	Ended *report.Run
	// Item is the index of the item that has started or ended.
	Item int
}

var errInterrupted = errors.New("the suite was interrupted before this run started")

// Run returns one run for each item, in the items' order. db is the engine's ledger.
// Once ctx has ended, the runs under way stop, and they and the rest are inconclusive.
func Run(ctx context.Context, e *engine.Engine, db *ledger.Ledger, items []Item, options Options) []report.Run {
	// Runs mostly wait, and each open page costs memory.
	jobs := cmp.Or(max(options.Jobs, 0), min(3*runtime.GOMAXPROCS(0), 8))
	if e.SharesProfile() {
		jobs = 1
	}
	runs, order := make([]report.Run, len(items)), newSchedule(items, db, options)
	progress, ended := Progress{Total: len(items)}, make(chan int)
	tell := func(run *report.Run, item int) {
		if progress.Ended, progress.Item = run, item; options.Progress != nil {
			options.Progress(progress)
		}
	}
	for progress.Done < progress.Total {
		for progress.Running < jobs {
			item, ok := order.start()
			if !ok {
				break
			}
			go func() {
				runs[item] = runOne(ctx, e, db, items[item], options)
				ended <- item
			}()
			progress.Running++
			tell(nil, item)
		}
		item := <-ended
		order.end(item)
		progress.Running--
		progress.Done++
		tell(&runs[item], item)
	}
	return runs
}

func runOne(ctx context.Context, e *engine.Engine, db *ledger.Ledger, item Item, options Options) report.Run {
	notRun := func(err error) report.Run { return mask.Deep(e.Masker(), report.NotRun(item.name(), item.Source, err)) }
	if item.Err != nil {
		return notRun(item.Err)
	}
	if ctx.Err() != nil {
		// Its name may hold one.
		if item.Scenario != nil {
			for _, secret := range item.Scenario.Secrets {
				e.Masker().AddSecret(secret)
			}
		}
		return notRun(errInterrupted)
	}
	options.Steps.Label, options.Steps.Started = item.Label, item.Work
	var screenshot []byte
	if options.Screenshots {
		options.Steps.Screenshot = func(png []byte) { screenshot = png }
	}
	start := runScenario
	if item.Case != nil {
		start = runCase
	}
	run, err := start(ctx, e, db, item, options)
	if err != nil {
		return notRun(err)
	}
	if run.Verdict != witness.Passed {
		run.Screenshot = screenshot
	}
	return run
}

func runScenario(ctx context.Context, e *engine.Engine, db *ledger.Ledger, item Item, options Options) (report.Run, error) {
	id, err := steps.Run(ctx, e, item.Scenario, options.Steps)
	if err != nil {
		return report.Run{}, err
	}
	folded, err := history.Run(db, id)
	switch {
	case err != nil:
		return report.Run{}, err
	case options.Inputs:
		return compare.Report(folded), nil
	default:
		return report.Of(folded), nil
	}
}
