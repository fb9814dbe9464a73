package trials_test

import (
	"testing"

	"crosscheck/runner/agent"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals/trials"
	"crosscheck/witness"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

func TestAgentsReadBenchmarks(t *testing.T) {
	e := enginetest.New(t, engine.Options{})
	add := func(payload record.Payload) {
		_, err := e.Record(record.Scope{}, witness.System, payload)
		enginetest.Must(t, err)
	}
	add(record.BenchmarkStarted{Name: "older", Planned: 25})
	add(record.BenchmarkStarted{Name: "newer"})
	for n := range 25 {
		add(record.TrialEnded{Benchmark: "e1", From: record.Live, Scenario: "s", Agent: "m", Number: n + 1,
			Standing: record.Counted, Verdict: witness.Failed})
	}
	for _, c := range []struct{ tool, arguments, path, want string }{
		{"list_benchmarks", `{}`, "benchmarks[*].name", `["newer","older"]`},
		{"list_benchmarks", `{}`, "benchmarks[1].agents[0].pass_rate.of", "25"},
		{"get_benchmark", `{"benchmark_id":"last"}`, "name", `"newer"`},
		{"get_benchmark", `{"benchmark_id":"e1"}`, "next_offset", "20"},
		{"get_benchmark", `{"benchmark_id":"e1"}`, "groups[0].silent_failure_rate", "null"},
		{"get_benchmark", `{"benchmark_id":"e1","offset":20}`, "troubled_trials[*].number", "[21,22,23,24,25]"},
		{"get_benchmark", `{"benchmark_id":"e1","offset":99}`, "troubled_trials", "[]"},
		{"get_benchmark", `{"benchmark_id":"e1","offset":-1}`, "code", `"INVALID_ARGUMENTS"`},
		{"get_benchmark", `{"benchmark_id":"e3"}`, "code", `"NOT_FOUND"`},
		{"get_benchmark", `{"benchmark_id":"e9223372036854775807"}`, "code", `"NOT_FOUND"`},
		{"get_benchmark", `{"benchmark_id":""}`, "code", `"NOT_FOUND"`},
	} {
		result := trials.Tools(e.Engine).Call(t.Context(), agent.Caller{}, c.tool, value.MustParse(c.arguments))
		if got := value.MustPath(c.path).Select(result.Value).String(); got != c.want {
			t.Errorf("%s %s: %s is %s", c.tool, c.arguments, c.path, got)
		}
	}
}
