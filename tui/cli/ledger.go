package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"crosscheck/data/history"
	"crosscheck/data/ledger"
	"crosscheck/witness/report"
)

func (a *app) withLedger(use func(*ledger.Ledger) error) error {
	book, err := ledger.OpenExisting(a.home)
	if err != nil {
		return err
	}
	defer book.Close()
	return use(book)
}

func (a *app) runsCommand() *cobra.Command {
	var limit int
	cmd := &cobra.Command{
		Use:   "runs",
		Short: "List the latest runs in the ledger",
		Args:  arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			document := report.Document{Runs: []report.Run{}}
			err := a.withLedger(func(book *ledger.Ledger) error {
				runs, err := history.Latest(book, limit)
				for _, run := range runs {
					document.Runs = append(document.Runs, report.Of(run))
				}
				return err
			})
			if err != nil && !errors.Is(err, ledger.ErrNoLedger) {
				return err
			}
			if a.json {
				return printJSON(document)
			}
			stdout().List(document.Runs)
			return nil
		},
	}
	cmd.Flags().IntVar(&limit, "limit", 20, "list at most this many runs; 0 lists all")
	return cmd
}

func (a *app) showCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "show [RUN]",
		Short: "Show one run in full: by its id, the start of its id, or the last",
		Args:  arguments(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			return a.withLedger(func(book *ledger.Ledger) error {
				run, err := findRun(book, append(args, "last")[0])
				if err != nil {
					return err
				}
				if a.json {
					return printJSON(report.Document{Runs: []report.Run{run}})
				}
				stdout().Details(run)
				return nil
			})
		},
	}
}

func findRun(book *ledger.Ledger, prefix string) (report.Run, error) {
	id, err := book.FindRun(prefix)
	if err != nil {
		return report.Run{}, err
	}
	run, err := history.Run(book, id)
	if err != nil {
		return report.Run{}, err
	}
	return report.Of(run), nil
}

func (a *app) verifyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "verify",
		Short: "Check that the ledger is unaltered: 0 intact, 1 altered",
		Args:  arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			return a.withLedger(func(book *ledger.Ledger) error {
				verification, err := book.Verify()
				if err != nil {
					return err
				}
				return a.printVerification(verification)
			})
		},
	}
}

func (a *app) printVerification(v ledger.Verification) error {
	if !a.json {
		stdout().Verification(v)
	} else if err := printJSON(v); err != nil {
		return err
	}
	if !v.Intact {
		return exitStatus(1)
	}
	return nil
}
