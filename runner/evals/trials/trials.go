package trials

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"crosscheck/data/history"
	"crosscheck/data/ledger"
	"crosscheck/runner/agent/worker"
	"crosscheck/runner/engine"
	"crosscheck/runner/evals/suite"
	"crosscheck/witness"
	"crosscheck/witness/record"
	"crosscheck/witness/report"
	"crosscheck/witness/trials"
	"crosscheck/witness/vars"
)

// resumableFor keeps trials of one build of a site from being pooled with those of a much later one.
const resumableFor = 24 * time.Hour

// Run makes a benchmark's trials, or those that an interruption left, and returns it with all its runs.
func Run(ctx context.Context, e *engine.Engine, db *ledger.Ledger, items []suite.Item,
	options Options) (report.Document, error) {
	attempts, err := plan(items, options)
	if err != nil {
		return report.Document{}, err
	}
	for _, item := range items {
		if len(options.Agents) > 0 && len(item.Scenario.Tasks) > 0 {
			if err := cmp.Or(survey(ctx, e, item.Scenario, options), ctx.Err()); err != nil {
				return report.Document{}, err
			}
		}
	}
	begun, err := begin(e, db, attempts, options)
	if err != nil {
		return report.Document{}, err
	}
	var document report.Document
	done := map[slot]bool{}
	for _, earlier := range begun.Trials {
		// A trial whose run has since been pruned is made again.
		if run, err := history.Run(db, earlier.RunID); err == nil {
			done[slotOf(earlier)], document.Runs = true, append(document.Runs, report.Of(run))
		}
	}
	// Names are masked in the ledger.
	attempts = slices.DeleteFunc(attempts, func(a attempt) bool {
		return done[slot{e.Masker().Text(a.scenario), e.Masker().Text(a.slot.agent), a.number}]
	})
	runs, err := makeAll(ctx, e, db, begun.ID, attempts, options)
	if err != nil {
		return report.Document{}, err
	}
	benchmark, err := history.Benchmark(db, begun.ID)
	if err != nil {
		return report.Document{}, err
	}
	return report.Document{Runs: report.List(append(document.Runs, runs...)), Benchmark: &benchmark}, nil
}

// begin finds the benchmark that was interrupted, or else records a new one.
func begin(e *engine.Engine, db *ledger.Ledger, attempts []attempt, options Options) (trials.Benchmark, error) {
	key := keyOf(attempts, options)
	if !options.Restart {
		earlier, err := interrupted(db, key)
		if err != nil {
			return earlier, err
		}
		if earlier.ID != "" {
			options.Tell(witness.Info,
				fmt.Sprintf("resuming benchmark %s, which has %d of %d trials; --restart starts again",
					earlier.ID, len(earlier.Trials), earlier.Planned))
			return earlier, nil
		}
	}
	entry, err := e.Record(record.Scope{}, options.Suite.Steps.Actor,
		record.BenchmarkStarted{Name: titleOf(attempts), Key: key, Planned: len(attempts)})
	return trials.Benchmark{ID: entry.ID()}, err
}

func interrupted(db *ledger.Ledger, key string) (trials.Benchmark, error) {
	var latest record.Entry
	for entry, err := range db.Entries(ledger.Query{Kinds: []record.Kind{record.KindBenchmarkStarted}, Newest: true}) {
		if err != nil || time.Since(entry.Time) > resumableFor {
			return trials.Benchmark{}, err
		}
		if started, _ := record.Decode[record.BenchmarkStarted](entry); started.Key == key {
			latest = entry
			break
		}
	}
	// One that another process is still making is not interrupted.
	if latest.Seq == 0 || latest.Owner != db.Owner() && db.Alive(latest.Owner) {
		return trials.Benchmark{}, nil
	}
	benchmark, err := history.Benchmark(db, latest.ID())
	if err != nil || len(benchmark.Trials) >= benchmark.Planned {
		return trials.Benchmark{}, err
	}
	return benchmark, nil
}

// effort is what an agent's attempt took.
type effort struct {
	worker.Outcome
	task string
	took time.Duration
}

func makeAll(ctx context.Context, e *engine.Engine, db *ledger.Ledger, benchmark witness.EvidenceID,
	attempts []attempt, options Options) (runs []report.Run, err error) {
	items, efforts := make([]suite.Item, len(attempts)), make([]effort, len(attempts))
	for i, a := range attempts {
		items[i] = a.item
		items[i].Label = fmt.Sprintf("trial %d", a.number)
		if a.agent != nil {
			items[i].Scenario, items[i].Label = a.item.Scenario.ForAgent(), a.slot.agent+", "+items[i].Label
			items[i].Work = func(ctx context.Context, session *engine.Session) error {
				return a.work(ctx, session, options, &efforts[i])
			}
		}
	}
	recording := options.Suite
	recording.Progress = func(now suite.Progress) {
		// What an interruption cut short is left for the resumption.
		if now.Ended != nil && ctx.Err() == nil {
			_, failure := e.Record(record.Scope{}, options.Suite.Steps.Actor,
				attempts[now.Item].ended(benchmark, *now.Ended, efforts[now.Item]))
			err, runs = cmp.Or(err, failure), append(runs, *now.Ended)
		}
		if options.Suite.Progress != nil {
			options.Suite.Progress(now)
		}
	}
	if all := suite.Run(ctx, e, db, items, recording); ctx.Err() == nil {
		runs = all
	}
	return runs, err
}

func (a attempt) work(ctx context.Context, session *engine.Session, options Options, spent *effort) (err error) {
	if spent.task, err = vars.Text(a.task, session.Variables().Lookup(), vars.AsIs); err != nil {
		return err
	}
	began := time.Now()
	spent.Outcome, err = doTask(ctx, a.agent,
		worker.Job{Engine: session.Engine(), Session: session.Scope.Session, Task: spent.task,
			Feedback: options.Feedback, Limits: options.Limits})
	if spent.took = time.Since(began); err != nil {
		return err
	}
	return whyBlocked(ctx, session)
}

func (a attempt) ended(benchmark witness.EvidenceID, run report.Run, spent effort) record.TrialEnded {
	ended := run.Trial()
	ended.Benchmark, ended.From, ended.Scenario, ended.Agent, ended.Number = benchmark, record.Live,
		a.scenario, a.slot.agent, a.number
	if a.agent != nil {
		ended.Task, ended.Stopped, ended.DurationMS = spent.task, spent.Stopped, spent.took.Milliseconds()
		ended.InputTokens, ended.OutputTokens = spent.InputTokens, spent.OutputTokens
	}
	return ended
}
