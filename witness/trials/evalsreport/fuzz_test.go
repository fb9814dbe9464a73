package evalsreport_test

import (
	"slices"
	"testing"

	"crosscheck/witness/trials/evalsreport"
)

func FuzzEveryRowIsInOneTrial(f *testing.F) {
	call := `{"functionName":"add","args":{"n":1}}`
	f.Add(of(row("a", 1, 1, call), row("a", 1, 2, "null"), row("b", 1, 1, call), row("a", 2, 1, call)))
	f.Add(of(row("a", 1, 2, "null"), "7"))
	f.Add("{\x00}\x00")
	f.Fuzz(func(t *testing.T, text string) {
		report, err := evalsreport.Parse([]byte(text))
		if err != nil {
			return
		}
		var rows []int
		for _, trial := range report.Trials {
			rows = append(rows, trial.Rows...)
			if !slices.Contains(report.Tests, trial.Test) || len(trial.Calls) > min(len(trial.Rows), evalsreport.MaxCalls) {
				t.Errorf("this trial has no test, or more calls than rows: %+v", trial)
			}
		}
		slices.Sort(rows)
		if len(rows) != report.Rows || len(slices.Compact(rows)) != report.Rows || rows[0] != 1 ||
			rows[len(rows)-1] != report.Rows {
			t.Errorf("the trials hold the rows %v of %d", rows, report.Rows)
		}
	})
}
