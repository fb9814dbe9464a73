package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"crosscheck/data/history"
	"crosscheck/data/ledger"
	"crosscheck/tui/printer"
	"crosscheck/witness"
	"crosscheck/witness/trials"
)

func (a *app) benchmarksCommand() *cobra.Command {
	var limit int
	cmd := &cobra.Command{
		Use:   "benchmarks [ID]",
		Short: "List the results of run --agent, or show one",
		Long:  "List the benchmarks in the ledger, or show one: by its id, or the last.",
		Args:  arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case limit < 0:
				return usageError(cmd, "--limit takes a number from 0 up")
			case len(args) == 0:
				return a.listBenchmarks(limit)
			default:
				return a.showBenchmark(witness.EvidenceID(args[0]))
			}
		},
	}
	cmd.Flags().IntVar(&limit, "limit", 20, "list at most this many benchmarks; 0 lists all")
	return cmd
}

func (a *app) listBenchmarks(limit int) error {
	var benchmarks []trials.Benchmark
	err := a.withLedger(func(store *ledger.Ledger) (err error) {
		benchmarks, err = history.Benchmarks(store, limit)
		return err
	})
	switch {
	case err != nil && !errors.Is(err, ledger.ErrNoLedger):
		return err
	case a.json:
		return printJSON(map[string][]trials.Outline{"benchmarks": trials.Outlines(benchmarks...)})
	case len(benchmarks) == 0:
		stdout().Line(printer.In(printer.Plain, "No benchmarks yet. crosscheck run --agent and crosscheck import make them."))
	default:
		stdout().Benchmarks(benchmarks)
	}
	return nil
}

func (a *app) showBenchmark(id witness.EvidenceID) error {
	return a.withLedger(func(store *ledger.Ledger) error {
		benchmark, err := history.Benchmark(store, id)
		if err != nil {
			return err
		}
		if a.json {
			return printJSON(map[string]trials.Benchmark{"benchmark": benchmark})
		}
		stdout().Benchmark(benchmark)
		return nil
	})
}
