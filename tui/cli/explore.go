package cli

import (
	"os"
	"slices"

	"github.com/spf13/cobra"

	"crosscheck/data/ledger"
	"crosscheck/runner/engine"
	runnerexplore "crosscheck/runner/evals/explore"
	"crosscheck/tui/printer"
	"crosscheck/witness"
	"crosscheck/witness/explore"
	"crosscheck/witness/origin"
	"crosscheck/witness/report"
)

func (a *app) exploreCommand() *cobra.Command {
	var (
		flags         engineFlags
		reports       reportFlags
		named, accept []string
		strict        bool
	)
	options := runnerexplore.Options{Actor: witness.System, Env: os.LookupEnv}
	cmd := &cobra.Command{
		Use:   "explore TARGET",
		Short: "Find the tools that say they worked and did not",
		Long: "Call a page's tools in sequences of Crosscheck's own making, and hold each reply against what was seen. " +
			"It changes the site's data.\n" +
			"It writes a scenario for each finding, and a starter suite of the tools that work. " +
			"A scenario as TARGET gives example values and a login.\n" +
			"It exits 1 for a critical finding, 2 if no tool could be tried, and else 0.",
		Args: arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) == 0 && len(accept) == 0:
				return usageError(cmd, "explore needs more arguments")
			case options.Time <= 0 || options.Time > runnerexplore.MaxTime:
				return usageError(cmd, "--time must be more than 0 and at most %s", runnerexplore.MaxTime)
			case options.Out == "":
				return usageError(cmd, "--out needs a folder")
			}
			if len(accept) > 0 {
				if err := a.accept(options.Out, accept, len(args) == 0); err != nil || len(args) == 0 {
					return err
				}
			}
			origins, err := origin.Authorize(named)
			if err != nil {
				return err
			}
			scenario, err := flags.resolve(args[0])
			if err != nil {
				return err
			}
			if err := reports.prepare(); err != nil {
				return err
			}
			progress, done := printer.ExploreProgress(os.Stderr, options.Time)
			options.Authorize, options.Progress, options.Screenshots = origins.Check, progress, reports.showsScreenshots()
			if address := scenario.Site.URL; address != "" && origins.Check(address) == nil {
				named = append(named, address)
			}
			for i := range named {
				named[i] = origin.Of(named[i])
			}
			for _, server := range slices.Compact(slices.Sorted(slices.Values(named))) {
				printer.New(os.Stderr).WillChange(server)
			}
			var document explore.Document
			err = a.withEngine(&flags, func(e *engine.Engine, store *ledger.Ledger) (err error) {
				document, err = runnerexplore.Run(cmd.Context(), e, store, scenario, options)
				return err
			})
			if done(); err != nil {
				return err
			}
			if strict {
				document.FailWarnings()
			}
			status := a.publish(&reports, report.Document{Runs: document.Runs}, document.ExitCode(strict))
			if status == 0 && cmd.Context().Err() != nil {
				status = exitUnproven
			}
			if !a.json {
				stdout().Explore(document, options.Out)
			} else if err := printJSON(document); err != nil {
				return err
			}
			return exitStatus(status)
		},
	}
	flags.add(cmd)
	reports.add(cmd)
	cmd.Flags().DurationVar(&options.Time, "time", runnerexplore.DefaultTime,
		"about how long to go on, if there is that much to try")
	cmd.Flags().Int64Var(&options.Seed, "seed", runnerexplore.DefaultSeed, "one `number` gives the same sequences")
	cmd.Flags().StringVar(&options.Out, "out", runnerexplore.DefaultFolder,
		"`folder` for the scenarios and the accepted findings")
	cmd.Flags().StringSliceVar(&named, "authorized", nil, "`origins` besides loopback that are yours to write to")
	cmd.Flags().StringArrayVar(&accept, "accept", nil, "accept the finding with this `id` for good; TARGET may then be left out")
	cmd.Flags().BoolVar(&strict, "strict", false, "exit 1 for a warning too")
	return cmd
}

func (a *app) accept(folder string, ids []string, alone bool) error {
	path, err := runnerexplore.Accept(folder, ids...)
	switch {
	case err != nil || !alone:
		return err
	case a.json:
		return printJSON(map[string]string{"accepted": path})
	default:
		stdout().Line(printer.In(printer.Plain, "Accepted in %s. Commit that file, and delete the finding's scenario.", path))
		return nil
	}
}
