package cli

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"crosscheck/data/ledger"
	"crosscheck/runner/engine"
	"crosscheck/runner/evals/suite"
	"crosscheck/runner/evals/trials/importer"
	"crosscheck/scenarios"
	"crosscheck/tui/printer"
	"crosscheck/witness/report"
)

func (a *app) importCommand() *cobra.Command {
	var (
		flags   engineFlags
		reports reportFlags
		pairs   []string
		options suite.Options
	)
	cmd := &cobra.Command{
		Use:   "import REPORT [SCENARIO...]",
		Short: "Replay a webmcp-evals report and judge its outcomes",
		Long: "Read a webmcp-evals JSON report, bind its tests to scenarios by name or with --bind, " +
			"make each trial's calls again,\n" +
			"and set what the report said beside what was observed.\n" +
			"It exits 0 if every trial was replayed and passed, 1 if any replay failed, " +
			"and 2 if any trial was errored or unbound.",
		Args: arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("jobs") && (options.Jobs < 1 || options.Jobs > suite.MaxJobs) {
				return usageError(cmd, "--jobs takes a number from 1 to %d", suite.MaxJobs)
			}
			plan, err := planImport(args[0], args[1:], pairs, &flags)
			if err != nil {
				return err
			}
			if err := reports.prepare(); err != nil {
				return err
			}
			options.Screenshots, options.Progress = reports.showsScreenshots(), printer.Progress(os.Stderr)
			var document report.Document
			err = a.withEngine(&flags, func(e *engine.Engine, store *ledger.Ledger) (err error) {
				if err := plan.Survey(cmd.Context(), e, tellOfTrials); err != nil {
					return err
				}
				document, err = plan.Run(cmd.Context(), e, store, filepath.Base(args[0]), options)
				return err
			})
			if err != nil {
				return err
			}
			return a.concludeImport(document, &reports)
		},
	}
	flags.addUnattended(cmd)
	reports.add(cmd)
	cmd.Flags().StringArrayVar(&pairs, "bind", nil, "judge a test by a scenario: `NAME=FILE`, or #NUMBER=FILE")
	cmd.Flags().IntVarP(&options.Jobs, "jobs", "j", 0,
		"replay `N` trials at once, even on one server (default: three for each CPU, up to 8, taking turns on a server)")
	return cmd
}

func planImport(path string, scenarioPaths, pairs []string, flags *engineFlags) (importer.Plan, error) {
	read, err := importer.Read(path)
	if err != nil {
		return importer.Plan{}, err
	}
	items, err := suite.Load(scenarioPaths, flags.loadOptions())
	if err != nil {
		return importer.Plan{}, err
	}
	var candidates []*scenarios.Scenario
	for _, item := range items {
		// A file that cannot be read might have held a second scenario of some name.
		if item.Err != nil {
			return importer.Plan{}, item.Err
		}
		again := func(s *scenarios.Scenario) bool {
			return s.Source == item.Scenario.Source && s.Name == item.Scenario.Name
		}
		if !slices.ContainsFunc(candidates, again) {
			candidates = append(candidates, item.Scenario)
		}
	}
	return importer.Bind(read, candidates, pairs, flags.resolve)
}

func (a *app) concludeImport(document report.Document, reports *reportFlags) error {
	status := a.publish(reports, document, document.ExitCode())
	if !a.json {
		stdout().Benchmark(*document.Benchmark)
	} else if err := printJSON(document); err != nil {
		return err
	}
	return exitStatus(status)
}
