package trials_test

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"crosscheck/witness"
	"crosscheck/witness/record"
	"crosscheck/witness/trials"
)

func near(a, b float64) bool { return math.Abs(a-b) < 1e-11 }

// The ends were found without the closed form: by bisecting n(p-q)² = z²q(1-q) in Python's exact fractions.
func TestWilsonIntervals(t *testing.T) {
	for _, want := range []trials.Rate{
		{Count: 81, Of: 263, Low: 0.255288519878, High: 0.366209576983},
		{Count: 15, Of: 148, Low: 0.062386399531, High: 0.160487241723},
		{Count: 0, Of: 20, Low: 0, High: 0.161125158053},
		{Count: 1, Of: 29, Low: 0.006113214293, High: 0.171755218793},
		{Count: 8, Of: 10, Low: 0.490162471537, High: 0.943317848546},
		{Count: 1, Of: 1, Low: 0.206549314377, High: 1},
		{Count: 999, Of: 1000, Low: 0.994357441402, High: 0.999823453629},
	} {
		if got := trials.RateOf(want.Count, want.Of); !near(got.Low, want.Low) || !near(got.High, want.High) {
			t.Errorf("%s: %v to %v", got, got.Low, got.High)
		}
	}
	if got := fmt.Sprint(trials.RateOf(0, 0), trials.RateOf(999, 1000), trials.RateOf(1, 1000),
		trials.RateOf(0, 3)); got != "n/a >99% (999/1000) <1% (1/1000) 0% (0/3)" {
		t.Errorf("got %s", got)
	}
}

// The values are Python's Fraction(comb(c, k), comb(n, k)).
func TestPassK(t *testing.T) {
	want := []float64{7. / 10, 7. / 15, 7. / 24, 1. / 6, 1. / 12, 1. / 30, 1. / 120, 0, 0, 0}
	if got := trials.PassK(7, 10); !slices.EqualFunc(got, want, near) {
		t.Errorf("got %v", got)
	}
	if got := trials.PassK(1990, 2000)[499]; !near(got, 0.055891188049832626) {
		t.Errorf("where the binomials overflow: %v", got)
	}
}

func TestFoldKeepsKindsAndStandingsApart(t *testing.T) {
	var entries []record.Entry
	add := func(payload record.Payload) {
		entry, err := record.New(record.Scope{}, witness.System, payload)
		if err != nil {
			t.Fatal(err)
		}
		entry.Seq = int64(len(entries) + 1)
		entries = append(entries, entry)
	}
	ended := func(scenario string, kind record.TrialKind, number int, standing record.Standing,
		level record.CallLevel, outcome witness.Verdict) {
		add(record.TrialEnded{Benchmark: "e1", From: kind, Scenario: scenario, Agent: "m", Number: number, Standing: standing,
			CallLevel: level, Outcome: outcome, Verdict: outcome, Calls: number, InputTokens: 100 * (number % 2)})
	}
	add(record.BenchmarkStarted{Name: "first", Planned: 11})
	add(record.BenchmarkStarted{Name: "second"})
	ended("b", record.Live, 1, record.Errored, "", "")
	ended("b", record.Live, 2, record.Counted, "", witness.Passed)
	ended("b", record.Live, 1, record.Counted, "", witness.Passed) // tried again
	ended("a", record.Live, 1, record.Counted, record.CallsRight, witness.Passed)
	ended("a", record.Live, 2, record.Counted, record.CallsRight, witness.Passed)
	ended("a", record.Live, 3, record.Counted, record.CallsRight, witness.Failed)
	ended("a", record.Live, 4, record.Counted, record.CallsWrong, witness.Passed)
	ended("a", record.Live, 5, record.Counted, record.CallsWrong, witness.Failed)
	ended("a", record.Live, 6, record.Errored, record.CallsRight, witness.Passed)
	ended("a", record.Imported, 1, record.Counted, record.CallsRight, "")
	ended("a", record.Imported, 2, record.Unbound, record.CallsWrong, "")

	all := trials.Fold(entries)
	if len(all) != 2 || len(all[0].Trials) != 10 || len(all[1].Trials) != 0 {
		t.Fatalf("got %+v", all)
	}
	var got []string
	for _, g := range slices.Concat(all[0].Groups, all[0].Totals) {
		got = append(got, fmt.Sprintf("%s %s: %s; pass %s %.2f; calls %s; outcome %s; both %s; silent %s; %v; %.1f",
			g.Scenario, g.Kind, g.Tally(),
			g.PassRate, g.PassK, g.CallLevelRate, g.OutcomeRate, g.EndToEndRate, g.SilentFailureRate, g.Matrix, *g.MeanCalls))
	}
	want := []string{
		"a imported: 1 counted, 1 unbound; pass n/a []; calls 100% (1/1); outcome n/a; both n/a; silent n/a; {0 0 0 0}; 1.0",
		"a live: 5 counted, 1 errored; pass 60% (3/5) [0.60 0.30 0.10 0.00 0.00]; calls 60% (3/5); " +
			"outcome 60% (3/5); both 40% (2/5); silent 33% (1/3); {2 1 1 1}; 3.0",
		"b live: 2 counted; pass 100% (2/2) [1.00 1.00]; calls n/a; outcome 100% (2/2); both n/a; silent n/a; {0 0 0 0}; 1.5",
		" imported: 1 counted, 1 unbound; pass n/a []; calls 100% (1/1); outcome n/a; both n/a; silent n/a; {0 0 0 0}; 1.0",
		" live: 7 counted, 1 errored; pass 71% (5/7) [0.80 0.65]; calls 60% (3/5); outcome 71% (5/7); " +
			"both 40% (2/5); silent 33% (1/3); {2 1 1 1}; 2.6",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
	encoded, err := json.Marshal(all[0].Groups[2])
	for _, part := range []string{`"silent_failure_rate":null`, `"mean_duration_ms":null`, `"mean_input_tokens":100`} {
		if err != nil || !strings.Contains(string(encoded), part) {
			t.Errorf("%s lacks %s: %v", encoded, part, err)
		}
	}
}
