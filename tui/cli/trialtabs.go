package cli

import (
	"crosscheck/data/history"
	"crosscheck/runner/server"
	"crosscheck/tui/console"
	"crosscheck/tui/console/trials"
	"crosscheck/tui/console/view"
	"crosscheck/witness"
	judged "crosscheck/witness/trials"
)

func trialTabs(b *server.Server, _ witness.Actor, approver bool) []console.Tab {
	const listed = 20
	options := trials.Options{Benchmarks: func() ([]judged.Benchmark, error) { return history.Benchmarks(b.Engine.Ledger(), listed) }}
	if approver {
		options.Tasks = b.Tasks
	}
	return []console.Tab{func(c *view.Context) view.View { return trials.New(c, options) }}
}
