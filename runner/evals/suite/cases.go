package suite

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"crosscheck/data/bundle"
	"crosscheck/data/ledger"
	"crosscheck/runner/engine"
	"crosscheck/runner/evals/regress"
	"crosscheck/scenarios"
	"crosscheck/witness/report"
)

// caseItem reads a file that is a regression case. A bundle that was altered may have been one, so it counts too.
func caseItem(file string) (item Item, isCase bool) {
	signed, err := bundle.Read(file)
	_, altered := errors.AsType[bundle.Altered](err)
	if !altered && !strings.HasSuffix(filepath.Base(file), ".case.json") && (err != nil || signed.Use != bundle.Case) {
		return Item{}, false
	}
	c, err := regress.Read(file)
	return Item{Source: file, Case: c, Err: err}, true
}

func (o Options) forCase(c *regress.Case) regress.RunOptions {
	options := o.Cases
	options.Actor, options.ScriptedDecisions, options.Screenshot = o.Steps.Actor, o.Steps.ScriptedDecisions, o.Steps.Screenshot
	options.Allow = c.Allowance(options)
	return options
}

// scenarioOf returns what an item will run, or nil if it cannot.
func scenarioOf(item Item, db *ledger.Ledger, options Options) *scenarios.Scenario {
	if item.Case == nil {
		return item.Scenario
	}
	scenario, _ := item.Case.Permitted(db, options.forCase(item.Case)) // its run reports a refusal
	return scenario
}

// runCase runs a case as a gate: it must pass on the current build.
func runCase(ctx context.Context, e *engine.Engine, db *ledger.Ledger, item Item, options Options) (report.Run, error) {
	result, err := regress.Run(ctx, e, db, item.Case, options.forCase(item.Case))
	return result.Run.InFile(item.Source), err
}
