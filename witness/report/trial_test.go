package report_test

import (
	"strings"
	"testing"

	"crosscheck/witness"
	"crosscheck/witness/record"
	"crosscheck/witness/report"
	"crosscheck/witness/trials"
)

// job is what a job printed that made one of its planned trials.
func job(file, agent string, verdict witness.Verdict, planned int) report.Part {
	ended := record.TrialEnded{Scenario: "mug", Agent: agent, From: record.Live, Number: 1,
		Standing: record.Counted, Verdict: verdict, RunID: file}
	return report.Part{File: file, Document: report.Document{Runs: []report.Run{{ID: file, Verdict: verdict}},
		Benchmark: new(trials.Benchmark{Planned: planned}.With(ended))}}
}

func TestMergeSetsBenchmarksSideBySide(t *testing.T) {
	merged := report.Merge([]report.Part{job("a", "x", witness.Failed, 1), job("b", "y", witness.Passed, 1),
		job("c", "x", witness.Passed, 1)})
	if merged.Benchmark == nil {
		t.Fatal("the benchmark is dropped")
	}
	var got []string
	for _, g := range merged.Benchmark.Groups {
		got = append(got, g.Scenario+" "+g.Agent+" "+g.PassRate.String())
	}
	if got := strings.Join(got, ", "); got != "mug x 0% (0/1), mug y 100% (1/1), mug (c) x 100% (1/1)" ||
		merged.Benchmark.Planned != 3 {
		t.Errorf("got %s, of %d planned", got, merged.Benchmark.Planned)
	}
	if code := report.Merge([]report.Part{job("a", "x", witness.Passed, 2)}).ExitCode(); code != 2 {
		t.Errorf("an interrupted benchmark exits %d", code)
	}
}
