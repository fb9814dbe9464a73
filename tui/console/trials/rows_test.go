package trials

import (
	"strings"
	"testing"

	"crosscheck/witness/record"
	"crosscheck/witness/trials"
)

func TestJudgedRowsComeFirst(t *testing.T) {
	b := trials.Benchmark{}.With(
		record.TrialEnded{Scenario: "#1", From: record.Imported, Standing: record.Unbound},
		record.TrialEnded{Scenario: "mug", From: record.Imported, Standing: record.Counted},
		record.TrialEnded{Scenario: "mug", From: record.Replayed, Standing: record.Counted})
	v := &tab{listed: &b}
	var keys []string
	for _, row := range v.resultsPane().List() {
		keys = append(keys, strings.Join(strings.Fields(row.Key), " "))
	}
	if got := strings.Join(keys, ", "); got != "mug (replayed), mug (imported), #1 (imported)" {
		t.Error(got)
	}
}
