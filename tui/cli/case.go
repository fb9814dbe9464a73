package cli

import (
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"crosscheck/data/ledger"
	"crosscheck/runner/engine"
	"crosscheck/runner/evals/regress"
	"crosscheck/tui/printer"
	"crosscheck/witness/report"
)

func (a *app) caseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "case make|validate|run",
		Short: "Turn a failed run into a regression case, check it or run it",
		Long:  "Turn a failed run into a regression case, check the file, or run it.",
		Args:  arguments(0, 0),
		RunE:  func(cmd *cobra.Command, _ []string) error { return usageError(cmd, "case needs make, validate or run") },
	}
	cmd.AddCommand(a.caseMakeCommand(), a.caseValidateCommand(), a.caseRunCommand())
	return cmd
}

func (a *app) caseMakeCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "make RUN",
		Short: "Save a failed run as one signed file: by its id, the start of its id, or last",
		Args:  arguments(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			return a.withLedger(func(store *ledger.Ledger) error {
				c, err := regress.Make(store, args[0])
				if err != nil {
					return err
				}
				path := casePath(out, c)
				if err := c.Write(path); err != nil {
					return err
				}
				return a.describeCase("made", path, c)
			})
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "`path` of the file, or of a folder to put it in")
	return cmd
}

func casePath(out string, c *regress.Case) string {
	if info, err := os.Stat(out); out == "" || err == nil && info.IsDir() || os.IsPathSeparator(out[len(out)-1]) {
		return filepath.Join(out, c.Run+".case.json")
	}
	return out
}

func (a *app) caseValidateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "validate FILE",
		Short: "Check a case's signature and scenario without running it: 0 valid, 2 invalid",
		Args:  arguments(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			c, err := regress.Read(args[0])
			if err != nil {
				return err
			}
			return a.describeCase("valid", args[0], c)
		},
	}
}

func (a *app) describeCase(word, path string, c *regress.Case) error {
	file := printer.CaseFile{File: path, Valid: true, Hash: c.Hash(), Key: c.Signer().Fingerprint(),
		Env: report.List(c.Env()), Content: c.Content}
	if a.json {
		return printJSON(file)
	}
	stdout().CaseFile(word, file)
	return nil
}

func (a *app) caseRunCommand() *cobra.Command {
	var flags engineFlags
	var options regress.RunOptions
	var environment, scenario string
	cmd := &cobra.Command{
		Use:   "run FILE",
		Short: "Run a case: 0 matched, 1 ran and differed, 2 invalid or not run",
		Long: "Run a case. In the environment current it must pass; in reproduce_source it must fail as it did.\n" +
			"It exits 0 if it matched, 1 if it ran and differed, and 2 if it is invalid or was not run.\n\n" +
			"A case from another home runs no command, script or setup, reads no environment, and stays on\n" +
			"its site's origin. --scenario, --env and --trust give it more.",
		Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			c, err := regress.Read(args[0])
			if err != nil {
				return err
			}
			options.Environment, options.Site = regress.Environment(environment), flags.site
			options.Login = flags.login.Settings
			if scenario != "" {
				if options.Declared, err = flags.resolve(scenario); err != nil {
					return err
				}
			}
			options.Allow = c.Allowance(options)
			return a.withEngine(&flags, func(e *engine.Engine, store *ledger.Ledger) error {
				result, err := regress.Run(cmd.Context(), e, store, c, options)
				if err != nil {
					return err
				}
				// A failure that was to be reproduced is no error.
				if result.Environment == regress.Current {
					a.tellGitHub(report.Document{Runs: []report.Run{result.Run.InFile(args[0])}})
				}
				if !a.json {
					stdout().CaseResult(result)
				} else if err := printJSON(result); err != nil {
					return err
				}
				return exitStatus(result.ExitCode())
			})
		},
	}
	flags.addUnattended(cmd)
	set := cmd.Flags()
	set.StringVar(&environment, "environment", string(regress.Current), "the `build` to run on: current, or reproduce_source")
	set.StringVar(&scenario, "scenario", "", "use the site, observers, setup and access of this scenario `file`")
	addCaseTrust(cmd, &options)
	set.BoolVar(&options.ScriptedDecisions, "scripted-decisions", false,
		"let a decision in the operator's own steps answer for the operator")
	set.BoolVar(&options.AnyStart, "any-start", false, "run even if the starting state is not the original's")
	cmd.MarkFlagsMutuallyExclusive("scenario", "trust")
	return cmd
}

// addCaseTrust adds the flags that give a case from another home more.
func addCaseTrust(cmd *cobra.Command, options *regress.RunOptions) {
	set := cmd.Flags()
	set.BoolVar(&options.Trust, "trust", false, "run a case from another home as if it were made in this one")
	set.StringSliceVar(&options.Env, "env", nil,
		"let a case from another home read the environment variables with these `names`")
}
