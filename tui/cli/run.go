package cli

import (
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"crosscheck/data/history"
	"crosscheck/data/ledger"
	"crosscheck/runner/engine"
	"crosscheck/runner/steps"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/mask"
	"crosscheck/witness/problem"
	"crosscheck/witness/report"
)

func (a *app) runCommand() *cobra.Command {
	var flags engineFlags
	options := steps.Options{Actor: witness.System}
	cmd := &cobra.Command{
		Use:   "run PATH...",
		Short: "Run scenarios and judge them",
		Long:  "Run scenario files, folders of them and practice sites.\nIt exits 0 if all passed, 1 if any failed, and 2 if any was inconclusive or could not be read.",
		Args:  arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			paths, err := scenarios.Collect(args)
			if err != nil {
				return err
			}
			var document report.Document
			err = a.withEngine(&flags, func(e *engine.Engine, book *ledger.Ledger) error {
				for _, path := range paths {
					run := runOne(cmd.Context(), e, book, &flags, path, options)
					document.Runs = append(document.Runs, run)
					if !a.json {
						stdout().Run(run)
					}
				}
				return nil
			})
			if err != nil && document.Runs == nil {
				return err
			}
			return a.conclude(document)
		},
	}
	flags.addUnattended(cmd)
	cmd.Flags().BoolVar(&options.ScriptedDecisions, "scripted-decisions", false, "let a step's decision answer for the operator")
	return cmd
}

func runOne(ctx context.Context, e *engine.Engine, book *ledger.Ledger, flags *engineFlags, path string, options steps.Options) report.Run {
	notRun := func(err error) report.Run {
		return mask.Deep(e.Masker(), report.NotRun(filepath.Base(path), path, err))
	}
	scenario, err := flags.resolve(path)
	if err != nil {
		return notRun(err)
	}
	id, err := steps.Run(ctx, e, scenario, options)
	if err != nil {
		return notRun(err)
	}
	run, err := history.Run(book, id)
	if err != nil {
		return notRun(err)
	}
	return report.Of(run)
}

// conclude prints a document's last word and returns its exit status.
func (a *app) conclude(document report.Document) error {
	for _, run := range document.Runs {
		// What kept a run from starting is an error as well as a result.
		if cause, ok := witness.Primary(run.Findings); ok && run.NeverStarted() {
			warn(problem.New(cause.Hint, "%s", cause.Message))
		}
	}
	if !a.json {
		stdout().Totals(document.Runs)
	} else if err := printJSON(document); err != nil {
		return err
	}
	return exitStatus(document.ExitCode())
}
