package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"crosscheck/runner/agent/worker"
	runnertrials "crosscheck/runner/evals/trials"
	"crosscheck/tui/printer"
	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/report"
	"crosscheck/witness/trials"
)

// trialFlags are the flags with which run makes a benchmark.
type trialFlags struct {
	runnertrials.Options
	agents   []string
	passRate string
	least    float64
}

func (f *trialFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.agents, "agent", nil,
		"give each task to this `agent`: PROVIDER:MODEL[@URL] or 'cmd:PROGRAM ARGS'; repeat it to compare")
	flags.IntVar(&f.Trials, "trials", 1, "try each scenario `N` times")
	flags.BoolVar(&f.Feedback, "feedback", false, "give the agent each call's findings")
	flags.StringVar(&f.passRate, "min-pass-rate", "",
		"exit 0 if each scenario and agent passes at this `rate`, such as 0.9 or 90%")
	flags.BoolVar(&f.Restart, "restart", false, "start again rather than resume interrupted trials")
	flags.IntVar(&f.Limits.Turns, "max-turns", worker.DefaultLimits.Turns, "stop a model after `N` replies in a trial")
	flags.IntVar(&f.Limits.Tokens, "max-tokens", worker.DefaultLimits.Tokens, "stop a model after `N` tokens in a trial")
	flags.DurationVar(&f.Limits.Time, "max-time", worker.DefaultLimits.Time, "stop an agent after this long in a trial")
}

// read checks the flags, and reports whether they ask for trials.
func (f *trialFlags) read(cmd *cobra.Command) (asked bool, err error) {
	changed := cmd.Flags().Changed
	for _, name := range []string{"feedback", "max-turns", "max-tokens", "max-time"} {
		if changed(name) && len(f.agents) == 0 {
			return false, usageError(cmd, "--%s needs --agent", name)
		}
	}
	if !slices.ContainsFunc([]string{"agent", "trials", "min-pass-rate", "restart"}, changed) {
		return false, nil
	}
	switch {
	case changed("shard"):
		return false, usageError(cmd, "trials cannot be sharded; give each job its own scenarios or agent")
	case f.Limits.Turns < 1 || f.Limits.Tokens < 1 || f.Limits.Time <= 0:
		return false, usageError(cmd, "--max-turns, --max-tokens and --max-time must be above zero")
	case changed("min-pass-rate"):
		number, isPercent := strings.CutSuffix(strings.TrimSpace(f.passRate), "%")
		if isPercent {
			number += "e-2"
		}
		if f.least, err = strconv.ParseFloat(number, 64); err != nil || !(f.least > 0 && f.least <= 1) {
			return false, usageError(cmd,
				"--min-pass-rate takes a rate above 0 and up to 1, such as 0.9 or 90%%, and not %q", f.passRate)
		}
	}
	for _, spec := range f.agents {
		agent, err := worker.Parse(spec, nil)
		if err != nil {
			return false, err
		}
		f.Agents = append(f.Agents, agent)
	}
	f.Tell = tellOfTrials
	return true, nil
}

func tellOfTrials(_ witness.Severity, text string) {
	fmt.Fprintln(os.Stderr, "note:", escape.Line(text))
}

var exitOf = map[witness.Verdict]int{witness.Passed: 0, witness.Failed: 1, witness.Inconclusive: exitUnproven}

// concludeTrials writes a benchmark's reports, prints it and returns its exit status.
func (a *app) concludeTrials(document report.Document, f *trialFlags, reports *reportFlags) error {
	benchmark := *document.Benchmark
	// With no rate given, every trial must pass.
	verdict, reasons := runnertrials.Gate(benchmark, cmp.Or(f.least, 1))
	status := a.publish(reports, document, exitOf[verdict])
	if a.json {
		if err := printJSON(document); err != nil {
			return err
		}
		return exitStatus(status)
	}
	out := stdout()
	if reports.verbose {
		out.SuiteDetails(document)
		out.Line()
	} else if benchmark.Planned == 1 && len(document.Runs) == 1 {
		out.Suite(document)
		out.Line()
	}
	out.Benchmark(benchmark)
	if f.least > 0 {
		out.Verdict(verdict, "against a least pass rate of "+trials.Percent(f.least))
	}
	if f.least > 0 || len(benchmark.Trials) < benchmark.Planned {
		for _, reason := range reasons {
			out.Line(printer.In(printer.Plain, "  %s", reason))
		}
	}
	return exitStatus(status)
}
