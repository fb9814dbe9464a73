package evals_test

import (
	"os"
	"path/filepath"
	"testing"

	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/witness"
	"crosscheck/witness/compare"
)

func TestOperatorArmsAndRuns(t *testing.T) {
	t.Parallel()
	store := serveStore(t)
	d := open(t, enginetest.New(t, engine.Options{Attended: true}), store)
	ctx := enginetest.Context(t)
	for name, text := range map[string]string{
		"mug.yaml": "site: " + store +
			"\nobserve: {cart: {http: /api/cart}}\nsteps: [{call: get_cart}]\nexpect: {path: cart.total, " +
			"equals: 20, within: 0s}",
		"other.yaml":   "site: practice:store\nobserve: {cart: {http: /api/cart}}\nexpect: {path: cart.items, count: 0}",
		"broken.yaml":  "site: " + store + "\nstep: []",
		"compose.yaml": "services: {}",
	} {
		enginetest.Must(t, os.WriteFile(filepath.Join(d.folder, name), []byte(text), 0o600))
	}
	all, err := d.Scenarios()
	enginetest.Must(t, err)
	if len(all) != 4 || all[1].ID != "broken" || all[1].Problem == "" || all[2].ID != "mug" ||
		all[2].Steps != 1 || all[2].Checks != 1 {
		t.Fatalf("listed %+v", all)
	}

	d.call("update_cart", `{"product_id": "mug-ceramic-001", "quantity": 1}`)
	before := d.Live.Run()
	enginetest.Must(t, d.Arm(ctx, d.ID, "mug"))
	d.call("apply_discount", `{"code": "SAVE20"}`)
	enginetest.Must(t, d.Arm(ctx, d.ID, "other"))
	armed := d.Board.Runs[len(d.Board.Runs)-1]
	if now := d.Live.Run(); !before.IsOver() || now.Name != "other" || now.URL == armed.URL {
		t.Errorf("after arming another site the run is %+v", now.RunStarted)
	}
	if kept := d.Board.Runs[1]; kept.Name != "mug" || kept.Verdict != witness.Passed || kept.Grade != witness.GradeBackend {
		t.Errorf("the cart did not outlast arming: %+v %+v", kept.RunEnded, kept.Findings)
	}

	first, err := d.Controls.Run(ctx, "mug")
	enginetest.Must(t, err)
	second, err := d.Controls.Run(ctx, "mug")
	enginetest.Must(t, err)
	runs, err := d.Runs(1)
	enginetest.Must(t, err)
	if len(runs) != 1 || runs[0].ID != second || runs[0].Verdict != witness.Failed || runs[0].StartedBy != witness.Operator {
		t.Errorf("the latest run is %+v", runs)
	}
	if diff, err := d.Diff(first, second); err != nil || diff.Status != compare.Comparable || len(diff.Unchanged) != 1 {
		t.Errorf("diff: %+v, %v", diff, err)
	}
	path, err := d.MakeCase(first)
	enginetest.Must(t, err)
	if filepath.Dir(path) != filepath.Join(d.engine.Home, "cases") {
		t.Errorf("the case is at %s", path)
	}
}
