package explore

import (
	"cmp"
	"context"
	"slices"
	"time"

	"crosscheck/data/history"
	"crosscheck/runner/engine"
	"crosscheck/runner/evals/steps"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/explore"
	"crosscheck/witness/mask"
	"crosscheck/witness/report"
)

// Shrinking stops after mostShrinks sequences, or after leastShrinks once it has taken shrinkTime.
const (
	leastShrinks = 2
	mostShrinks  = 8
	shrinkTime   = 6 * time.Second
)

// confirmation is the attempt to turn a suspect into a finding.
type confirmation struct {
	suspect explore.Suspect
	// session is the last one that showed the fault.
	session *engine.Session
	traces  []explore.Trace
	finding *explore.Finding
	run     report.Run
	// dropped says why its scenario proved nothing.
	dropped string
	err     error
}

func (x *explorer) confirmAll(ctx context.Context, suspects []explore.Suspect) error {
	confirmations := make([]confirmation, len(suspects))
	if len(suspects) > 0 {
		x.tell("confirming "+suspects[0].Tool(), nil)
	}
	x.each(len(suspects), func(i int) {
		t := &confirmations[i]
		if t.suspect = suspects[i]; x.shrink(ctx, t) || x.repeats(ctx, t, x.planner.Repeat(t.suspect)) {
			t.err = x.prove(ctx, t)
		}
	})
	for _, t := range confirmations {
		for _, trace := range t.traces {
			x.planner.Count(trace)
		}
		if t.err != nil {
			return t.err
		}
		if t.finding == nil {
			if ctx.Err() != nil {
				t.dropped = "the time ran out"
				x.note("the time ran out while " + t.suspect.Finding().ID + " was being confirmed; give it more with --time")
			}
			x.document.Unconfirmed = append(x.document.Unconfirmed,
				t.suspect.Finding().Message+" ("+cmp.Or(t.dropped, "it did not happen again")+")")
			continue
		}
		x.planner.Settle(t.suspect)
		if slices.Contains(x.accepted, t.finding.ID) {
			x.document.Accepted = append(x.document.Accepted, *t.finding)
			continue
		}
		x.document.Findings, x.document.Runs = append(x.document.Findings, *t.finding), append(x.document.Runs, t.run)
		x.tell("exploring", t.finding)
	}
	return nil
}

// shrink takes smaller sequences for as long as one shows the fault, and reports whether any did.
func (x *explorer) shrink(ctx context.Context, t *confirmation) (shrunk bool) {
	began := time.Now()
	candidates := x.planner.Smaller(t.suspect)
	for tried := 0; len(candidates) > 0 && tried < mostShrinks &&
		(tried < leastShrinks || time.Since(began) < shrinkTime); tried++ {
		if x.repeats(ctx, t, candidates[0]) {
			candidates, shrunk = x.planner.Smaller(t.suspect), true
		} else {
			candidates = candidates[1:]
		}
	}
	return shrunk
}

// repeats makes a sequence in a fresh context, and keeps it as the suspect's sequence if it shows the same fault.
func (x *explorer) repeats(ctx context.Context, t *confirmation, sequence explore.Sequence) bool {
	trace, session, err := x.play(ctx, sequence, nil)
	t.traces = append(t.traces, trace)
	again, repeated := x.planner.Repeats(t.suspect, sequence, trace)
	if err != nil || !repeated {
		return false
	}
	t.suspect, t.session = again, session
	return true
}

// prove writes the finding's scenario, and sees it fail. A suspect with no scenario that does is no finding.
func (x *explorer) prove(ctx context.Context, t *confirmation) error {
	finding := t.suspect.Finding()
	if slices.Contains(x.accepted, finding.ID) {
		t.finding = &finding
		return nil
	}
	for _, written := range x.planner.Scenarios(t.suspect, x.scenario.Document, x.engine.Masker()) {
		file, err := x.write(t.session, written, explore.FileName("finding", finding.ID),
			findingHeader(finding, written, x.engine.Masker()))
		if err != nil {
			t.dropped = "its scenario could not be written: " + err.Error()
			x.note(finding.ID + " is left out, as " + t.dropped)
			continue
		}
		// The repeat has shown what a probe would, and what needs approval must not run outside its sealed fork.
		// Nor may an agent's, since a scenario's observers call tools past its gate.
		if written.Command == "probe" || len(written.Flags) > 0 || x.Caller != "" {
			t.run, err = x.report(finding.Run)
		} else if t.run, err = x.run(ctx, file.scenario); err == nil && !showsBreach(t.run) {
			t.dropped = "its scenario was " + string(t.run.Verdict) + " in run " + t.run.ID
			file.discard()
			continue
		}
		if err != nil {
			file.discard()
			return err
		}
		finding.Scenario, finding.Command, finding.Flags = x.keep(file), written.Command, written.Flags
		finding.Run, finding.AfterMS = t.run.ID, time.Since(x.began).Milliseconds()
		t.finding, t.run = &finding, withFinding(t.run, finding)
		return nil
	}
	return nil
}

// showsBreach reports whether a run failed at its checks, and not on the way to them.
func showsBreach(run report.Run) bool {
	return run.Verdict == witness.Failed && len(run.Calls) > 0 && !slices.ContainsFunc(run.Findings,
		func(f witness.Finding) bool {
			failedEarly := f.Class == witness.MissingExpectedTool || f.Class == witness.SchemaDrift ||
				f.Class == witness.ToolExecutionError && slices.ContainsFunc(run.Calls, func(c report.Call) bool {
					return c.ID == f.CallID && c.Status != witness.StatusOK
				})
			return failedEarly && f.Severity == witness.Critical
		})
}

// withFinding is a run with the exploration's finding in place of the scenario's own.
func withFinding(run report.Run, f explore.Finding) report.Run {
	found := f.AsRun()
	if len(run.Calls) > 0 && run.Primary != nil {
		found.CallID = run.Primary.CallID
	}
	run.Name, run.Source, run.Primary, run.Findings = f.ID, f.Scenario, &found, []witness.Finding{found}
	run.Verdict = witness.VerdictOf(run.Findings)
	return run
}

// run runs a scenario that was written, within the exploration's bounds.
func (x *explorer) run(ctx context.Context, scenario *scenarios.Scenario) (report.Run, error) {
	var screenshot []byte
	options := steps.Options{Actor: x.Actor, Caller: x.Caller, Hooks: x.hooks(), Started: steps.InBounds}
	if x.Screenshots {
		options.Screenshot = func(png []byte) { screenshot = png }
	}
	id, err := steps.Run(ctx, x.engine, scenario, options)
	if err != nil {
		return report.Run{}, err
	}
	run, err := x.report(id)
	run.Screenshot = screenshot
	return run, err
}

func (x *explorer) report(id string) (report.Run, error) {
	run, err := history.Run(x.db, id)
	if err != nil {
		return report.Run{}, err
	}
	return report.Of(run), nil
}

func findingHeader(f explore.Finding, written explore.Scenario, masker *mask.Masker) []string {
	f = mask.Deep(masker, f)
	return []string{f.Message + ".",
		"It fails until that is mended. Run it with: " + commandLine(written.Command, written.Flags)}
}
