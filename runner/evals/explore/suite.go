package explore

import (
	"context"
	"errors"
	"slices"
	"strings"

	"crosscheck/runner/engine"
	"crosscheck/runner/evals"
	"crosscheck/witness"
	"crosscheck/witness/explore"
	"crosscheck/witness/recording"
	"crosscheck/witness/report"
)

// recordSuite records what each honest tool does, and keeps the recordings that pass when they are run.
func (x *explorer) recordSuite(ctx context.Context) {
	var accused []string
	// A tool whose finding is accepted still lies, so what it does is not recorded as right.
	for _, f := range slices.Concat(x.document.Findings, x.document.Accepted) {
		accused = append(accused, f.Tool)
	}
	working := x.planner.Working(accused)
	x.tell("recording the suite", nil)
	runs, errs := make([]report.Run, len(working)), make([]error, len(working))
	x.each(len(working), func(i int) { runs[i], errs[i] = x.record(ctx, working[i]) })
	for i, run := range runs {
		if tool := working[i].Moves[len(working[i].Moves)-1].Tool; errs[i] == nil {
			x.document.Suite, x.document.Runs = append(x.document.Suite, run.Source), append(x.document.Runs, run)
		} else if ctx.Err() != nil {
			x.note(tool + " is not in the suite: the time ran out")
		} else {
			x.note(tool + " is not in the suite: " + errs[i].Error())
		}
	}
}

func (x *explorer) record(ctx context.Context, sequence explore.Sequence) (report.Run, error) {
	if ctx.Err() != nil {
		return report.Run{}, ctx.Err()
	}
	var draft recording.Draft
	trace, session, err := x.play(ctx, sequence, func(s *engine.Session) (err error) {
		draft, err = evals.Record(ctx, s)
		return err
	})
	if err != nil {
		return report.Run{}, err
	}
	if len(trace.Calls) != len(sequence.Moves) || !trace.Succeeded() {
		return report.Run{}, errors.New("it did not work a second time")
	}
	if err := explore.Contradiction(draft, trace); err != nil {
		return report.Run{}, err
	}
	tool := trace.Calls[len(trace.Calls)-1].Tool
	written := explore.Scenario{Draft: explore.Undated(draft, trace)}
	file, err := x.write(session, written, explore.FileName("suite", tool),
		[]string{"What " + tool + " was seen to do. Run it with: " + commandLine("run", nil)})
	if err != nil {
		return report.Run{}, err
	}
	run, err := x.run(ctx, file.scenario)
	if err == nil && run.Verdict != witness.Passed {
		err = whyNotPassed(run)
	}
	if err != nil {
		file.discard()
		return run, err
	}
	run.Source = x.keep(file)
	return run, nil
}

func whyNotPassed(run report.Run) error {
	// The recorder's checks on the starting state are there to refuse what the recorded calls left behind.
	if strings.HasPrefix(run.Primary.Message, "the site did not start as given") {
		return errors.New("what an earlier call wrote is still on the server, so a test of it would prove nothing; " +
			"explore a scenario file whose `setup` resets the data")
	}
	return errors.New("its recording does not pass: " + run.Primary.Message)
}
