package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"crosscheck/data/ledger"
	"crosscheck/runner/engine"
	"crosscheck/runner/evals/probe"
	"crosscheck/runner/evals/steps"
	"crosscheck/tui/printer"
	"crosscheck/witness"
	"crosscheck/witness/origin"
	"crosscheck/witness/problem"
)

func (a *app) probeCommand() *cobra.Command {
	var flags engineFlags
	var named []string
	options := probe.Options{Steps: steps.Options{Actor: witness.System}}
	cmd := &cobra.Command{
		Use:   "probe FILE",
		Short: "Run a passing scenario again under injected network faults",
		Long: "Run a passing scenario again, and for each step that writes: fail its request, " +
			"lose the response, delay the response, and leave it out.\n" +
			"It exits 1 for a false success or a doubled effect, and else 2 if anything was inconclusive. " +
			"An honest error passes.",
		Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if options.Delay <= 0 || options.Delay > probe.MaxDelay {
				return usageError(cmd, "--delay must be more than 0 and at most %s", probe.MaxDelay)
			}
			origins, err := origin.Authorize(named)
			if err != nil {
				return err
			}
			scenario, err := flags.resolve(args[0])
			if err != nil {
				return err
			}
			options.Authorize, options.Progress = origins.Check, printer.New(os.Stderr).Attempts
			return a.withEngine(&flags, func(e *engine.Engine, store *ledger.Ledger) error {
				document, err := probe.Run(cmd.Context(), e, store, scenario, options)
				if err != nil {
					return err
				}
				a.tellGitHub(document.Document)
				if !a.json {
					stdout().Probe(document)
				} else if err := printJSON(document); err != nil {
					return err
				}
				if cause, ok := witness.Primary(document.Runs[0].Findings); ok && document.Runs[0].NeverStarted() {
					warn(problem.New(fmt.Errorf("%s", cause.Message), cause.Hint))
				} else if stopped := document.Stopped; stopped != nil {
					warn(problem.New(fmt.Errorf("%s", stopped.Message), stopped.Hint))
				}
				return exitStatus(document.ExitCode())
			})
		},
	}
	flags.add(cmd)
	cmd.Flags().StringSliceVar(&named, "authorized", nil, "`origins` besides loopback that are yours to write to")
	cmd.Flags().DurationVar(&options.Delay, "delay", probe.DefaultDelay, "how long a slow response is held back")
	cmd.Flags().BoolVar(&options.Steps.ScriptedDecisions, "scripted-decisions", false,
		"let a step's decision answer for the operator")
	return cmd
}
