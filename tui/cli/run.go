package cli

import (
	"os"

	"github.com/spf13/cobra"

	"crosscheck/data/ledger"
	"crosscheck/runner/engine"
	"crosscheck/runner/evals/steps"
	"crosscheck/runner/evals/suite"
	"crosscheck/runner/evals/trials"
	"crosscheck/tui/printer"
	"crosscheck/witness"
	"crosscheck/witness/report"
)

func (a *app) runCommand() *cobra.Command {
	var (
		flags   engineFlags
		reports reportFlags
		shard   string
		trial   trialFlags
	)
	options := suite.Options{Steps: steps.Options{Actor: witness.System}}
	cmd := &cobra.Command{
		Use:   "run PATH...",
		Short: "Run scenarios and judge them",
		Long: "Run scenario files, regression cases, webmcp-evals suites, " +
			"folders of them and practice sites.\nWith --agent, an agent does each scenario's task.\nIt " +
			"exits 0 if all passed, 1 if any failed, and 2 if any was inconclusive or could not be read.",
		Args: arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("jobs") && (options.Jobs < 1 || options.Jobs > suite.MaxJobs) {
				return usageError(cmd, "--jobs takes a number from 1 to %d", suite.MaxJobs)
			}
			isBenchmark, err := trial.read(cmd)
			if err != nil {
				return err
			}
			load := suite.LoadWithCases
			if isBenchmark {
				load = suite.Load
			}
			items, err := load(args, flags.loadOptions())
			if err != nil {
				return err
			}
			var document report.Document
			if cmd.Flags().Changed("shard") {
				part, err := suite.ParseShard(shard, os.Getenv)
				if err != nil {
					return err
				}
				items, document.Shard = part.Pick(items)
			}
			if err := reports.prepare(); err != nil {
				return err
			}
			// A shard cannot know whether the merge will want its pictures.
			options.Screenshots = reports.showsScreenshots() || document.Shard != nil
			options.Inputs, options.Cases.Site, options.Cases.Login = a.json, flags.site, flags.login.Settings
			options.Progress = printer.Progress(os.Stderr)
			flags.StepsUseLogins = !isBenchmark // trials must not see each other's work
			err = a.withEngine(&flags, func(e *engine.Engine, store *ledger.Ledger) error {
				if !isBenchmark {
					document.Runs = suite.Run(cmd.Context(), e, store, items, options)
					return nil
				}
				trial.Suite, trial.Allowed = options, flags.Allow
				document, err = trials.Run(cmd.Context(), e, store, items, trial.Options)
				return err
			})
			if err != nil && document.Runs == nil {
				return err
			}
			if isBenchmark {
				return a.concludeTrials(document, &trial, &reports)
			}
			return a.conclude(document, &reports)
		},
	}
	flags.addUnattended(cmd)
	reports.add(cmd)
	trial.add(cmd)
	cmd.Flags().BoolVar(&flags.Strict, "strict", false, "let warnings fail a run")
	cmd.Flags().BoolVar(&reports.verbose, "verbose", false, "print every run in full, as show does")
	cmd.Flags().BoolVar(&options.Steps.ScriptedDecisions, "scripted-decisions", false,
		"let a step's decision answer for the operator")
	addCaseTrust(cmd, &options.Cases)
	cmd.Flags().IntVarP(&options.Jobs, "jobs", "j", 0,
		"run `N` scenarios at once, even on one server (default: three for each CPU, up to 8, taking turns on a server)")
	cmd.Flags().StringVar(&shard, "shard", "", "run part `I/N` of the suite; job/N takes I from a Kubernetes indexed job")
	return cmd
}
