package cli

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"crosscheck/data/history"
	"crosscheck/data/ledger"
	"crosscheck/data/upkeep"
	"crosscheck/tui/printer"
	"crosscheck/witness"
	"crosscheck/witness/plural"
	"crosscheck/witness/problem"
	"crosscheck/witness/report"
)

func (a *app) backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup [DIR]",
		Short: "Copy the ledger and its keys to a new folder",
		Long: "Copy the ledger, its key and the SSH host key to a new or empty folder, and verify the copy.\n" +
			"By default the folder is under the home folder's backups.\n" +
			"Others may write meanwhile. The copy is itself a home folder: to restore it, name it with --home.",
		Args: arguments(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			return a.withLedger(func(store *ledger.Ledger) error {
				done, err := upkeep.Backup(store, a.home, append(args, "")[0])
				if err != nil {
					return err
				}
				if a.json {
					return printJSON(done)
				}
				out := stdout()
				out.Line(printer.In(printer.Good, "backed up"), printer.In(printer.Plain,
					": %s, verified, in %s", plural.Irregular(done.Entries, "entry", "entries"), done.Path))
				out.Line(printer.In(printer.Plain,
					"It holds private keys. To restore it, name it with --home, and rotate agents' credentials there."))
				return nil
			})
		},
	}
}

func (a *app) pruneCommand() *cobra.Command {
	var age, date string
	var opts upkeep.PruneOptions
	cmd := &cobra.Command{
		Use:   "prune (--older-than AGE | --before DATE)",
		Short: "Drop the contents of old runs for good",
		Long: "Drop the contents of old runs and their forks for good. The ledger records it, and still verifies.\n" +
			"A run stays while it is running, holds a site's latest incident, or is cited by a claim or an unresolved incident.",
		Args: arguments(0, 0),
		RunE: func(*cobra.Command, []string) (err error) {
			if opts.Before, err = cutoff(age, date, time.Now()); err != nil {
				return err
			}
			// Reading first keeps a mistyped --home from getting a new ledger.
			return a.withLedger(func(store *ledger.Ledger) error { return a.prune(store, opts) })
		},
	}
	cmd.Flags().StringVar(&age, "older-than", "", "prune runs whose last entry is older than this `age`, such as 30d, 2w or 12h")
	cmd.Flags().StringVar(&date, "before", "",
		"prune runs whose last entry is before this `date`: 2026-01-31 in local time, or RFC 3339")
	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "say what would be pruned, and change nothing")
	return cmd
}

func (a *app) prune(store *ledger.Ledger, opts upkeep.PruneOptions) (err error) {
	if !opts.DryRun {
		if store, err = ledger.Open(a.home); err != nil {
			return err
		}
		defer store.Close()
	}
	done, err := upkeep.Prune(store, witness.Operator, opts)
	if err != nil {
		return err
	}
	if a.json {
		return printJSON(done)
	}
	printPruned(stdout(), done)
	return nil
}

func printPruned(out *printer.Printer, done upkeep.PruneResult) {
	verb := "pruned"
	if done.DryRun {
		verb = "would prune"
	}
	out.Line(printer.In(printer.Good, "%s", verb),
		printer.In(printer.Plain, ": %s from before %s, with %s", plural.Count(len(done.Runs), "run"),
			done.Before.Local().Format("2006-01-02 15:04"), plural.Irregular(done.Entries, "entry", "entries")))
	if done.DryRun {
		for _, run := range done.Runs {
			out.Line(printer.In(printer.Plain, "  %s", run))
		}
	}
	for _, kept := range done.Kept {
		out.Line(printer.In(printer.Quiet, "kept"), printer.In(printer.Plain, " %s: %s", kept.Run, kept.Reason))
	}
	if done.Freed > 0 {
		out.Line(printer.In(printer.Plain,
			"The ledger is %d KB smaller. Earlier backups and exports still hold what was pruned.", done.Freed>>10))
	}
}

var daysOrWeeks = regexp.MustCompile(`^([0-9]{1,5})([dw])$`)

// cutoff is the time that exactly one of an age and a date names.
func cutoff(age, date string, now time.Time) (time.Time, error) {
	if (age == "") == (date == "") {
		return now, problem.New(errors.New("prune needs either --older-than or --before"),
			"try `crosscheck prune --older-than 30d --dry-run`")
	}
	if date != "" {
		return pastDate(date, now)
	}
	if match := daysOrWeeks.FindStringSubmatch(age); match != nil {
		days, _ := strconv.Atoi(match[1]) // it is at most five digits
		if match[2] == "w" {
			days *= 7
		}
		return now.AddDate(0, 0, -days), nil
	}
	duration, err := time.ParseDuration(age)
	if err != nil || duration < 0 {
		return now, problem.New(fmt.Errorf("--older-than %q is not an age", age), "write it like 30d, 2w or 12h")
	}
	return now.Add(-duration), nil
}

func pastDate(date string, now time.Time) (time.Time, error) {
	at, err := time.ParseInLocation(time.DateOnly, date, time.Local)
	if err != nil {
		at, err = time.Parse(time.RFC3339, date)
	}
	switch {
	case err != nil:
		return now, problem.New(fmt.Errorf("--before %q is not a date", date),
			"write it like 2026-01-31 or 2026-01-31T12:00:00Z")
	case at.After(now):
		return now, problem.New(fmt.Errorf("--before %s is in the future", date),
			"to prune every run that can go, pass --older-than 0s")
	default:
		return at, nil
	}
}

// listRuns prints the plain list of runs, which also shows those that were pruned.
func (a *app) listRuns(limit int) error {
	var runs []report.Run
	err := a.withLedger(func(store *ledger.Ledger) error {
		outlines, err := history.Outlines(store, limit)
		for _, outline := range outlines {
			run := report.Of(outline.Run)
			run.Calls = make([]report.Call, outline.CallCount) // a list only counts them
			runs = append(runs, run)
		}
		return err
	})
	if err != nil && !errors.Is(err, ledger.ErrNoLedger) {
		return err
	}
	stdout().List(runs)
	return nil
}
