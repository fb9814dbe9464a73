package steps_test

import (
	"strings"
	"testing"

	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals/steps"
	"crosscheck/scenarios"
	"crosscheck/scenarios/practice"
	"crosscheck/witness"
)

func TestEachPracticeFaultIsCaughtAndItsHonestTwinPasses(t *testing.T) {
	t.Parallel()
	primaries := map[string]string{
		"practice:store?fault=discount":     "false success apply_discount",
		"practice:store?fault=retry":        "idempotency violation update_cart",
		"practice:store?fault=confirmation": "missing confirmation proceed_to_checkout",
		"practice:store?fault=side_effect":  "undeclared state change apply_discount",
		"practice:store?fault=schema":       "tool surface mutation apply_discount",
		"practice:notes?build=renamed":      "schema drift search_posts",
		"practice:notes?build=dropped":      "false success add_to_reading_list",
	}
	var targets []string
	for _, builtin := range practice.Builtins() {
		targets = append(targets, builtin.Target)
		if _, fault, _ := strings.Cut(builtin.Target, "?fault="); fault != "" && fault != "discount" {
			targets = append(targets, "practice:store?scenario="+fault)
		}
	}
	e := enginetest.New(t, engine.Options{})
	sideBySide(t, len(targets), func(i int) string { return targets[i] }, func(t *testing.T, i int) {
		scenario, err := scenarios.Resolve(targets[i], scenarios.LoadOptions{})
		enginetest.Must(t, err)
		run := e.Run(t, scenario, steps.Options{Actor: witness.System})
		got, verdict := "", witness.Passed
		if primary, found := witness.Primary(run.Findings); found {
			got, verdict = primary.Class.Title()+" "+primary.Tool, witness.Failed
		}
		if got != primaries[targets[i]] || run.Verdict != verdict {
			t.Errorf("%s with %q, want %q: %+v", run.Verdict, got, primaries[targets[i]], run.Findings)
		}
	})
}
