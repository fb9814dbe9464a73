package cli

import (
	"crosscheck/data/history"
	"crosscheck/runner/box"
	"crosscheck/tui/console"
	"crosscheck/tui/console/trials"
	"crosscheck/tui/console/view"
	"crosscheck/witness"
	"crosscheck/witness/trial"
)

func trialTabs(b *box.Box, _ witness.Actor, approver bool) []console.Tab {
	const listed = 20
	options := trials.Options{Benchmarks: func() ([]trial.Benchmark, error) { return history.Benchmarks(b.Engine.Ledger(), listed) }}
	if approver {
		options.Tasks = b.Tasks
	}
	return []console.Tab{func(c *view.Context) view.View { return trials.New(c, options) }}
}
