// Package importer turns a webmcp-evals report into a benchmark. Call Read, then Bind to tie the report's tests to
// scenarios, then Plan.Run, which makes their calls again and records what the report said beside what was observed.
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"

	"crosscheck/data/history"
	"crosscheck/data/ledger"
	"crosscheck/runner/engine"
	"crosscheck/runner/evals/steps"
	"crosscheck/runner/evals/suite"
	"crosscheck/runner/evals/trials"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
	"crosscheck/witness/report"
	"crosscheck/witness/trials/evalsreport"
)

const taskCharacters = 2000

// Read reads and validates a report.
func Read(path string) (evalsreport.Report, error) {
	data, err := readCapped(path)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	var read evalsreport.Report
	if err == nil {
		read, err = evalsreport.Parse(data)
	}
	if err != nil {
		return read, problem.New(fmt.Errorf("%s cannot be imported: %w", path, err),
			"give the file that webmcp-evals wrote with --reporter json, unedited")
	}
	return read, nil
}

func readCapped(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, evalsreport.MaxBytes+1))
}

// Survey says before any replay which calls the gate would refuse, and stops where trials of an agent would.
func (p Plan) Survey(ctx context.Context, e *engine.Engine, tell func(witness.Severity, string)) error {
	called, declared := map[string][]string{}, map[string]*scenarios.Scenario{}
	for _, t := range p.report.Trials {
		if b := p.bindings[t.Test.Number]; b.scenario != nil && t.CallLevel != "" && obstacle(b.scenario, t.Calls) == "" {
			for _, call := range t.Calls {
				called[b.label], declared[b.label] = append(called[b.label], call.Tool), b.scenario
			}
		}
	}
	options := trials.Options{Tell: tell, Suite: suite.Options{Steps: steps.Options{Actor: witness.System}}}
	for _, label := range slices.Sorted(maps.Keys(called)) {
		tools := slices.Compact(slices.Sorted(slices.Values(called[label])))
		if err := trials.SurveyWrites(ctx, e, declared[label], func(tool string) bool {
			return slices.Contains(tools, tool)
		}, options); err != nil {
			return err
		}
		for _, tool := range tools {
			if declared[label].Tools[tool].Access == witness.AccessConfirm {
				tell(witness.Warning,
					fmt.Sprintf("in %s nobody is there to confirm %s, so a trial that calls it is errored; "+
						"where that is safe, give it access: allow", label, tool))
			}
		}
	}
	return nil
}

// work is a plan as the trials that are settled already, and those that wait for the run of an item.
type work struct {
	settled, waiting []record.TrialEnded
	items            []suite.Item
	replays          replays
}

func (p Plan) work() work {
	w, numbers := work{replays: replays{}}, map[string]int{}
	for _, t := range p.report.Trials {
		bound := p.bindings[t.Test.Number]
		numbers[bound.label]++
		said := record.TrialEnded{From: record.Imported, Scenario: bound.label, Agent: p.report.Agent,
			Number: numbers[bound.label],
			Task:   escape.Clip(t.Test.Task, taskCharacters), Standing: record.Counted, CallLevel: t.CallLevel,
			Calls: len(t.Calls), Rows: t.Rows}
		if t.CallLevel == "" {
			said.Standing, said.Note = record.Errored, "the report says that it ended in an error, and not which"
		} else if bound.scenario == nil {
			said.Standing, said.Note = record.Unbound, bound.why
		}
		if w.settled = append(w.settled, said); said.Standing != record.Counted {
			continue
		}
		replay := said
		replay.From = record.Replayed
		if why := obstacle(bound.scenario, t.Calls); why != "" {
			replay.Standing, replay.Note = record.Errored, "not replayed: "+why
			w.settled = append(w.settled, replay)
			continue
		}
		scenario := w.replays.add(bound.scenario, fmt.Sprintf("replay %d", said.Number), t.Calls)
		w.waiting, w.items = append(w.waiting, replay), append(w.items,
			suite.Item{Source: scenario.Source, Scenario: scenario, Work: checkAccess})
	}
	return w
}

// Run records the plan as a benchmark of that name, and returns it with the runs of its replays. db is the engine's ledger.
func (p Plan) Run(ctx context.Context, e *engine.Engine, db *ledger.Ledger, name string,
	options suite.Options) (report.Document, error) {
	w := p.work()
	for _, bound := range p.bindings {
		if bound.scenario != nil {
			// A report may quote one, and is recorded before any session tells the masker of them.
			for _, secret := range bound.scenario.Secrets {
				e.Masker().AddSecret(secret)
			}
		}
	}
	start, err := e.Record(record.Scope{}, witness.Import,
		record.BenchmarkStarted{Name: name, Planned: len(w.settled) + len(w.waiting), Rows: p.report.Rows})
	if err != nil {
		return report.Document{}, err
	}
	if err := recordAll(e, start.ID(), w.settled); err != nil {
		return report.Document{}, err
	}
	options.Steps = w.replays.options()
	runs := suite.Run(ctx, e, db, w.items, options)
	for i, run := range runs {
		w.waiting[i] = observed(w.waiting[i], run)
	}
	if err := recordAll(e, start.ID(), w.waiting); err != nil {
		return report.Document{}, err
	}
	benchmark, err := history.Benchmark(db, start.ID())
	return report.Document{Runs: runs, Benchmark: &benchmark}, err
}

// observed adds to a trial what its replay showed. The call-level result stays the report's, and the time that a
// replay takes is not the agent's.
func observed(t record.TrialEnded, run report.Run) record.TrialEnded {
	judged := run.Trial()
	t.Standing, t.Note, t.Outcome, t.Verdict, t.RunID = judged.Standing, judged.Note, judged.Outcome,
		judged.Verdict, judged.RunID
	if t.Standing == record.Counted && t.Outcome == "" && t.Verdict == witness.Passed {
		t.Standing, t.Verdict, t.Note = record.Errored, witness.Inconclusive, cmp.Or(t.Note, "the outcome was not observed")
	}
	return t
}

func recordAll(e *engine.Engine, benchmark witness.EvidenceID, ended []record.TrialEnded) error {
	for _, t := range ended {
		t.Benchmark = benchmark
		if _, err := e.Record(record.Scope{}, witness.Import, t); err != nil {
			return err
		}
	}
	return nil
}
