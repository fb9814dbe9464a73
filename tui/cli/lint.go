package cli

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"crosscheck/data/ledger"
	"crosscheck/runner/engine"
	runnerlint "crosscheck/runner/evals/lint"
	"crosscheck/witness"
	"crosscheck/witness/filetext"
	"crosscheck/witness/lint"
	"crosscheck/witness/problem"
)

func (a *app) lintCommand() *cobra.Command {
	var flags engineFlags
	var baseline, muteFile string
	options := runnerlint.Options{Actor: witness.System}
	cmd := &cobra.Command{
		Use:   "lint TARGET",
		Short: "Check a page's tools without calling them",
		Long: "Check how a page registers, names and describes its tools. " +
			"No tool is called.\nIt exits 0 if it found no errors, 1 if it found any, and 2 if it could not look.",
		Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if options.Wait <= 0 {
				return usageError(cmd, "--wait must be longer than 0s")
			}
			scenario, err := flags.resolve(args[0])
			if err == nil && cmd.Flags().Changed("baseline") {
				options.Baseline, err = readBaseline(baseline)
			}
			var mutes []lint.Mute
			if err == nil && cmd.Flags().Changed("mute") {
				mutes, err = readMutes(muteFile)
			}
			if err != nil {
				return err
			}
			var report lint.Report
			flags.StepsUseLogins = true
			err = a.withEngine(&flags, func(e *engine.Engine, _ *ledger.Ledger) (err error) {
				report, err = runnerlint.Lint(cmd.Context(), e, scenario, options)
				return err
			})
			if err != nil {
				return err
			}
			report.Mute(mutes)
			if !a.json {
				stdout().Lint(report)
			} else if err := printJSON(report); err != nil {
				return err
			}
			return exitStatus(min(report.Count(lint.Error), 1))
		},
	}
	flags.add(cmd)
	cmd.Flags().StringVar(&baseline, "baseline", "", "compare with this `file`, saved from lint --json")
	cmd.Flags().StringVar(&muteFile, "mute", "", "leave out the findings of the rules in this `file`, one a line")
	cmd.Flags().DurationVar(&options.Wait, "wait", runnerlint.DefaultWait,
		"how long to wait for a further tool; the first gets three times as long")
	return cmd
}

func readMutes(path string) ([]lint.Mute, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, problem.New(fmt.Errorf("cannot read the muted rules: %w", err),
			"give a text file with one rule's id on each line")
	}
	text, err := filetext.DecodeLines(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	mutes, err := lint.ParseMutes(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return mutes, nil
}

func readBaseline(path string) ([]witness.Tool, error) {
	const hint, maxBytes = "save one with: crosscheck lint TARGET --json > FILE", 32 << 20
	file, err := os.Open(path)
	if err != nil {
		return nil, problem.New(fmt.Errorf("cannot read the baseline: %w", err), hint)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if err != nil {
		return nil, problem.New(fmt.Errorf("cannot read the baseline: %w", err), hint)
	}
	if len(data) > maxBytes {
		return nil, problem.New(fmt.Errorf("%s is no baseline: it is larger than %d MB", path, maxBytes>>20), hint)
	}
	tools, err := lint.ParseBaseline(data)
	if err != nil {
		return nil, problem.New(fmt.Errorf("%s is no baseline: %w", path, err), hint)
	}
	return tools, nil
}
