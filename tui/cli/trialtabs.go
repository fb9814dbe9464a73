package cli

import (
	"crosscheck/data/history"
	"crosscheck/runner/server"
	"crosscheck/tui/console"
	consoletrials "crosscheck/tui/console/trials"
	"crosscheck/tui/console/view"
	"crosscheck/witness"
	"crosscheck/witness/trials"
)

func trialTabs(b *server.Server, _ witness.Actor, approver bool) []console.Tab {
	const listed = 20
	options := consoletrials.Options{Benchmarks: func() ([]trials.Benchmark, error) {
		return history.Benchmarks(b.Engine.Ledger(), listed)
	}}
	if approver {
		options.Tasks = b.Tasks
	}
	return []console.Tab{func(c *view.Context) view.View { return consoletrials.New(c, options) }}
}
