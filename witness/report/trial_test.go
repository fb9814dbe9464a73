package report_test

import (
	"strings"
	"testing"

	"crosscheck/witness"
	"crosscheck/witness/record"
	"crosscheck/witness/report"
	"crosscheck/witness/report/render"
	"crosscheck/witness/trials"
)

// job is what a job printed that made one of its planned trials.
func job(file, agent string, verdict witness.Verdict, planned int) report.Part {
	ended := record.TrialEnded{Scenario: "mug", Agent: agent, From: record.Live, Number: 1, Standing: record.Counted, Verdict: verdict, RunID: file}
	return report.Part{File: file, Document: report.Document{Runs: []report.Run{{ID: file, Verdict: verdict}},
		Benchmark: new(trials.Benchmark{Planned: planned}.With(ended))}}
}

func TestMergeSetsBenchmarksSideBySide(t *testing.T) {
	merged := report.Merge([]report.Part{job("a", "x", witness.Failed, 1), job("b", "y", witness.Passed, 1), job("c", "x", witness.Passed, 1)})
	if merged.Benchmark == nil {
		t.Fatal("the benchmark is dropped")
	}
	var got []string
	for _, g := range merged.Benchmark.Groups {
		got = append(got, g.Scenario+" "+g.Agent+" "+g.PassRate.String())
	}
	if got := strings.Join(got, ", "); got != "mug x 0% (0/1), mug y 100% (1/1), mug (c) x 100% (1/1)" || merged.Benchmark.Planned != 3 {
		t.Errorf("got %s, of %d planned", got, merged.Benchmark.Planned)
	}
	if code := report.Merge([]report.Part{job("a", "x", witness.Passed, 2)}).ExitCode(); code != 2 {
		t.Errorf("an interrupted benchmark exits %d", code)
	}
}

func TestJUnitHoldsFiguresAndTrialsWithoutRuns(t *testing.T) {
	document := job("a", "x", witness.Passed, 3).Document
	*document.Benchmark = document.Benchmark.With(record.TrialEnded{Scenario: "cup", Agent: "x", From: record.Imported, Number: 1, Standing: record.Unbound, Note: hostile})
	data, err := render.JUnit.Render(document)
	for _, want := range []string{`name="mug / x (live) / pass rate" value="100% (1/1)"`, `name="mug / x (live) / 95% interval" value="21%–100%"`,
		`tests="3" failures="0" errors="2"`, `type="unbound"`, `message="2 of 3 trials"`, `\x00\x1b\u202e`} {
		if err != nil || !strings.Contains(string(data), want) {
			t.Errorf("%v: no %s in %s", err, want, data)
		}
	}
}
