package cli

import (
	"encoding/json"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"crosscheck/data/bundle"
	"crosscheck/data/history"
	"crosscheck/data/ledger"
	"crosscheck/witness/board"
	"crosscheck/witness/compare"
	"crosscheck/witness/problem"
)

func (a *app) diffCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "diff A B",
		Short: "Show which findings are fixed, new and unchanged between two runs",
		Long: "Show which findings of run A are fixed in run B, and which are new or unchanged.\n" +
			"A run is its id, the start of its id, last, a --json report of one run, or an exported proof.\n" +
			"It exits 0 if no critical finding is new, 1 if one is, and 2 if the runs cannot be compared.",
		Args: arguments(2, 2),
		RunE: func(_ *cobra.Command, args []string) error {
			before, err := a.comparedRun(args[0])
			if err != nil {
				return err
			}
			after, err := a.comparedRun(args[1])
			if err != nil {
				return err
			}
			diff := compare.Runs(before, after)
			if !a.json {
				stdout().Diff(diff)
			} else if err := printJSON(diff); err != nil {
				return err
			}
			return exitStatus(diff.ExitCode())
		},
	}
}

func (a *app) comparedRun(name string) (*board.Run, error) {
	if info, err := os.Stat(name); err != nil || info.IsDir() {
		return a.recordedRun(name)
	}
	sealed, err := bundle.Read(name)
	if _, altered := errors.AsType[bundle.Altered](err); altered {
		return nil, err
	}
	if err != nil {
		return a.reportedRun(name)
	}
	folded := board.New()
	for _, entry := range sealed.Entries() {
		folded.Apply(entry)
	}
	if run := folded.Run(sealed.Subject); run != nil {
		return run, nil
	}
	return nil, problem.New("name a proof that `crosscheck export` wrote", "%s is a %s, and holds no run", name, sealed.Use)
}

func (a *app) recordedRun(prefix string) (run *board.Run, err error) {
	err = a.withLedger(func(book *ledger.Ledger) error {
		id, err := book.FindRun(prefix)
		if err == nil {
			run, err = history.Run(book, id)
		}
		return err
	})
	return run, err
}

// reportedRun finds a report's run in the ledger, since a report holds neither its contract nor its starting state.
func (a *app) reportedRun(path string) (*board.Run, error) {
	var document struct{ Runs []struct{ ID string } }
	var data []byte
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() <= bundle.MaxBytes {
		if data, err = os.ReadFile(path); err != nil {
			return nil, problem.New("name a file that you may read", "%w", err)
		}
	}
	if json.Unmarshal(data, &document) != nil || len(document.Runs) != 1 || document.Runs[0].ID == "" {
		return nil, problem.New("name a run by its id; `crosscheck runs` lists them", "%s is neither a proof nor a --json report of one run", path)
	}
	run, err := a.recordedRun(document.Runs[0].ID)
	if err != nil {
		return nil, problem.New("to compare runs from another home, pass what `crosscheck export` writes there", "%s: %w", path, err)
	}
	return run, nil
}
