package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"crosscheck/data/bundle"
	"crosscheck/data/ledger"
	"crosscheck/witness/board"
	"crosscheck/witness/compare"
	"crosscheck/witness/problem"
	"crosscheck/witness/report"
)

func (a *app) diffCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "diff A B",
		Short: "Show which findings are fixed or new between two runs or suites",
		Long: "Show which findings of A are fixed in B, and which are new or unchanged.\n" +
			"Each is a run's id, the start of its id, last, a --json report of a run or a suite, an exported proof,\n" +
			"or a folder of reports or proofs. Files may come from any machine.\n" +
			"It exits 0 if no critical finding is new, 1 if one is, and 2 if the runs cannot be compared.",
		Args: arguments(2, 2),
		RunE: func(_ *cobra.Command, args []string) error {
			before, err := a.comparedRuns(args[0])
			if err != nil {
				return err
			}
			after, err := a.comparedRuns(args[1])
			if err != nil {
				return err
			}
			if len(before) == 1 && len(after) == 1 {
				return printDiff(a, compare.Reports(before[0], after[0]), stdout().Diff)
			}
			return printDiff(a, compare.Suites(before, after), stdout().SuiteDiff)
		},
	}
}

func printDiff[D interface{ ExitCode() int }](a *app, diff D, show func(D)) error {
	if !a.json {
		show(diff)
	} else if err := printJSON(diff); err != nil {
		return err
	}
	return exitStatus(diff.ExitCode())
}

func (a *app) comparedRuns(name string) ([]report.Run, error) {
	info, err := os.Stat(name)
	if err == nil && !info.IsDir() {
		return a.runsInFile(name)
	}
	var runs []report.Run
	entries, _ := os.ReadDir(name) // what is no folder of reports is taken for an id
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".json" {
			more, err := a.runsInFile(filepath.Join(name, entry.Name()))
			if err != nil {
				return nil, err
			}
			runs = append(runs, more...)
		}
	}
	if runs != nil {
		return runs, nil
	}
	run, err := a.recordedRun(name)
	return []report.Run{run}, err
}

func (a *app) runsInFile(path string) ([]report.Run, error) {
	signed, err := bundle.Read(path)
	if _, altered := errors.AsType[bundle.Altered](err); altered {
		return nil, err
	}
	if err != nil {
		return a.reportedRuns(path)
	}
	folded := board.New()
	for _, entry := range signed.Entries() {
		folded.Apply(entry)
	}
	if run := folded.Run(signed.Subject); run != nil {
		return []report.Run{compare.Report(run)}, nil
	}
	return nil, problem.New(fmt.Errorf("%s is a %s, and holds no run", path, signed.Use),
		"name a proof that `crosscheck export` wrote")
}

func (a *app) recordedRun(prefix string) (run report.Run, err error) {
	err = a.withLedger(func(store *ledger.Ledger) error {
		run, err = findRun(store, prefix)
		return err
	})
	return run, err
}

// reportedRuns reads a report. A run that is listed without its inputs is looked up in the ledger.
func (a *app) reportedRuns(path string) ([]report.Run, error) {
	document, err := readDocument(path)
	if err != nil {
		return nil, problem.New(fmt.Errorf("%s is neither a proof nor a --json report: %w", path, err),
			"name what `crosscheck run --json` printed, or a run by its id; `crosscheck runs` lists them")
	}
	for i, run := range document.Runs {
		if run.Inputs != nil || run.ID == "" {
			continue
		}
		if document.Runs[i], err = a.recordedRun(run.ID); err != nil {
			return nil, problem.New(fmt.Errorf("%s lacks the scenario and starting state of the run %q: %w",
				path, run.Name, err),
				"where it ran, use `crosscheck show "+run.ID+" --json` or `crosscheck export "+run.ID+"`")
		}
	}
	return document.Runs, nil
}
